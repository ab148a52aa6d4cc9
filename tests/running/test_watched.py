"""Which of the user's files decide a rerun."""

import os
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from domainvec.data.files.locate import locate
from domainvec.running.digests import data_digest
from domainvec.study import load_study


def test_the_digest_of_a_kv_file_covers_the_array_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vectors = KeyedVectors(2)
    vectors.add_vectors(["a", "b"], np.eye(2))
    vectors.save("v[1].kv", separately=["vectors"])
    Path("domain.txt").write_text("a b")
    study = load_study({"name": "x", "general_vectors": "v[1].kv", "domain": "domain.txt"})

    def digest():
        return data_digest(locate(study, Path("crawl")).watched("general_vectors"))

    before = digest()
    os.utime("v[1].kv.vectors.npy", (0, 0))
    assert digest() == before
    np.save("v[1].kv.vectors.npy", 2 * vectors.vectors)
    assert digest() != before


def test_a_copy_of_an_archive_as_large_as_the_replication_s_counts_by_its_content(tmp_path):
    path = tmp_path / "wikipedia.tar.xz"

    def digest(last, time):
        with path.open("wb") as stream:
            stream.seek(111_000_000)
            stream.write(last)
        os.utime(path, (time, time))
        return data_digest([str(path)])

    assert digest(b"a", time=1) == digest(b"a", time=2) != digest(b"b", time=2)


def test_a_source_past_the_limit_counts_by_its_size_and_time(tmp_path):
    path = tmp_path / "wikipedia.tar.xz"
    path.touch()
    os.truncate(path, 501_000_000)
    before = data_digest([str(path)])
    os.utime(path, (1, 1))
    assert data_digest([str(path)]) != before
