"""A record beside each result says what made it. It holds no time and not the folder's name, so results can move."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from domainvec.errors import InputError
from domainvec.running.contents import contents
from domainvec.running.digests import data_digest
from domainvec.running.reruns.outputs import files_in, is_kept, whole
from domainvec.running.reruns.receipts import Receipt, Receipts
from domainvec.stored import FileFormat

OUTSIDE = "outside:"
UNFINISHED = "unfinished"  # for the settings, from the start of a job to its success


class Record(TypedDict):
    settings: str  # a digest of the job's params, which include those of its code and the user's files
    inputs: dict[str, str]  # a stamp by path
    files: list[str]  # all that the output consists of


RECORD = FileFormat[Record]()


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


class Records:
    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / "work/.made"

    def holds(self, path: str | Path) -> bool:
        return Path(path).is_relative_to(self.results)

    def name(self, path: str | Path) -> str:
        return str(Path(path).relative_to(self.results)) if self.holds(path) else f"{OUTSIDE}{path}"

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
        found = files_in(Path(output))
        if is_kept(output) and Path(output).is_dir() and (receipt := Receipts(self.results).read(output)):
            found = [file for file in found if str(file.relative_to(whole(output))) in receipt["files"]]
        files = sorted(map(self.name, found))
        self._path(output).parent.mkdir(parents=True, exist_ok=True)
        RECORD.write(self._path(output), {"settings": settings, "inputs": dict(inputs), "files": files})

    def void(self, output: str | Path) -> None:
        """The old output stays in place while its job runs, and must not pass for the new one."""
        self._path(output).unlink(missing_ok=True)
        with suppress(OSError):  # the job will tell of a full disk
            self.write(output, UNFINISHED, {})

    def receipts_behind(self, outputs: Iterable[str | Path]) -> list[Receipt | None]:
        """Of these results and all that they were made from. None stands for one whose job left no receipt."""
        names = [self.name(output) for output in outputs]
        for name in names:  # it grows
            if not name.startswith(OUTSIDE) and (record := self.read(self.results / name)):
                names += [other for other in record["inputs"] if other not in names]
        return [Receipts(self.results).read(self.results / name) for name in names if not name.startswith(OUTSIDE)]

    def stamp(self, path: str | Path) -> str:
        """Tells one state of an input from another. A result's stamp also changes with all that led to it."""
        if not self.holds(path):
            return data_digest([str(path)])
        return _digest([[*contents(path, files_in(Path(path))).values()], self.read(path)])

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
