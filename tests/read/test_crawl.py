"""Real crawls of small sites on loopback. The servers' logs show what was asked for."""

import itertools
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from domainvec.errors import InputError
from domainvec.read.files.crawl_log import read_sites
from domainvec.read.text.corpus import Corpus
from support import world
from support.project import Project, planned
from support.server import serve

NAMES = ["home", "one", "moved", "busy", "second", *(f"day{n}" for n in range(100))]
TEXTS = dict(zip(NAMES, world.documents(5, ["net"], len(NAMES), 120), strict=True))
OFF_TOPIC = " ".join(world.TOPICS["law"] * 6)
CORPUS = "results/tiny/work/corpus/domain"
DELAY = 0.05


def page(text, *links):
    menu = "".join(f'<li><a href="{link}">Menu</a></li>' for link in links)
    return 200, {}, f"<html><body><nav><ul>{menu}</ul></nav><article><p>{text}</p></article><footer>Imprint</footer>"


def vendor(unlisted):
    pages = {
        "/one": page(TEXTS["one"], "/", "/one#top"),
        "/copy": page(TEXTS["one"]),
        "/near-copy": page(TEXTS["one"] + " Updated."),
        "/off-topic": page(OFF_TOPIC),
        "/private/a": page("Forbidden"),
        "/old": (301, {"Location": "/new"}, ""),
        "/to-private": (302, {"Location": "/private/b"}, ""),
        "/away": (302, {"Location": f"{unlisted}/landing"}, ""),
        "/loop": (302, {"Location": "/loop-back"}, ""),
        "/broken": (500, {}, "Sorry"),
        "/huge": page("word " * 100_000),
        "/busy": page(TEXTS["busy"]),
    }
    pages |= {
        "/": page(TEXTS["home"], *pages, f"{unlisted}/linked"),
        "/robots.txt": (200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /private/"),
        "/new": page(TEXTS["moved"]),
        "/loop-back": (302, {"Location": "/loop"}, ""),
    }
    return lambda path, times: (429, {"Retry-After": 1}, "") if (path, times) == ("/busy", 1) else pages[path]


def calendar(branches):
    def answer(path, times):
        if path == "/robots.txt":
            return 404, {}, ""
        day = int(path[1:] or 0)
        return page(
            TEXTS[f"day{day}"] if branches == 1 else OFF_TOPIC, *(f"/{branches * day + n + 1}" for n in range(branches))
        )

    return answer


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with ExitStack() as stack:
        unlisted = stack.enter_context(serve(lambda *_: page(TEXTS["second"]), "127.0.0.9"))
        answers = {"vendor": vendor(unlisted.url), "deep": calendar(1), "wide": calendar(30)}
        sites = {name: stack.enter_context(serve(answer)) for name, answer in answers.items()}
        with serve(None) as dead:
            pass
        limits = {"delay": DELAY, "depth": 3, "pages_per_site": 20, "page_bytes": 100_000, "contact": "me@example.org"}
        folder = tmp_path_factory.mktemp("crawl")
        project = Project(folder, domain={"sites": "sites.txt"}, crawl=limits, corpus={"min_similarity": 0.2})
        (folder / "sites.txt").write_text("# Sites\n\n" + "\n".join(site.url for site in (dead, *sites.values())))
        project.fetching = project.run("fetch")
        project.run(CORPUS)
        project.sites = sites | {"unlisted": unlisted, "dead": dead}
        yield project


def test_only_what_is_allowed_was_requested(crawled):
    once = "/robots.txt / /one /copy /near-copy /off-topic /old /new /to-private /away /loop /loop-back /huge"
    assert sorted(crawled.sites["vendor"].paths) == sorted(once.split() + ["/busy"] * 2 + ["/broken"] * 3)
    assert crawled.sites["unlisted"].log == []
    assert planned(crawled.fetching) == {"crawl": 1}
    assert f"Leaving {crawled.sites['dead'].url.removeprefix('http://')}" in crawled.fetching


def test_endless_sites_end_at_the_caps(crawled):
    assert crawled.sites["deep"].paths == ["/robots.txt", "/", "/1", "/2", "/3"]
    assert len(crawled.sites["wide"].paths) == 1 + 20


def test_the_crawler_names_itself_keeps_its_distance_and_waits_when_asked(crawled):
    log = crawled.sites["vendor"].log
    [agent] = {request.headers["User-Agent"] for request in log}
    assert agent.startswith("domainvec/") and "me@example.org" in agent
    waits = [(first.path, second.time - first.time) for first, second in itertools.pairwise(log)]
    assert min(wait for _, wait in waits) >= DELAY
    assert next(wait for path, wait in waits if path == "/busy") >= 1


def test_exactly_the_right_documents_reach_word2vec(crawled):
    kept = [TEXTS[name].replace(".", " .") for name in ("home", "one", "moved", "busy", "day0", "day1", "day2", "day3")]
    assert sorted(world.texts_of(Corpus(crawled.folder / CORPUS))) == sorted(kept)
    [pages] = crawled.results.glob("work/crawl/*.jsonl")
    record = {"url": f"{crawled.sites['vendor'].url}/new", "text": TEXTS["moved"]}
    assert record in map(json.loads, pages.read_text().splitlines())


@pytest.mark.long
def test_a_finished_crawl_is_never_repeated(crawled):
    before = {name: len(site.log) for name, site in crawled.sites.items()}
    assert crawled.would_run(CORPUS, corpus={"min_similarity": 0.1}) == {"corpus": 1}
    assert crawled.would_run(CORPUS, crawl=crawled.settings["crawl"] | {"delay": 5, "contact": "new"}) == {}
    crawled.run("fetch", "--forceall")
    assert {name: len(site.log) for name, site in crawled.sites.items()} == before


@pytest.mark.long
def test_a_killed_crawl_resumes(tmp_path):
    with serve(calendar(1)) as site:
        project = Project(tmp_path, domain={"sites": "sites.txt"}, crawl={"delay": DELAY, "depth": 39})
        (tmp_path / "sites.txt").write_text(site.url)
        process = project.start("run", "study.yaml", "fetch", start_new_session=True, stdout=subprocess.DEVNULL)
        while len(site.log) < 10 and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert not list(project.results.glob("work/crawl/[!.]*.jsonl"))
        project.run("fetch")
    [pages] = project.results.glob("work/crawl/*.jsonl")
    assert [json.loads(line)["text"] for line in pages.read_text().splitlines()] == [
        TEXTS[f"day{n}"] for n in range(40)
    ]
    assert len([path for path in site.paths if path != "/robots.txt"]) <= 40 + 1  # one was under way


CRAWL = """
import logging, os, pathlib
from domainvec.read.files.crawler import crawl
from domainvec.settings import CrawlSettings
logging.basicConfig()
logging.getLogger("domainvec").setLevel(os.environ.get("LEVEL", "WARNING"))
logging.captureWarnings(True)
crawl("sites.txt", CrawlSettings(delay=0), pathlib.Path("journals"), pathlib.Path("pages.jsonl"))
"""


def crawl(folder, *sites, **env):
    """Without Snakemake, and in a process of its own, since Twisted starts only once. Gives the paths with text."""
    (folder / "sites.txt").write_text("\n".join(getattr(site, "url", site) for site in sites), "utf-8")
    command = [sys.executable, "-c", CRAWL]
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0 and "Deprecat" not in done.stderr, done.stderr
    pages = (folder / "pages.jsonl").read_text().splitlines()
    return {urlsplit(json.loads(line)["url"]).path for line in pages}, done.stderr


# A page's head and X-Robots-Tag, and whether its text may be kept and its link followed.
ORDERS = [
    ('<META NAME="ROBOTS" CONTENT="NOINDEX">', "", False, True),
    ('<meta name="robots" content="none">', "", False, False),
    ('<meta name="domainvec" content="index,nofollow">', "", True, False),
    ('<meta name="otherbot" content="none">', "", True, True),
    ('<meta name="robots" content="max-image-preview: none">', "", True, True),
    ("", "NoIndex", False, True),
    ("", "none", False, False),
    ("", "otherbot: noindex, nofollow", True, True),
    ("", "otherbot: noindex, domainvec: nofollow", True, False),
    ("", "max-snippet: 20, unavailable_after: Fri, 25 Jun 2100 15:00:00 GMT, noindex", False, True),
]


def test_a_page_s_orders_and_a_robots_txt_on_another_host_are_obeyed(tmp_path):
    with serve(lambda *_: (200, {}, "User-agent: *\nDisallow: /private"), "127.0.0.9") as other:
        pages = {
            "/robots.txt": (301, {"Location": f"{other.url}/rules.txt"}, ""),
            "/": page(TEXTS["home"], "/private", *(f"/{n}" for n in range(len(ORDERS)))),
        }
        for n, (head, header, _, _) in enumerate(ORDERS):
            body = page(TEXTS["one"], f"/after{n}")[2].replace("<html>", f"<html><head>{head}</head>")
            pages |= {f"/{n}": (200, {"X-Robots-Tag": header}, body), f"/after{n}": (404, {}, "")}
        with serve(lambda path, _: pages[path]) as site:
            kept, _ = crawl(tmp_path, site)
    found = [(*case[:2], f"/{n}" in kept, f"/after{n}" in site.paths) for n, case in enumerate(ORDERS)]
    assert found == ORDERS
    assert "/private" not in site.paths and other.paths == ["/rules.txt"]


def test_a_page_that_stayed_busy_is_named_and_asked_for_in_the_next_crawl(tmp_path):
    pages = {"/robots.txt": (404, {}, ""), "/": page(TEXTS["home"], "/busy"), "/busy": (503, {}, "")}
    with serve(lambda path, _: pages[path]) as site:
        kept, warnings = crawl(tmp_path, site)
        assert kept == {"/"} and "busy or silent for 1 of its pages" in warnings
        [journal] = tmp_path.glob("journals/*")
        with journal.open("a") as stream:  # in the older format
            stream.write("\n" + json.dumps({"url": f"{site.url}/busy", "status": 503, "text": "", "links": {}}))
        pages["/busy"] = page(TEXTS["busy"])
        assert crawl(tmp_path, site)[0] == {"/", "/busy"}
    assert site.paths.count("/") == 1


AS_WRITTEN = ["/doc?print", "/doc?b=1&a=2", "/doc?a=x%20y;z", "/a%2Fb", "/doc?/path/to"]
REFRESHES = {
    "/tag": '<meta http-equiv="refresh" content="0; url=/after-tag">',
    "/turned": """<META CONTENT="3;URL='after-turned'" HTTP-EQUIV=Refresh>""",
    "/slow": '<meta http-equiv="refresh" content="600; url=/after-slow">',
    "/itself": '<meta http-equiv="refresh" content="5; url=/itself">',
    "/noscript": '<noscript><meta http-equiv="refresh" content="0; url=/after-noscript"></noscript>',
}


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    """A host with an umlaut. The server on loopback plays the proxy, so its name is never looked up."""
    links = [*AS_WRITTEN, *REFRESHES, "/header", "/hop", "/secret?print", "/a%2Fb#top", "http://BÜCHER.test/full"]
    pages = {
        "/robots.txt": (200, {}, "User-agent: *\nDisallow: /secret*?print$"),
        "/": (200, {"Content-Type": "text/html; charset=utf-8"}, page(TEXTS["home"], *links)[2]),
        "/hop": (302, {"Location": "/landing?print"}, ""),
        "/header": (200, {"Refresh": "0; url=/after-header"}, "<html><body>Moved"),
    }
    for path, head in REFRESHES.items():
        pages[path] = 200, {}, page(TEXTS["one"])[2].replace("<html>", f"<html><head>{head}</head>")
    origin = "http://xn--bcher-kva.test"
    with serve(lambda url, _: pages.get(url.removeprefix(origin), page(TEXTS["one"]))) as proxy:
        kept, _ = crawl(tmp_path_factory.mktemp("odd"), "http://bücher.test", http_proxy=proxy.url, no_proxy="")
    return kept, [url.removeprefix(origin) for url in proxy.paths]


def test_a_host_with_non_ascii_letters_matches_its_links(odd_site):
    assert {"/full", "/doc"} <= odd_site[0]


def test_a_url_is_checked_and_asked_for_as_it_was_written(odd_site):
    asked = [path for path in odd_site[1] if "?" in path or "%" in path]
    assert asked == [*AS_WRITTEN, "/landing?print"]


def test_a_quick_refresh_is_a_redirect_and_a_slow_one_a_link(odd_site):
    kept = {path for path in odd_site[0] if path in REFRESHES or path.startswith("/after-")}
    assert kept == {"/after-tag", "/after-turned", "/after-header", "/after-slow", "/slow", "/itself", "/noscript"}


def test_a_start_page_that_fails_is_named_and_asked_for_in_the_next_crawl(tmp_path):
    failing = {f"/{status}": (status, {}, "") for status in (200, 202, 403, 404, 500, 522)}
    inner = {f"/inner{status}": (status, {}, "") for status in (403, 522)}
    pages = {"/": page(TEXTS["home"], *inner), "/hop": (302, {"Location": "/403"}, "")}
    answers = failing | inner | {"/robots.txt": (200, {}, "User-agent: *\nDisallow: /barred")}
    with serve(lambda path, _: (pages | answers).get(path, page(TEXTS["one"]))) as site:
        starts = [site.url + path for path in [*pages, *failing, "/barred"] if path != "/403"]
        kept, warnings = crawl(tmp_path, *starts)
        assert kept == {"/"} and "for 2 of its pages" in warnings
        assert [path for path in [*failing, "/barred"] if f"start page {site.url}{path} " not in warnings] == []
        [crawl_log] = tmp_path.glob("journals/*")
        with crawl_log.open("a") as stream:  # in the older format
            stream.write("\n" + json.dumps({"url": f"{site.url}/404", "status": 404, "text": "", "links": {}}))
        answers.clear()
        assert crawl(tmp_path, *starts)[0] == {"/", "/barred", *failing, *inner}
    assert site.paths.count("/") == site.paths.count("/hop") == 1


def test_a_list_of_sites_as_people_type_it(tmp_path):
    (tmp_path / "sites.txt").write_bytes(
        "WWW.Example.org  # a vendor\r\n\r\nhttp://example.org/blog\r\n".encode("utf-16")
    )
    assert read_sites(str(tmp_path / "sites.txt")) == {
        "example.org": ["https://www.example.org/", "http://example.org/blog"]
    }
    (tmp_path / "sites.txt").write_text("example.org\nAcme Security Inc.")
    with pytest.raises(InputError, match="line 2"):
        read_sites(str(tmp_path / "sites.txt"))


def test_a_site_with_a_password_is_refused_without_showing_it(tmp_path):
    (tmp_path / "sites.txt").write_text("ann:hush@example.org\n")
    with pytest.raises(InputError, match=r'line 1 holds "\.\.\.@example\.org"'):
        read_sites(str(tmp_path / "sites.txt"))


def test_a_crawl_s_messages_leave_out_the_queries_of_its_addresses(tmp_path):
    answers = {"/gone": (404, {}, ""), "/hop": (302, {"Location": "http://127.0.0.9/in?key=hush"}, "")}
    with serve(lambda path, _: answers.get(urlsplit(path).path, page(TEXTS["one"]))) as site:
        starts = [f"{site.url}{path}?token=hush" for path in ("/", *answers)]
        _, messages = crawl(tmp_path, *starts, LEVEL="INFO")
    assert "/?token=hush" in site.paths
    assert all(words in messages for words in ("/?...: 200", "/gone?... answers", "/in?...")) and "hush" not in messages
