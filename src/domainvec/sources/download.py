"""Download a file whole, or not at all."""

import logging
from importlib.metadata import version
from pathlib import Path

import requests
import tenacity

from domainvec.errors import InputError
from domainvec.progress import Progress
from domainvec.sources.checksums import sha256

log = logging.getLogger(__name__)

ATTEMPTS = 4
TIMEOUT_SECONDS = 60


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code == 429
    return isinstance(error, requests.RequestException)


@tenacity.retry(
    retry=tenacity.retry_if_exception(_may_pass),
    stop=tenacity.stop_after_attempt(ATTEMPTS),
    wait=tenacity.wait_exponential(),
    before_sleep=tenacity.before_sleep_log(log, logging.INFO),
    reraise=True,
)
def _fetch(url: str, target: Path) -> str:
    """Write the body to `target` and return its content type. A body that ends early raises."""
    headers = {"User-Agent": f"domainvec/{version('domainvec')}", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        progress = Progress("bytes", int(response.headers.get("Content-Length", 0)) or None)
        with target.open("wb") as stream:
            for chunk in response.iter_content(1 << 20):
                progress.add(stream.write(chunk))
        return response.headers.get("Content-Type", "")


def download(url: str, expected: str | None, target: Path, destination: str) -> None:
    """Fetch `url` into `target`, which the caller then moves to `destination`."""
    by_hand = f"Fetch it another way and put it at {destination}."
    try:
        content_type = _fetch(url, target)
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise InputError(f"Could not download {url} ({cause}). {by_hand}") from None
    if expected and (digest := sha256(target)) != expected.lower():
        raise InputError(f"{url} has the sha256 {digest}, not {expected}. Correct the study's url or sha256.")
    if not expected and Path(destination).suffix not in ("", ".html", ".htm", ".php"):
        with target.open("rb") as stream:
            start = stream.read(100).lstrip().lower()
        if "html" in content_type and start.startswith((b"<!doctype html", b"<html")):
            raise InputError(f"{url} gave a web page, perhaps to log in, and not the file. {by_hand}")
