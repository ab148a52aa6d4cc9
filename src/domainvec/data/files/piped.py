"""Lines from standard input. Unlike a file, they are read with the standard library alone."""

import codecs
import io
import sys
from collections.abc import Iterator

from domainvec.data.files.damage import damage_named
from domainvec.errors import InputError

STANDARD_INPUT = "standard input"


def check_encoding(encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8 or cp1252.') from None


def piped_lines(encoding: str | None = None) -> Iterator[str]:
    """Every line, blank ones too."""
    check_encoding(encoding)
    with damage_named(STANDARD_INPUT):
        for line in io.TextIOWrapper(sys.stdin.buffer, encoding or "utf-8"):
            yield line.removeprefix("\ufeff").strip()
