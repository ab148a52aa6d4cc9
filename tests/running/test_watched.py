"""Which of the user's files decide a rerun."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from domainvec.read.files.locate import locate
from domainvec.settings import load_study
from domainvec.study import digests
from domainvec.study.digests import data_digest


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


@pytest.fixture
def reads(tmp_path, monkeypatch):
    """The files that are read for a digest, in a working folder with a file `a`, as if every edit were an hour old."""
    monkeypatch.chdir(tmp_path)
    Path("a").write_text("one")
    names, read = [], digests.sha256
    monkeypatch.setattr(digests, "sha256", lambda file: names.append(str(file)) or read(file))
    monkeypatch.setattr(digests, "TICK_NS", -3600 * 10**9)
    return names


def edit_keeping_size_and_time(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # until the clock's next tick
        with path.open("r+b") as stream:
            stream.write(b"X")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_an_edit_among_many_files_shows_though_it_keeps_size_and_time(reads):
    Path("many").mkdir()
    for number in range(1001):
        Path("many", str(number)).write_text("text")
    before = data_digest(["many"])
    edit_keeping_size_and_time(Path("many/500"))
    assert data_digest(["many"]) != before and reads[1001:] == ["many/500"]


def test_an_edit_to_a_large_file_shows_though_it_keeps_size_and_time(reads):
    os.truncate("a", 501_000_000)
    before = data_digest(["a"])
    edit_keeping_size_and_time(Path("a"))
    assert data_digest(["a"]) != before


def test_a_new_time_alone_changes_no_digest(reads):
    before = data_digest(["a"])
    os.utime("a", (1, 1))
    assert data_digest(["a"]) == before


def test_an_unchanged_file_is_read_once(reads):
    assert data_digest(["a"]) == data_digest(["a"]) and reads == ["a"]


def test_a_file_that_could_change_within_the_same_tick_is_read_again(reads, monkeypatch):
    monkeypatch.setattr(digests, "TICK_NS", 2 * 10**9)
    monkeypatch.setattr(time, "time_ns", lambda: Path("a").stat().st_ctime_ns + 10**9)
    assert data_digest(["a"]) == data_digest(["a"]) and reads == ["a", "a"]


def test_no_damage_to_the_cache_changes_a_digest(reads):
    before = data_digest(["a"])
    [cache] = digests.CACHE.iterdir()
    whole = cache.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            cache.write_bytes(damaged)
            assert data_digest(["a"]) == before


def test_a_cache_that_cannot_be_written_changes_no_digest(reads):
    Path(".snakemake").touch()
    without = data_digest(["a"])
    Path(".snakemake").unlink()
    assert data_digest(["a"]) == without
