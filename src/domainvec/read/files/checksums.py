"""SHA-256 of sources, for checking and for provenance."""

import hashlib
from pathlib import Path
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.read.files.locate import paths
from domainvec.settings import Source
from domainvec.stored import sha256


class SourceCard(TypedDict):
    name: str
    files: int
    bytes: int
    sha256: str


def describe(source: Source) -> SourceCard:
    """A source's name, size and digest, checked against its `sha256`.

    The digest of several files is the digest of their digests, one per line.
    """
    try:
        files = list(paths(str(source.path)))
        digests = [sha256(path) for path in files]
    except PermissionError as error:
        raise InputError(f"{error.filename} may not be read. Check its permissions.") from None
    digest = digests[0] if len(digests) == 1 else hashlib.sha256("\n".join(digests).encode()).hexdigest()
    if source.sha256 and digest != source.sha256.lower():
        raise InputError(
            f"{source.path} has the sha256 {digest}, not {source.sha256}. Replace the file, or correct the study."
        )
    size = sum(path.stat().st_size for path in files)
    return {"name": Path(str(source.path)).name, "files": len(files), "bytes": size, "sha256": digest}
