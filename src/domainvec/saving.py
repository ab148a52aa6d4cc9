"""Put a file or a folder in the place of an older one: whole or not at all, and no less private."""

import ctypes
import fcntl
import json
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from domainvec.errors import DISK_FULL, NO_ROOM, InputError
from domainvec.stored import digests, is_unchanged, sha256

# This file marks a folder that has been made private. From then on, its permissions are the user's to change.
PRIVATE = ".private"

# The files and folders that keep other users from a text, each with the group that it lets in, if any.
Barriers = dict[Path, int | None]

CARDS = {"model.json": "a classifier", "domainvec.json": "an encoder", "index.json": "an index"}
AT_FDCWD, RENAME_EXCHANGE = -100, 2
SET_ASIDE = ".old"  # in the scratch folder, while two folders are swapped in several steps


def barriers(files: Iterable[Path]) -> Barriers:
    files = {file.resolve() for file in files}
    folders = {folder for file in files for folder in file.parents}
    found: Barriers = {}
    for path in files | folders:
        status = path.stat()
        group, others = (stat.S_IXGRP, stat.S_IXOTH) if path in folders else (stat.S_IRGRP, stat.S_IROTH)
        if not status.st_mode & others:
            found[path] = status.st_gid if status.st_mode & group else None
    return found


def mask_for(folder: Path, found: Barriers) -> int:
    """Give the permissions to withhold in a folder, as a umask. A barrier that the folder lies behind needs none."""
    folder = folder.resolve()
    groups = {group for path, group in found.items() if path not in folder.parents}
    if not groups:
        return 0
    return 0o007 if groups == {folder.stat().st_gid} else 0o077


def read_mask(folder: Path) -> int:
    """Give the permissions that have been withheld in a folder so far."""
    try:
        return int((folder / PRIVATE).read_text(encoding="ascii"), 8)
    except FileNotFoundError:
        return 0
    except ValueError:
        return 0o077


def write_mask(folder: Path, mask: int) -> None:
    (folder / PRIVATE).write_text(f"{mask:03o}\n", encoding="ascii")


def withhold(path: Path, mask: int) -> None:
    """Take the permissions of a umask from a file, or from a folder and all in it."""
    for each in [path, *path.rglob("*")] if mask else []:
        # A job may just have removed it, and what another user owns is theirs to guard.
        with suppress(FileNotFoundError, PermissionError):
            if each == path or not each.is_symlink():
                each.chmod(stat.S_IMODE(each.stat().st_mode) & ~mask)


def _clear(scratch: Path, place: Path) -> None:
    if (scratch / SET_ASIDE).is_dir() and not place.exists():
        (scratch / SET_ASIDE).rename(place)
    shutil.rmtree(scratch)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Wait for a folder's lock, which no process outlives. Give whether the folder is still there by then."""
    try:
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except FileNotFoundError:
        yield False
        return
    try:
        with suppress(OSError):  # Lustre and NFS may have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield folder.exists() and os.path.samestat(os.fstat(handle), folder.stat())
    finally:
        os.close(handle)


@contextmanager
def staging(place: Path, within: Path | None = None) -> Iterator[Path]:
    """Give a path to write a place's new content to, in a scratch folder beside it or `within` another folder.

    The scratch folder always has the same name. So two saves take turns, and each clears what a killed one left.
    """
    scratch = (within or place.parent) / f".partial-{place.name[:60]}"
    scratch.parent.mkdir(parents=True, exist_ok=True)
    while True:
        try:
            scratch.mkdir(0o700)
            is_ours = True
        except FileExistsError:
            is_ours = False
        with _locked(scratch) as is_there:
            if not is_there:
                continue
            try:
                if is_ours:
                    yield scratch / place.name
                    return
            finally:
                _clear(scratch, place)


def files_in(path: Path) -> list[str]:
    """List a folder's files by their paths within it, with hidden ones and links. A single file is listed as "."."""
    if not path.is_dir():
        return ["."] if os.path.lexists(path) else []
    found = (file for file in path.rglob("*") if file.is_symlink() or not file.is_dir())
    return sorted(file.relative_to(path).as_posix() for file in found)


def flush(path: Path) -> None:
    """Write files through to the disk. Only then may a full disk show, and a power cut cannot leave them empty."""
    for name in files_in(path):
        with (path / name).open("rb") as stream:
            os.fsync(stream.fileno())


def link_or_copy(file: Path, name: Path) -> None:
    """A hard link takes no time or room, and is safe since we replace files and never write into them."""
    name.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(file, name, follow_symlinks=False)
    except OSError:
        shutil.copy2(file, name, follow_symlinks=False)


def _inherit_permissions(new: Path, old: Path) -> None:
    for path in [*new.rglob("*"), new]:
        earlier = old / path.relative_to(new)
        if not path.is_symlink() and earlier.exists() and earlier.is_dir() == path.is_dir():
            with suppress(PermissionError):  # a group that we are not in, or a linked file of another user
                os.chown(path, -1, earlier.stat().st_gid)
            with suppress(PermissionError):
                shutil.copymode(earlier, path)


def _exchange(one: Path, other: Path) -> bool:
    """Linux can swap two folders in one step, but not on every file system. Python has no call for it."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return rename is not None and rename(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), RENAME_EXCHANGE) == 0


def replace(new: Path, place: Path, replaced: Collection[str] = ()) -> None:
    """Move what was staged to its place. Of an old folder, all stays but the files that are `replaced`."""
    flush(new)
    if not place.is_dir():
        _inherit_permissions(new, place)
        new.replace(place)
        return
    for path in sorted(place.rglob("*")):
        name = path.relative_to(place).as_posix()
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                (new / name).mkdir(parents=True, exist_ok=True)
        elif name not in replaced and not os.path.lexists(new / name):
            link_or_copy(path, new / name)
    _inherit_permissions(new, place)
    if not _exchange(new, place):
        place.rename(new.with_name(SET_ASIDE))
        new.rename(place)


@contextmanager
def _saving(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = DISK_FULL.partition(".")[0] if error.errno in NO_ROOM else error.strerror or error
        raise InputError(f"{place} was not saved ({cause}). Save it elsewhere, or mend that first.") from error


def save_file(path: Path, write: Callable[[Path], object]) -> None:
    place = path.resolve()
    for card, kind in CARDS.items():
        if place.name in _saved_files(place.parent, card):
            raise InputError(f"{path} is part of {kind}, so nothing is saved. Choose another name.")
    with _saving(path), staging(place) as new:
        new = new.with_name(path.name)  # the writer may go by the suffix, which a link need not share
        write(new)
        replace(new, place)


def _has(file: Path, digest: str) -> bool:
    return file.is_file() and sha256(file) == digest


def _saved_files(folder: Path, card: str) -> set[str]:
    """Name the files that an earlier save left in a folder, and that nobody has changed since."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        content = json.loads((folder / card).read_bytes())
        if "files" in content:
            files = {name for name, digest in content["files"].items() if _has(folder / name, digest)}
            return files | ({card} if is_unchanged(content) else set())
        if _has(folder / "vectors.bin", content["vectors_sha256"]):  # formats 1 and 2 have no other digest
            transformer = files_in(folder / "encoder") if "encoder" in content.get("shares", ()) else []
            return {card, "vectors.bin", "weights.npz", *(f"encoder/{name}" for name in transformer)}
    return set()


def _refuse_to_overwrite(folder: Path, new: Path, saved: Collection[str]) -> None:
    written = digests(new)
    for top in sorted(new.iterdir()):
        for name in files_in(folder / top.name):
            name = Path(top.name, name).as_posix()
            is_stray = name not in written and Path(name).name.startswith(".")
            if not (name in saved or is_stray or _has(folder / name, written.get(name, ""))):
                raise InputError(
                    f"{folder / name} was not written by domainvec, or was changed since, so nothing is saved. "
                    "Move it away, or save to another folder."
                )


def _can_swap(folder: Path) -> bool:
    """The working folder and a mounted one cannot be swapped, and neither can one that holds no earlier save."""
    if not folder.exists():
        return True
    is_fixed = Path.cwd().is_relative_to(folder) or folder.is_mount() or not os.access(folder.parent, os.W_OK)
    return not is_fixed and any((folder / card).exists() for card in CARDS)


def save_folder(folder: Path, card: str, write: Callable[[Path], None], barriers: Barriers | None = None) -> None:
    """Save a model, but never over what someone else wrote or changed.

    `write` fills a new folder, whose `card` lists its other files. `barriers` are those of any text that it holds.
    """
    folder = folder.resolve()
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder to save into.")
    for other, kind in CARDS.items():
        if other != card and (folder / other).exists():
            raise InputError(f"{folder} has {other}, the mark of {kind}, so nothing is saved. Save to another folder.")
    swapped = _can_swap(folder)
    with _saving(folder), staging(folder, within=None if swapped else folder) as new:
        new.mkdir()
        write(new)
        saved = _saved_files(folder, card)
        _refuse_to_overwrite(folder, new, saved)
        # An index may be saved to where it was loaded from, and there the permissions stay as they are.
        outside = {path: group for path, group in (barriers or {}).items() if path not in (folder, folder / card)}
        if mask := mask_for(new, outside):
            write_mask(new, mask)
            withhold(new, mask)
            if mask & ~read_mask(folder):  # the earlier text was public, and its permissions must not be inherited
                for name in {Path(name).parts[0] for name in saved}:
                    withhold(folder / name, mask)
        saved.add(PRIVATE)
        if swapped:
            replace(new, folder, saved)
            return
        written = files_in(new)
        flush(new)
        for name in sorted(written, key=lambda name: name == card):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            replace(new / name, folder / name)
        for name in saved.difference(written):
            (folder / name).unlink(missing_ok=True)
