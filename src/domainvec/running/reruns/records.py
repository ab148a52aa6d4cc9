"""A record beside each result says what made it. It holds no time and not the folder's name, so results can move."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

from domainvec.errors import InputError
from domainvec.running.digests import data_digest
from domainvec.stored import FileFormat

WHOLE_BYTES, SAMPLES, SAMPLE_BYTES = 8_000_000, 16, 4096


class Record(TypedDict):
    settings: str  # a digest of the job's params, which include those of its code and the user's files
    inputs: dict[str, str]  # a stamp by path
    files: list[str]  # all that the output consists of


RECORD = FileFormat[Record]()


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


@cache
def _content(path: Path, size: int, _changed: int) -> str:
    """A digest of a small file, or of samples from a large one."""
    with path.open("rb") as stream:
        if size <= WHOLE_BYTES:
            return hashlib.file_digest(stream, "sha256").hexdigest()
        samples = (os.pread(stream.fileno(), SAMPLE_BYTES, size * n // SAMPLES) for n in range(SAMPLES))
        return f"{size} {hashlib.sha256(b''.join(samples)).hexdigest()}"


def files_in(output: Path) -> list[Path]:
    """An output's files, less hidden ones such as Snakemake's own."""
    if not output.is_dir():
        return [output] if output.exists() else []
    return [file for child in sorted(output.iterdir()) if not child.name.startswith(".") for file in files_in(child)]


class Records:
    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / "work/.made"

    def holds(self, path: str | Path) -> bool:
        return Path(path).is_relative_to(self.results)

    def name(self, path: str | Path) -> str:
        return str(Path(path).relative_to(self.results)) if self.holds(path) else f"outside:{path}"

    def _path(self, output: str | Path) -> Path:
        return self.folder / f"{self.name(output)}.record"

    def outputs(self) -> list[Path]:
        return [self.results / path.relative_to(self.folder).with_suffix("") for path in self.folder.rglob("*.record")]

    def read(self, output: str | Path) -> Record | None:
        try:
            return RECORD.read(self._path(output))
        except (FileNotFoundError, InputError):  # a kill can cut a record short
            return None

    def write(self, output: str | Path, settings: str, inputs: Mapping[str, str]) -> None:
        files = sorted(map(self.name, files_in(Path(output))))
        self._path(output).parent.mkdir(parents=True, exist_ok=True)
        RECORD.write(self._path(output), {"settings": settings, "inputs": dict(inputs), "files": files})

    def forget(self, output: str | Path) -> None:
        """Also the records of a folder around it and of files in it, which another rule may have made."""
        for path in (Path(output), *Path(output).parents):
            if self.holds(path):
                self._path(path).unlink(missing_ok=True)
        shutil.rmtree(self.folder / self.name(output), ignore_errors=True)

    def stamp(self, path: str | Path) -> str:
        """Tells one state of an input from another. A result's stamp also changes with all that led to it."""
        if not self.holds(path):
            return data_digest([str(path)])
        contents = [_content(file, (s := file.stat()).st_size, s.st_ctime_ns) for file in files_in(Path(path))]
        return _digest([contents, self.read(path)])

    def settings(self, params: Iterable[Any]) -> str:
        return _digest([self._portable(value) for value in params])

    def _portable(self, value: Any) -> Any:
        """A value as JSON, without the study's name or folder."""
        if isinstance(value, Mapping):
            kept = {str(k): v for k, v in value.items() if (k, v) != ("name", self.results.name)}
            return {key: self._portable(item) for key, item in kept.items()}
        if isinstance(value, set | frozenset):
            return sorted(map(self._portable, value), key=repr)
        if isinstance(value, list | tuple):
            return [self._portable(item) for item in value]
        if isinstance(value, str | Path):
            return str(value).removeprefix(f"{self.results}/")
        return repr(value)
