"""Downloads, from a server on loopback."""

import gzip
import hashlib

import pytest

from domainvec.errors import InputError
from domainvec.sources import download as downloading
from support import world
from support.project import Project, planned
from support.server import serve

BODY = gzip.compress("\n".join(world.documents(1, ["zoo", "net"], 50)).encode())
FILE = {"Content-Type": "application/gzip"}
WHOLE, CUT = (200, FILE, BODY), (200, FILE | {"Content-Length": len(BODY)}, BODY[:100])


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.setattr(downloading._fetch.retry, "sleep", lambda seconds: None)

    def download(url, sha256=None):
        downloading.download(url, sha256, tmp_path / "staged", "data/wiki.gz")
        return (tmp_path / "staged").read_bytes()

    return download


def test_a_download_is_retried_until_it_is_whole(download):
    with serve(lambda path, times: [(503, {}, ""), CUT, WHOLE][times - 1]) as server:
        assert download(f"{server.url}/wiki.gz", hashlib.sha256(BODY).hexdigest().upper()) == BODY


@pytest.mark.parametrize(
    ("answer", "sha256", "words", "requests"),
    [
        (CUT, None, "Could not download", 4),
        ((404, {}, "gone"), None, "HTTP 404", 1),
        (WHOLE, "0" * 64, "has the sha256", 1),
        ((200, {}, "<!DOCTYPE html><p>Log in"), None, "gave a web page", 1),
    ],
    ids=["cut", "missing", "other", "login"],
)
def test_a_broken_or_wrong_download_is_refused(download, answer, sha256, words, requests):
    with serve(lambda *_: answer) as server, pytest.raises(InputError, match=words):
        download(f"{server.url}/wiki.gz", sha256)
    assert len(server.log) == requests


def test_offline_the_message_names_the_url_and_the_place(download):
    with serve(None) as server:
        pass
    with pytest.raises(InputError, match=rf"{server.url}/wiki\.gz .* put it at data/wiki\.gz"):
        download(f"{server.url}/wiki.gz")


def test_fetch_downloads_what_is_missing_once_and_does_nothing_else(tmp_path):
    with serve(lambda path, times: WHOLE) as server:
        general = [f"{server.url}/a.gz", {"path": "data/b.gz", "url": f"{server.url}/b.gz"}]
        project = Project(tmp_path, general=general, domain={"path": "domain.txt", "url": f"{server.url}/never"})
        assert planned(project.run("fetch")) == {"download_1": 1, "download_2": 1}
        project.run("results/tiny/work/read/general", "--forceall")
        assert project.would_run("results/tiny/work/read/general") == {}
    assert sorted(server.paths) == ["/a.gz", "/b.gz"]
    assert (tmp_path / "data/b.gz").read_bytes() == BODY
    assert '"documents": 100' in project.read("work/read/general/card.json")


def test_a_wrong_download_leaves_no_file(tmp_path):
    with serve(lambda *_: WHOLE) as server:
        project = Project(tmp_path, general={"path": "data/a.gz", "url": f"{server.url}/a.gz", "sha256": "0" * 64})
        assert "has the sha256" in project.run(fails=True)
    assert not list(tmp_path.glob("data/*"))


def test_pretrained_vectors_can_be_downloaded(tmp_path):
    with serve(lambda *_: (200, {"Content-Type": "text/plain"}, "a 1 2 3\n")) as server:
        project = Project(tmp_path, general=None, general_vectors=f"{server.url}/glove.txt")
        assert "Run the target fetch first" in project.run(fails=True)
        project.run("fetch")
    assert "cells/general-d3.json" in project.run("-n")
