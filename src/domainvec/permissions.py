"""Text from a private file stays private in what is made from it."""

import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# This file marks a folder that has been made private. From then on, its permissions are the user's to change.
PRIVATE = ".private"

# The files and folders that keep other users from a text, each with the group that it lets in, if any.
Barriers = dict[Path, int | None]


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
