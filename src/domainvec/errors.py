"""The one error that users see, and how their own text is shown in a terminal."""

import errno
import io
import logging
import lzma
import numbers
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
DISK_FULL = "The disk is full. Make room, and run the same command again."
REPLAN = "The base model, now that it is downloaded, needs another plan. The same command goes on with that plan."

# Control characters but for tab and newline, and the marks that turn the direction of what follows.
_OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A user and password. The first branch also finds a password with a / or ? that should have been escaped.
_LOGIN = re.compile(r"(?<=://)([^/?#:\[]*:(?!\d+[/?#])[^/?#@]*[/?#].*|[^/?#]*)@")

STANDARD_INPUT = "standard input"  # messages call it so
DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile)
OF_LIBRARIES = ("ZstdError", "ArrowInvalid")  # a server may lack these libraries, so names stand for classes


def printable(text: str) -> str:
    """Spell out, as Python does, each character that a terminal would obey rather than show."""
    return _OBEYED.sub(lambda match: ascii(match[0])[1:-1], text)


def without_login(url: str) -> str:
    """Put dots in the place of a URL's user and password."""
    return _LOGIN.sub("...@", url, count=1)


def without_secrets(url: str) -> str:
    """Put dots in the place of a URL's user, password, query and fragment."""
    return re.sub(r"([?#]).+", r"\1...", without_login(url), flags=re.DOTALL)


def without_secrets_in(message: str) -> str:
    """Do that to each word, since a library's error may quote a URL, or its path and query alone."""
    return " ".join(map(without_secrets, message.split()))


def listed(names: Sequence[str]) -> str:
    """Join names as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


class PrintableFormatter(logging.Formatter):
    """A formatter that makes warnings safe for a terminal, since they quote labels and the names of files."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


class InputError(Exception):
    """A fault in the user's files or settings. Its message names the place and the way out."""

    def __str__(self) -> str:
        return printable(super().__str__())


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Check that a caller's argument is a whole number within the limits."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} should be a whole number from {least} to {most:,}, but is {value!r}.")
    return int(value)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise InputError(DISK_FULL) from None
        raise InputError(
            f"Cannot write to {folder.absolute()} ({error.strerror}). Check its permissions, or work in another folder."
        ) from None


def _flush() -> None:
    """Flush the standard output, since a short output meets a full disk only then."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again as it ends, and complain
        raise


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with one line on bad input or a full disk, where an exception would give a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that lacks λ is no error either
    try:
        try:
            yield
        finally:
            if sys.stdout:
                _flush()
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        sys.exit(DISK_FULL)


@contextmanager
def damage_named(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name} is not in one encoding throughout ({error}). Set the source's encoding, or save it as UTF-8."
        ) from None
    except PermissionError:
        raise InputError(f"{name} may not be read. Check its permissions.") from None
    except Exception as error:
        is_damage = isinstance(error, DAMAGE) or type(error).__name__ in OF_LIBRARIES
        if not is_damage or getattr(error, "errno", None) in NO_ROOM:
            raise
        raise InputError(f"{name} is truncated or damaged ({error}). Copy or download it again.") from None
