"""Download a file, or all the files of a SHA256SUMS list, whole or not at all. A broken transfer resumes.

Without a sha256 to check, an empty answer is refused, and so is a web page in place of the file. A page may be the
source itself if its format is html, or if that is unset and its name has one of PAGE_SUFFIXES.
"""

import logging
import os
import re
import shutil
import tempfile
import time
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict
from urllib.parse import quote, urljoin, urlsplit

import html_text
import requests
import urllib3

from domainvec.errors import InputError, without_login, without_secrets, without_secrets_in
from domainvec.progress import Progress
from domainvec.read.files.locate import is_list, short_hash
from domainvec.stored import FileFormat, sha256

log = logging.getLogger(__name__)

AGENT = "domainvec"
MAX_WAIT_SECONDS = 600  # a server that asks for more patience is left for a later run
ATTEMPTS = 4  # a download is given up after this many in a row that get no further
TIMEOUT_SECONDS = 60

GZIP = b"\x1f\x8b"
LIST_BYTES = 10_000_000
PAGE_SUFFIXES = ("", ".html", ".htm", ".xhtml", ".php")
PAGE_BYTES, GATE_WORDS = 2_000_000, 150  # a page that only bars the way has less than these
_PAGE = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(!doctype html|html|head|body|form|meta|script)[\s>]", re.IGNORECASE | re.DOTALL
)
_PASSWORD = re.compile(r"""<input\s[^<>]*type\s*=\s*["']?password""", re.IGNORECASE)
_GATE = re.compile(r"\b((log|sign)[ -]?[io]n|captcha|enable javascript|access denied)\b", re.IGNORECASE)


def user_agent(purpose: str, contact: str | None) -> str:
    return f"{AGENT}/{version('domainvec')} ({purpose}{f'; {contact}' if contact else ''})"


def retry_after(header: str) -> float:
    """The seconds that a Retry-After header asks for, or 0."""
    if header.strip().isdecimal():
        return float(header)
    return max(mktime_tz(date) - time.time(), 0) if (date := parsedate_tz(header)) else 0


class Started(TypedDict):
    """Where the bytes so far came from."""

    url: str  # its hash, since it may hold a token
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
        "url": short_hash(without_login(url)),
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
        self.shown = without_secrets(url)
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
            raise Failed(f"Could not download {self.shown} ({cause}).")
        seconds = max(asked, 2 ** (failures - 1))
        detail = without_secrets_in(str(error).replace(self.url, self.shown))
        log.info(f"{cause}: {detail}. Trying again in {seconds:.0f} s.")
        time.sleep(seconds)

    def _size(self) -> int:
        return self.body.stat().st_size if self.body.exists() else 0

    def _resumable(self) -> Started | None:
        try:
            origin = STARTED.read(self.card)
        except (FileNotFoundError, InputError):  # a kill can cut the card short
            return None
        is_same = origin["url"] == short_hash(without_login(self.url))
        return origin if is_same and origin["validator"] and self._size() > 1 else None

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
                    log.info(f"Resuming {self.shown} after {start:,} bytes")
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


def download(
    url: str,
    expected: str | None,
    target: Path,
    destination: str,
    study: str = "",
    contact: str | None = None,
    format: str | None = None,
) -> None:
    """Fetch `url` into `target`, which the caller then moves to `destination`.

    The bytes gather in a hidden folder that outlives a kill. It is named for the study, whose lock guards it.
    """
    if not contact and f".{urlsplit(url).hostname}".endswith(".wikimedia.org"):
        log.warning("Wikimedia asks that a download name a contact. Set crawl.contact to your email address.")
    agent, name = user_agent("research download", contact), Path(destination).name
    folder = Path(destination).with_name(f".{name[:100]}.{study}.download")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        page = format == "html" if format else Path(name).suffix.lower() in PAGE_SUFFIXES
        whole = _listed(url, folder, agent) if is_list(url) else _file(url, expected, name, folder, agent, page)
        whole.replace(target)
    except Failed as failure:
        if any(path.is_file() for path in folder.rglob("*")):
            way_out = f"Run the same command to go on from what is in {folder}, or fetch"
        else:
            way_out = "Fetch"
            shutil.rmtree(folder)
        raise InputError(f"{failure} {way_out} it another way and put it at {destination}.") from None
    shutil.rmtree(folder)


def _listed(url: str, folder: Path, agent: str) -> Path:
    with tempfile.TemporaryDirectory() as apart, _file(url, None, "list.txt", Path(apart), agent).open("rb") as stream:
        lines = stream.read(LIST_BYTES).decode(errors="replace").strip().splitlines()
    entries = [re.fullmatch(r"([0-9a-fA-F]{64}) [ *]?(?:\./)?(\w[^/\0]{0,200}?)\s*", line) for line in lines]
    if not entries or not all(entries):
        raise Failed(f"{without_secrets(url)} should have a sha256 and the name of a file beside it on each line.")
    wanted = {entry[2]: entry[1].lower() for entry in entries if entry}
    files = folder / "files"
    files.mkdir(exist_ok=True)
    for path in files.iterdir():
        if sha256(path) != wanted.get(path.name):  # it came from an earlier list
            path.unlink()
    for number, (name, digest) in enumerate(wanted.items(), 1):
        if not (files / name).exists():
            log.info(f"File {number} of {len(wanted)}: {name}")
            _file(urljoin(url, quote(name)), digest, name, folder, agent).replace(files / name)
    return files


def _file(url: str, expected: str | None, name: str, folder: Path, agent: str, page: bool = False) -> Path:
    """With `page`, a web page may be the very file that is wanted."""
    transfer = Transfer(url, folder, agent)
    origin = transfer.finish()
    transfer.card.unlink()  # from here on, a fault or a kill starts the file afresh
    try:
        _decode(transfer.body, origin["encoding"], name)
        if expected and (digest := sha256(transfer.body)) != expected.lower():
            raise Failed(f"{transfer.shown} has the sha256 {digest}, not {expected}. Check the study's url and sha256.")
        if not expected and not transfer.body.stat().st_size:
            raise Failed(f"{transfer.shown} gave an empty file.")
        if not expected and "html" in origin["content_type"].lower() and _is_wrong_page(transfer.body, page):
            raise Failed(f"{transfer.shown} gave a web page, perhaps to log in, and not the file.")
    except Failed:
        transfer.body.unlink()
        raise
    return transfer.body


def _is_wrong_page(path: Path, page_wanted: bool) -> bool:
    """Any page in place of a file is wrong. In place of a page, so is one that only bars the way."""
    with path.open("rb") as stream:
        html = stream.read(PAGE_BYTES).decode("utf-8-sig", "replace")
    if not _PAGE.match(html):
        return False
    if not page_wanted:
        return True
    text = html_text.extract_text(html)
    words = max(len(text.split()), len(text.encode()) // 10)  # some scripts have no spaces
    return words < GATE_WORDS and bool(not text or _PASSWORD.search(html) or _GATE.search(text))


def _decode(path: Path, encoding: str, name: str) -> None:
    """Undo a Content-Encoding that we did not ask for. Many servers put `gzip` on a .gz that they send as it is."""
    if encoding in ("", "identity"):
        return
    plain = path.with_name("decoded")
    try:
        with path.open("rb") as sent:
            decoded = urllib3.HTTPResponse(sent, {"Content-Encoding": encoding}, preload_content=False)
            start = decoded.read(len(GZIP))
            if "gzip" in encoding and name.lower().endswith((".gz", ".tgz")) and start != GZIP:
                return
            with plain.open("wb") as stream:
                stream.write(start)
                shutil.copyfileobj(decoded, stream)
        plain.replace(path)
    except urllib3.exceptions.DecodeError:
        raise Failed(f"The server sent {name} as {encoding}, which it is not.") from None
    finally:
        plain.unlink(missing_ok=True)
