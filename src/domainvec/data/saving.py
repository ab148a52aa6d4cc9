"""Save a file or a model's folder whole or not at all, and never over what someone else wrote or changed."""

import ctypes
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from domainvec.errors import DISK_FULL, NO_ROOM, InputError
from domainvec.stored import digests, is_unchanged, sha256

AT_FDCWD, RENAME_EXCHANGE = -100, 2
SET_ASIDE = ".replaced-"
TIMESTAMP = ".snakemake_timestamp"  # in every folder that is an output


def _exchange(one: Path, other: Path) -> bool:
    """Linux can swap two folders in one step, but not on every file system. Python has no call for it."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return rename is not None and rename(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), RENAME_EXCHANGE) == 0


def swap(new: Path, place: Path) -> None:
    """An old folder ends up at `new`."""
    if not place.is_dir():
        new.replace(place)
    elif not _exchange(new, place):
        aside = place.rename(place.with_name(SET_ASIDE + place.name))
        try:
            new.rename(place)
        except OSError:
            aside.rename(place)
            raise
        aside.rename(new)


@contextmanager
def _scratch(parent: Path, target: Path) -> Iterator[Path]:
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=parent) as folder:
            yield Path(folder)
    except OSError as error:
        cause = DISK_FULL.partition(".")[0] if error.errno in NO_ROOM else error.strerror or error
        raise InputError(f"{target} was not saved ({cause}). Save it elsewhere, or mend that first.") from error


def save_file(path: Path, write: Callable[[Path], None]) -> None:
    with _scratch(path.resolve().parent, path) as scratch:
        write(scratch / path.name)
        if path.exists():
            shutil.copymode(path, scratch / path.name)
        (scratch / path.name).replace(path.resolve())


def _ours(folder: Path, card: str) -> set[str]:
    """The files that an earlier save left in a folder, as it left them."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        content = json.loads((folder / card).read_bytes())
        if "files" in content:
            files = {name for name, sum in content["files"].items() if _has(folder / name, sum)}
            return files | ({card} if is_unchanged(content) else set())
        if _has(folder / "vectors.bin", content["vectors_sha256"]):  # formats 1 and 2 have no other digest
            transformer = (folder / "encoder").rglob("*") if "encoder" in content.get("shares", ()) else ()
            return {card, "vectors.bin", "weights.npz", *(file.relative_to(folder).as_posix() for file in transformer)}
    return set()


def _has(file: Path, digest: str) -> bool:
    return file.is_file() and sha256(file) == digest


def _present(folder: Path, names: set[str]) -> Iterator[str]:
    """The files at or below these entries of a folder."""
    for path in (folder / name for name in sorted(names)):
        for file in path.rglob("*") if path.is_dir() else [path]:
            if not file.is_dir() and (file.exists() or file.is_symlink()) and file.name != TIMESTAMP:
                yield file.relative_to(folder).as_posix()


def save_folder(folder: Path, card: str, write: Callable[[Path], None]) -> None:
    """`write` fills a new folder, whose `card` lists its other files.

    A folder that holds only an earlier save is replaced in one step. In any other, each file is, and the card last.
    """
    folder, ours = folder.resolve(), _ours(folder, card)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder to save into.")
    entries = {path.name for path in folder.glob("*")}
    tops = {Path(name).parts[0] for name in ours}
    shared = folder.is_dir() and (not entries or entries - tops or Path.cwd().is_relative_to(folder))
    shared = shared or not ours.issuperset(_present(folder, entries))
    with _scratch(folder if shared else folder.parent, folder) as scratch:
        (new := scratch / "new").mkdir()
        write(new)
        written = digests(new)
        for name in _present(folder, {path.name for path in new.iterdir()}):
            if name not in ours and not _has(folder / name, written.get(name, "")):
                raise InputError(
                    f"{folder / name} was not written by domainvec, or was changed since, so nothing is saved. "
                    "Move it away, or save to another folder."
                )
        if not shared:
            if folder.is_dir():
                shutil.copymode(folder, new)
            swap(new, folder)
            return
        for name in sorted(written, key=card.__eq__):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).replace(folder / name)
        for name in ours.intersection(_present(folder, entries)) - set(written):
            (folder / name).unlink()
