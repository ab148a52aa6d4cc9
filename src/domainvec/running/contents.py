"""Digests of what files hold. A cache in the working folder keeps each until the file's inode changes."""

import gzip
import hashlib
import json
import os
import time
import uuid
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from domainvec.stored import sha256

CACHE = Path(".snakemake/domainvec/digests")
# A second edit within one tick of the file system's clock leaves the times alone. FAT has the longest tick.
TICK_NS = 2_000_000_000


def _load(cache: Path) -> dict[str, str]:
    """gzip's checksum finds any damage."""
    try:
        return dict(json.loads(gzip.decompress(cache.read_bytes())))
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        return {}


def _save(cache: Path, digests: dict[str, str]) -> None:
    partial = cache.with_name(f".{uuid.uuid4().hex}")  # the nodes of a cluster may write at once
    with suppress(OSError):
        cache.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(gzip.compress(json.dumps(digests).encode(), compresslevel=1))
            partial.replace(cache)
        finally:
            partial.unlink(missing_ok=True)


def contents(source: str | Path, files: Iterable[Path]) -> dict[Path, str]:
    """The SHA-256 of each of a source's files. No program can set an inode's change time, so every edit shows."""
    cache = CACHE / hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
    known, settled, found = _load(cache), {}, {}
    for file in files:
        now, status = time.time_ns(), file.stat()
        state = f"{file} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        try:
            found[file] = known.get(state) or sha256(file)
        except PermissionError:  # the job that reads the file will say so
            found[file] = "unreadable"
        else:
            if now - status.st_ctime_ns > TICK_NS:
                settled[state] = found[file]
    if settled != known:
        _save(cache, settled)
    return found
