"""Download a file, or all the files of a SHA256SUMS list, whole or not at all.

Without a sha256 to check, an empty answer is refused, and so is a web page in place of the file. A page may be the
source itself if its format is html, or if that is unset and its name has one of PAGE_SUFFIXES.
"""

import logging
import re
import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

import html_text
import urllib3

from domainvec.errors import InputError
from domainvec.read.files.http_transfer import Failed, Transfer, user_agent
from domainvec.read.files.locate import is_list
from domainvec.stored import sha256

log = logging.getLogger(__name__)

GZIP = b"\x1f\x8b"
LIST_BYTES = 10_000_000
PAGE_SUFFIXES = ("", ".html", ".htm", ".xhtml", ".php")
PAGE_BYTES, GATE_WORDS = 2_000_000, 150  # a page that only bars the way has less than these
_PAGE = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(!doctype html|html|head|body|form|meta|script)[\s>]", re.IGNORECASE | re.DOTALL
)
_PASSWORD = re.compile(r"""<input\s[^<>]*type\s*=\s*["']?password""", re.IGNORECASE)
_GATE = re.compile(r"\b((log|sign)[ -]?[io]n|captcha|enable javascript|access denied)\b", re.IGNORECASE)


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
        raise Failed(f"{url} should have a sha256 and the name of a file beside it on each line.")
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
            raise Failed(f"{url} has the sha256 {digest}, not {expected}. Check the study's url and sha256.")
        if not expected and not transfer.body.stat().st_size:
            raise Failed(f"{url} gave an empty file.")
        if not expected and "html" in origin["content_type"].lower() and _is_wrong_page(transfer.body, page):
            raise Failed(f"{url} gave a web page, perhaps to log in, and not the file.")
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
