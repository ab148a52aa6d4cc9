"""Downloads, from a server on loopback."""

import base64
import bz2
import gzip
import hashlib
import os
import random
import shutil
import signal
import time
from contextlib import contextmanager
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from domainvec.errors import InputError
from domainvec.read.files import download as downloading
from domainvec.read.files.locate import locate
from domainvec.read.text.corpus import Corpus
from domainvec.settings import load_study
from support import world
from support.project import Project, planned
from support.server import serve

BODY = gzip.compress("\n".join(world.documents(1, ["zoo", "net"], 50)).encode())
FILE = {"Content-Type": "application/gzip"}
WHOLE, CUT = (200, FILE, BODY), (200, FILE | {"Content-Length": len(BODY)}, BODY[:100])


@pytest.fixture
def download(tmp_path, monkeypatch):
    def download(url, sha256=None, name="wiki.gz", **more):
        downloading.download(url, sha256, tmp_path / "staged", f"data/{name}", **more)
        assert not list(tmp_path.glob("data/*"))
        return (tmp_path / "staged").read_bytes()

    download.waits = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(downloading, "time", SimpleNamespace(sleep=download.waits.append, time=time.time))
    return download


@contextmanager
def ranges(files, limit=None, validator=None, guarded=True):
    """A server that knows Range. `server.limit` cuts each body short, and `server.sent` counts the bytes."""

    def answer(path, _):
        body, asked = files[path], server.log[-1].headers
        headers, status = validator or {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}, 200
        if "Range" in asked and (asked["If-Range"] in headers.values() or not guarded):
            start = int(asked["Range"].removeprefix("bytes=").removesuffix("-"))
            if start >= len(body):
                return 416, {}, ""
            headers = headers | {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
            body, status = body[start:], 206
        server.sent += len(body[: server.limit])
        return status, FILE | headers | {"Content-Length": len(body)}, body[: server.limit]

    with serve(answer) as server:
        server.limit, server.sent = limit, 0
        yield server


@pytest.mark.parametrize("validator", [None, {"ETag": 'W/"weak"', "Last-Modified": "Sun, 01 Nov 2026 00:00:00 GMT"}])
def test_a_download_that_keeps_breaking_goes_on_from_where_it_was(download, validator):
    with ranges({"/wiki.gz": BODY}, len(BODY) // 10, validator) as server:
        assert download(f"{server.url}/wiki.gz") == BODY
    assert len(server.log) > 10 and server.sent == len(BODY) + len(server.log) - 1
    assert not any(request.headers.get("If-Range", "").startswith("W/") for request in server.log)


@pytest.mark.parametrize("guarded", [True, False], ids=["If-Range", "Range alone"])
@pytest.mark.parametrize("new", [BODY[::-1], b"short"], ids=["as long", "shorter"])
def test_a_file_that_changed_on_the_server_is_never_spliced(download, monkeypatch, guarded, new):
    files = {"/wiki.gz": BODY}
    with ranges(files, 100, guarded=guarded) as server:
        monkeypatch.setattr(downloading, "ATTEMPTS", 1)
        with pytest.raises(InputError, match="Run the same command to go on"):
            download(f"{server.url}/wiki.gz")
        files["/wiki.gz"], server.limit = new, None
        assert download(f"{server.url}/wiki.gz") == new


def test_a_download_waits_as_long_as_it_is_asked_to_but_not_for_hours(download):
    answers = [(429, {"Retry-After": 30}, ""), (503, {"Retry-After": formatdate(time.time() + 90)}, ""), WHOLE]
    with serve(lambda _, times: answers[times - 1]) as server:
        assert download(f"{server.url}/wiki.gz") == BODY
    assert download.waits == [30, pytest.approx(90, abs=20)]
    with serve(lambda *_: (429, {"Retry-After": 7200}, "")) as server, pytest.raises(InputError, match="120 minutes"):
        download(f"{server.url}/wiki.gz")


@pytest.mark.parametrize(
    ("name", "sent", "stored"),
    [("a.gz", BODY, BODY), ("a.gz", gzip.compress(BODY), BODY), ("a.txt", BODY, gzip.decompress(BODY))],
    ids=["only labelled", "compressed twice", "text"],
)
def test_under_content_encoding_a_file_is_what_its_name_says(download, name, sent, stored):
    with serve(lambda *_: (200, FILE | {"Content-Encoding": "gzip"}, sent)) as server:
        assert download(f"{server.url}/{name}", name=name) == stored


@pytest.mark.parametrize("line", ["Not found", f"{'0' * 64}  ../outside", f"{'0' * 64}  http://127.0.0.9/a"])
def test_a_list_may_name_only_files_beside_it(download, line):
    with serve(lambda *_: (200, FILE, line)) as server, pytest.raises(InputError, match="a file beside it"):
        download(f"{server.url}/SHA256SUMS")
    assert server.paths == ["/SHA256SUMS"]


def shard(*pages):
    """As a mediawiki_content_current export: schema 0.11, every namespace, and a range of page ids."""
    body = "".join(
        f"<page><title>T</title><ns>{ns}</ns><id>1</id>{redirect}<revision><id>2</id><origin>2</origin>"
        f'<model>wikitext</model><format>text/x-wiki</format><text bytes="9" xml:space="preserve">{text}</text>'
        "<sha1>x</sha1></revision></page>"
        for ns, redirect, text in pages
    )
    root = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">'
    return bz2.compress(f"{root}<siteinfo><dbname>xxwiki</dbname></siteinfo>{body}</mediawiki>".encode())


@pytest.mark.long
def test_wikipedia_s_shards_are_fetched_across_a_kill_and_only_their_articles_are_read(tmp_path):
    long = random.Random(0).randbytes(300_000).hex()
    shards = {
        "xxwiki-2026-11-01-p1p3.xml.bz2": shard((0, "", "A [[fox]] runs"), (1, "", "talk"), (2, "", "user")),
        "xxwiki-2026-11-01-p4p6.xml.bz2": shard((0, '<redirect title="Fox" />', "x"), (3, "", long), (0, "", "Owls")),
    }
    sums = "".join(f"{hashlib.sha256(body).hexdigest()}  {name}\n" for name, body in shards.items())
    files = {f"/bzip2/{name}": body for name, body in (shards | {"SHA256SUMS": sums.encode()}).items()}
    with ranges(files, 200_000) as server:
        general = {"path": "wiki", "url": f"{server.url}/bzip2/SHA256SUMS"}
        project = Project(tmp_path, general=general, crawl={"contact": "me@example.org"})
        process = project.start("run", "study.yaml", "fetch", start_new_session=True)
        while sum(path.stat().st_size for path in tmp_path.glob(".wiki*/body")) < 100_000:
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert not (tmp_path / "wiki").exists()
        project.run("results/tiny/work/read/general")
    assert server.sent < sum(map(len, files.values())) + 100_000
    assert server.paths.count("/bzip2/xxwiki-2026-11-01-p1p3.xml.bz2") == 1
    assert all("me@example.org" in request.headers["User-Agent"] for request in server.log)
    assert world.texts_of(Corpus(project.results / "work/read/general")) == ["a fox runs", "owls"]
    assert project.would_run("results/tiny/work/read/general") == {} and not list(tmp_path.glob(".wiki*"))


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
        ((200, {"Content-Type": "Text/HTML"}, "\ufeff<!-- a -->\n<head></head>"), None, "gave a web page", 1),
        ((200, FILE, ""), None, "gave an empty file", 1),
        ((202, FILE, ""), None, "HTTP 202", 4),
        ((204, FILE, ""), None, "HTTP 204", 1),
        ((206, FILE | {"Content-Range": f"bytes 0-99/{len(BODY)}"}, BODY[:100]), None, "HTTP 206", 1),
        ((300, FILE, "Choose"), None, "HTTP 300", 1),
        ((302, FILE, "Moved, but not said where"), None, "HTTP 302", 1),
    ],
    ids=["cut", "missing", "other", "login", "odd page", "empty", "202", "204", "206", "300", "302"],
)
def test_a_broken_or_wrong_download_is_refused(download, answer, sha256, words, requests):
    with serve(lambda *_: answer) as server, pytest.raises(InputError, match=words):
        download(f"{server.url}/wiki.gz", sha256)
    assert len(server.log) == requests


def test_a_file_that_is_being_made_is_waited_for_and_may_come_as_one_whole_range(download):
    span = {"Content-Range": f"bytes 0-{len(BODY) - 1}/{len(BODY)}"}
    with serve(lambda _, times: [(202, {"Retry-After": 20}, ""), (206, FILE | span, BODY)][times - 1]) as server:
        assert download(f"{server.url}/wiki.gz") == BODY
    assert download.waits == [20]


FORM = '<form>Kennwort <input name="k" type="password"></form>'


@pytest.mark.parametrize("name", ["export", "get.php", "article.html"])
@pytest.mark.parametrize("body", [FORM, "<h1>Sign in</h1>", "<script>go()</script>"], ids=["form", "words", "script"])
def test_a_login_page_is_refused_under_any_name(download, name, body):
    with serve(lambda *_: (200, {}, f"<html>{body}")) as server, pytest.raises(InputError, match="gave a web page"):
        download(f"{server.url}/{name}", name=name)


@pytest.mark.parametrize("body", ["<p>A fox runs.", f"{FORM}<p>{'A fox runs. ' * 99}"], ids=["short", "with a form"])
def test_a_page_with_text_is_a_source_unless_another_format_is_set(download, body):
    with serve(lambda *_: (200, {}, f"<html>{body}")) as server:
        assert download(f"{server.url}/fox", name="fox") == f"<html>{body}".encode()
        with pytest.raises(InputError, match="gave a web page"):
            download(f"{server.url}/fox", name="fox", format="csv")


def test_offline_the_message_names_the_url_and_the_place(download):
    with serve(None) as server:
        pass
    with pytest.raises(InputError, match=rf"{server.url}/wiki\.gz .* put it at data/wiki\.gz"):
        download(f"{server.url}/wiki.gz")


@pytest.mark.long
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


@pytest.mark.long
def test_a_wrong_download_leaves_no_file(tmp_path):
    with serve(lambda *_: WHOLE) as server:
        project = Project(tmp_path, general={"path": "data/a.gz", "url": f"{server.url}/a.gz", "sha256": "0" * 64})
        assert "has the sha256" in project.run(fails=True)
    assert not list(tmp_path.glob("data/*"))


@pytest.mark.long
def test_pretrained_vectors_can_be_downloaded(tmp_path):
    with serve(lambda *_: (200, {"Content-Type": "text/plain"}, "a 1 2 3\n")) as server:
        project = Project(tmp_path, general=None, general_vectors=f"{server.url}/glove.txt")
        assert "Run the target fetch first" in project.run(fails=True)
        project.run("fetch")
    assert "cells/general-d3.json" in project.run("-n")


def with_secrets(server, path):
    return f"{server.url.replace('//', '//ann:hush-1@')}{path}?token=hush-2"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ann:hush@example.org/a.csv", "https://...@example.org/a.csv"),
        ("https://hush:hu@sh@example.org:81/a.csv?token=hush&to=a@hush", "https://...@example.org:81/a.csv?..."),
        ("https://ann:hu/s?h@example.org/a.csv#key=hush", "https://...@example.org/a.csv#..."),
        ("https://example.org:81/a.csv?to=a@hush", "https://example.org:81/a.csv?..."),
        ("https://example.org/repo@v1/a.csv", "https://example.org/repo@v1/a.csv"),
    ],
)
def test_a_study_is_written_down_without_the_secrets_of_its_urls(url, shown):
    study = load_study({"name": "a", "domain": [url], "task": {"url": url}})
    written = study.model_dump(mode="json")
    assert (written["domain"][0]["url"], written["task"][0]["url"], study.task[0].url) == (shown, shown, url)


@pytest.mark.parametrize(
    ("path", "answer", "sha256"),
    [
        ("/wiki.gz", (403, {}, ""), None),
        ("/wiki.gz", CUT, None),
        ("/wiki.gz", WHOLE, "0" * 64),
        ("/wiki.gz", (200, FILE, ""), None),
        ("/wiki.gz", (200, {}, FORM), None),
        ("/SHA256SUMS", (200, FILE, "Not found"), None),
        ("/SHA256SUMS", (200, FILE, f"{'0' * 64}  a.gz"), None),
    ],
    ids=["refused", "cut", "digest", "empty", "login", "no list", "listed file"],
)
def test_no_error_of_a_download_holds_a_secret_of_its_url(download, caplog, path, answer, sha256):
    caplog.set_level("INFO", "domainvec")
    with serve(lambda *_: answer) as server, pytest.raises(InputError, match=r"http://\.\.\.@127") as refusal:
        download(with_secrets(server, path), sha256)
    assert "hush" not in str(refusal.value) + caplog.text


def test_the_log_of_a_failed_connection_has_the_cause_and_no_secret(download, caplog):
    caplog.set_level("INFO", "domainvec")
    with serve(lambda *_: WHOLE) as server:
        url = with_secrets(server, "/wiki.gz").replace("http:", "https:")
        with pytest.raises(InputError, match="SSLError"):
            download(url)
    assert "Max retries exceeded" in caplog.text and "hush" not in caplog.text


@pytest.mark.long
def test_the_secrets_of_a_url_reach_the_server_and_no_result(tmp_path):
    with ranges({"/wiki.gz?token=hush-2": BODY}, len(BODY) // 2 + 1) as server:
        url = with_secrets(server, "/wiki.gz")
        project = Project(tmp_path, domain=url, general=None, task=None, lambdas=None, repeats=None, runs=None)
        output = project.run() + project.run("--report", "results/tiny/snakemake.zip")
    assert server.log[-1].headers["Authorization"] == f"Basic {base64.b64encode(b'ann:hush-1').decode()}"
    shutil.unpack_archive(project.results / "snakemake.zip", project.results / "snakemake")
    files = [file for file in project.results.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"hush-" in file.read_bytes()] == [] and "hush-" not in output
    for name in ("provenance.json", "report.html", "logs/download/1.log"):
        assert "/wiki.gz?..." in project.read(name)


def test_a_download_s_name_tells_nothing_of_its_password(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    urls = [f"https://ann:{password}@example.org/a.csv?id={id}" for password, id in ("a1", "b1", "a2")]
    first, other_password, other_file = (
        list(locate(load_study({"name": "a", "domain": url}), tmp_path).downloads) for url in urls
    )
    assert first == other_password != other_file


def test_an_unfinished_download_holds_no_secret_of_its_url(download, tmp_path):
    with serve(lambda *_: CUT) as server, pytest.raises(InputError, match="go on from what is in"):
        download(with_secrets(server, "/wiki.gz"))
    [card] = tmp_path.glob("data/.*/origin.json")
    assert "hush" not in card.read_text()
