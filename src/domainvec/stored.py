"""Stored JSON files. Each kind has its own version, which also covers the files beside it."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from domainvec.errors import InputError

Content = TypeVar("Content", bound=Mapping[str, Any])
Loaded = TypeVar("Loaded")
SEAL = "seal"


def _seal(content: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps({key: content[key] for key in content if key != SEAL}).encode()).hexdigest()


def is_unchanged(content: Mapping[str, Any]) -> bool:
    """Tell whether the JSON of a sealed file is as it was written."""
    return content.get(SEAL) == _seal(content)


def _parsed(path: str | Path) -> tuple[int, Any]:
    try:
        content = json.loads(Path(path).read_text(encoding="utf-8"))
        content.pop(SEAL, None)
        return int(content.pop("format")), content
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged, or is not a file of domainvec. Copy or make it again.") from None


def version_of(path: Path) -> int:
    return _parsed(path)[0]


@dataclass(frozen=True)
class FileFormat(Generic[Content]):
    """A kind of file. It is declared beside the code that writes it, so a new version reruns only that code."""

    version: int = 1
    upgrades: Mapping[int, Callable[[Any], Any]] = field(default_factory=dict)  # from each older version to the next
    keys: Collection[str] = ()  # every file of the kind has these, once it is upgraded
    sealed: bool = False  # it has a digest of itself, so that `is_unchanged` can tell an edit

    def write(self, path: Path, content: Content) -> None:
        whole = {"format": self.version, **content}
        whole |= {SEAL: _seal(whole)} if self.sealed else {}
        path.write_text(json.dumps(whole, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

    def read(self, path: str | Path) -> Content:
        version, content = _parsed(path)
        if not 1 <= version <= self.version:
            raise InputError(
                f"{path} has format {version}, but this domainvec reads up to {self.version}. Upgrade domainvec."
            )
        try:
            for older in range(version, self.version):
                content = self.upgrades[older](content)
            for key in self.keys:
                content[key]
        except KeyError as error:
            raise InputError(f'{path} lacks the key "{error.args[0]}". Copy or make it again.') from None
        return content


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digests(folder: Path) -> dict[str, str]:
    """Give the SHA-256 of every file below a folder, by its path there. A card keeps them, to know its own files."""
    return {file.relative_to(folder).as_posix(): sha256(file) for file in sorted(folder.rglob("*")) if file.is_file()}


def read_own(folder: Path, name: str, files: Mapping[str, str]) -> bytes:
    """Read a model's file, and refuse it unless its card has its digest in `files`."""
    if not (folder / name).is_file():
        raise InputError(f"{folder} has no {name}. Copy the whole folder again.")
    content = (folder / name).read_bytes()
    if hashlib.sha256(content).hexdigest() != files.get(name):
        raise InputError(f"{folder / name} is not the file that the model was saved with. Copy the whole folder again.")
    return content


def _state(card: Path) -> tuple[int, int] | None:
    try:
        status = card.stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


def read_whole(card: Path, read: Callable[[Path], Loaded]) -> Loaded:
    """Call `read` on a card's folder, and again if another save has taken its place in the meantime."""
    while True:
        before = _state(card)
        try:
            loaded = read(card.parent)
        except (InputError, OSError):
            if _state(card) == before:
                raise
        else:
            if _state(card) == before:
                return loaded
