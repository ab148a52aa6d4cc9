"""The list of sites to crawl, and each site's log: the record from which a crawl resumes."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from domainvec.errors import InputError, without_secrets
from domainvec.read.files.file import File
from domainvec.read.files.locate import short_hash
from domainvec.read.files.walk import read_files
from domainvec.settings import Source

REDIRECTS = (301, 302, 303, 307, 308)


def is_busy(status: int) -> bool:
    """Such an answer comes from an overloaded server or its proxy, and says nothing of the page itself."""
    return status in (408, 429) or status >= 502


def is_final(status: int | str, start: bool) -> bool:
    """Whether an answer settles a page. Firewalls give 202 and 403 for a while, and all hangs on a start page."""
    if start:
        return status in (200, *REDIRECTS)
    return isinstance(status, str) or not (is_busy(status) or status in (202, 403))


def as_requested(url: str) -> str:
    """A URL as a browser asks for it: in ASCII and without its fragment, but otherwise as it was written."""
    parts = urlsplit(safe_url_string(url))
    return parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/", fragment="").geturl()


def host(url: str) -> str | None:
    """What a URL must share with a listed site: its host, with or without www, and any unusual port."""
    try:
        parts = urlsplit(as_requested(url))
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        return None
    return parts.hostname.removeprefix("www.") + port


def read_sites(path: str) -> dict[str, list[str]]:
    """The start URLs of each listed host."""
    sites: dict[str, list[str]] = {}
    for number, line in read_files(Source(path=path), lambda _: File.lines, "a list of sites"):
        if entry := re.sub(r"(^|\s)#.*", "", line).strip():
            url = entry if "://" in entry else f"https://{entry}"
            name = host(url)
            if not name or re.search(r"\s", entry) or not re.fullmatch(r"[\w.:-]+", name):
                shown = without_secrets(url).removeprefix("" if url == entry else "https://")
                raise InputError(f'{path}, line {number} holds "{shown}". Give one site per line, as example.org.')
            sites.setdefault(name, []).append(as_requested(url))
    if not sites:
        raise InputError(f"{path} lists no site. Give one per line, as example.org.")
    return sites


class CrawlLog:
    """One JSON line per finished request: its url, status and main text, and the depth of each new link."""

    def __init__(self, folder: Path, name: str, starts: list[str]) -> None:
        self.name, self.starts = name, starts
        key = short_hash(" ".join(starts))
        self.path = folder / f"{name.replace(':', '_')}-{key}.jsonl"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self.path.exists():
            starts = set(self.starts)
            with self.path.open("rb") as stream:
                for line in stream:
                    try:
                        record = json.loads(line)
                    except ValueError:  # cut short by a kill, so that page is fetched again
                        continue
                    # In its older format, a log also has a line for each answer that is not final.
                    if is_final(record["status"], record["url"] in starts):
                        starts.update(url for url, depth in record["links"].items() if depth == 0)
                        yield record

    def add(self, **record: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as stream:
            stream.write("\n" + json.dumps(record))  # a line of its own, even after one that was cut short
