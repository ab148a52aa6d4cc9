"""Ask a server for one URL's bytes, by name and with patience, going on from what an earlier try or run left."""

import logging
import os
import re
import time
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict

import requests
import urllib3

from domainvec.errors import InputError
from domainvec.progress import Progress
from domainvec.stored import FileFormat

log = logging.getLogger(__name__)

AGENT = "domainvec"
MAX_WAIT_SECONDS = 600  # a server that asks for more patience is left for a later run
ATTEMPTS = 4  # a download is given up after this many in a row that get no further
TIMEOUT_SECONDS = 60


def user_agent(purpose: str, contact: str | None) -> str:
    return f"{AGENT}/{version('domainvec')} ({purpose}{f'; {contact}' if contact else ''})"


def retry_after(header: str) -> float:
    """The seconds that a Retry-After header asks for, or 0."""
    if header.strip().isdecimal():
        return float(header)
    return max(mktime_tz(date) - time.time(), 0) if (date := parsedate_tz(header)) else 0


class Started(TypedDict):
    """Where the bytes so far came from."""

    url: str
    validator: str  # empty if the server gave none, so that nothing shows a changed file
    content_type: str
    encoding: str


STARTED = FileFormat[Started]()


class Failed(Exception):
    """A download was given up. The message names the cause, and leaves the way out to the caller."""


def _origin_of(url: str, response: requests.Response) -> Started:
    headers = response.headers
    tag = headers.get("ETag", "")
    return {
        "url": url,
        "validator": tag if tag.startswith('"') else headers.get("Last-Modified", ""),  # a weak tag guards no bytes
        "content_type": headers.get("Content-Type", ""),
        "encoding": headers.get("Content-Encoding", "").lower(),
    }


def _is_whole_file(response: requests.Response) -> bool:
    """Not every answer that is no error holds the file."""
    if response.status_code != 206:
        return response.status_code in (200, 203)
    span = re.fullmatch(r"bytes 0-(\d+)/(\d+)", response.headers.get("Content-Range", ""))
    return span is not None and int(span[1]) + 1 == int(span[2]) == response.raw.length_remaining


class Transfer:
    def __init__(self, url: str, folder: Path, agent: str) -> None:
        self.url, self.body, self.card = url, folder / "body", folder / "origin.json"
        self.headers = {"User-Agent": agent, "Accept-Encoding": "identity"}

    def finish(self) -> Started:
        """Complete `body`, which holds the bytes as they were sent."""
        furthest, failures = self._size(), 0
        while True:
            try:
                return self._attempt()
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                failures = 1 if self._size() > furthest else failures + 1
                furthest = max(furthest, self._size())
                self._wait(error, failures)

    def _wait(self, error: Exception, failures: int) -> None:
        cause, asked, lasting = type(error).__name__, 0.0, False
        if isinstance(error, requests.HTTPError) and error.response is not None:
            status = error.response.status_code
            cause, asked = f"HTTP {status}", retry_after(error.response.headers.get("Retry-After", ""))
            lasting = status < 500 and status not in (202, 408, 429)  # 202: the file is being made
        if asked > MAX_WAIT_SECONDS:
            cause, lasting = f"{cause}, and the server asks us to wait {asked / 60:.0f} minutes", True
        if lasting or failures == ATTEMPTS:
            raise Failed(f"Could not download {self.url} ({cause}).")
        seconds = max(asked, 2 ** (failures - 1))
        log.info(f"{cause}: {error}. Trying again in {seconds:.0f} s.")
        time.sleep(seconds)

    def _size(self) -> int:
        return self.body.stat().st_size if self.body.exists() else 0

    def _resumable(self) -> Started | None:
        try:
            origin = STARTED.read(self.card)
        except (FileNotFoundError, InputError):  # a kill can cut the card short
            return None
        return origin if origin["url"] == self.url and origin["validator"] and self._size() > 1 else None

    def _get(self, **headers: str) -> requests.Response:
        return requests.get(self.url, headers=self.headers | headers, stream=True, timeout=TIMEOUT_SECONDS)

    def _attempt(self) -> Started:
        if origin := self._resumable():
            start = self._size() - 1  # so that the range is never empty, even if the body is whole
            with self._get(**{"Range": f"bytes={start}-", "If-Range": origin["validator"]}) as response:
                if response.status_code not in (206, 416):
                    return self._begin(response)
                # Some servers obey Range but not If-Range.
                same = _origin_of(self.url, response)["validator"] in ("", origin["validator"])
                if same and response.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                    log.info(f"Resuming {self.url} after {start:,} bytes")
                    os.truncate(self.body, start)
                    self._append(response)
                    size = response.headers["Content-Range"].rpartition("/")[2]
                    if size.isdecimal() and int(size) != self._size():
                        raise requests.ConnectionError("The server sent only a part of the range.")
                    return origin
        with self._get() as response:
            return self._begin(response)

    def _begin(self, response: requests.Response) -> Started:
        if not _is_whole_file(response):
            raise requests.HTTPError(response.reason, response=response)
        origin = _origin_of(self.url, response)
        self.body.write_bytes(b"")
        STARTED.write(self.card, origin)
        self._append(response)
        return origin

    def _append(self, response: requests.Response) -> None:
        """A body that ends early raises."""
        progress = Progress("bytes", response.raw.length_remaining)
        with self.body.open("ab") as stream:
            for chunk in response.raw.stream(1 << 16, decode_content=False):
                progress.add(stream.write(chunk))
