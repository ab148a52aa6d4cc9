"""Turn what libraries raise on a faulty file into one plain error."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from domainvec.errors import NO_ROOM, InputError

STANDARD_INPUT = "standard input"  # messages call it so
DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile)
OF_LIBRARIES = ("ZstdError", "ArrowInvalid")  # a server may lack these libraries, so names stand for classes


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
