"""Stored JSON files. Each kind has its own version, which also covers the files beside it."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from domainvec.errors import InputError

Content = TypeVar("Content", bound=Mapping[str, Any])


@dataclass(frozen=True)
class FileFormat(Generic[Content]):
    """A kind of file. It is declared beside the code that writes it, so a new version reruns only that code."""

    version: int = 1
    upgrades: Mapping[int, Callable[[Any], Any]] = field(default_factory=dict)  # from each older version to the next

    def write(self, path: Path, content: Content) -> None:
        text = json.dumps({"format": self.version, **content}, indent=1, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8")

    def read(self, path: str | Path) -> Content:
        try:
            content = json.loads(Path(path).read_text(encoding="utf-8"))
            version = int(content.pop("format"))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged, or is not a file of domainvec. Copy or make it again.") from None
        if not 1 <= version <= self.version:
            raise InputError(
                f"{path} has format {version}, but this domainvec reads up to {self.version}. Upgrade domainvec."
            )
        for older in range(version, self.version):
            content = self.upgrades[older](content)
        return content


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
