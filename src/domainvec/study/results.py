"""The results that users see.

Snakemake deletes a job's outputs before it starts, so jobs write only under `work/`. What they write to `work/results/`
is then *published*: a copy takes the place of the old result in one step. A *receipt* has the digests of that copy,
and tells later whether the user has edited it.
"""

import itertools
import logging
import os
import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.permissions import Barriers, mask_for, read_mask, withhold, write_mask
from domainvec.saving import files_in, link_or_copy, replace, save_file, staging
from domainvec.stored import FileFormat, sha256

log = logging.getLogger(__name__)

# A model's files make sense only together. Any other result is a single file.
MODELS = ("best", "encoder", "index")
# These hold no sentence, and a server may have to read them as another user.
WITHOUT_TEXT = ("best", "encoder")
# A pattern for the paths in results/NAME that may be published results.
PUBLISHED = r"(?!(?:work|logs|benchmarks|data|outdated)/|\.).+"


class Receipt(TypedDict):
    files: dict[str, list[str]]  # by path within the result, the digests that need no keeping


RECEIPT = FileFormat[Receipt]()


def _digest(file: Path) -> str:
    return "link" if file.is_symlink() else sha256(file)


def _files(path: Path) -> list[str]:
    return [name for name in files_in(path) if Path(name).name != ".snakemake_timestamp"]


class Results:
    """A result's *name* is its path within results/NAME, such as `tables/table1.csv` or `best`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / "work"
        self.made = self.work / "results"
        self.receipts = folder / ".receipts"

    @classmethod
    def around(cls, path: str | Path) -> "Results":
        """Those of the study that a job's log or output belongs to."""
        return cls(Path(*Path(path).parts[:2]))

    def names(self, outputs: Iterable[str | Path]) -> list[str]:
        """Of the results that are among a job's outputs."""
        paths = [Path(output).relative_to(self.made) for output in outputs if Path(output).is_relative_to(self.made)]
        return sorted({path.parts[0] if path.parts[0] in MODELS else path.as_posix() for path in paths})

    def is_missing(self, name: str) -> bool:
        """Whether a result has been made, and the user has deleted the copy or a part of it."""
        return not all((self.folder / name / file).exists() for file in _files(self.made / name))

    def _receipt(self, name: str) -> Path:
        return self.receipts / f"{name}.receipt"

    def _write_receipt(self, name: str, files: dict[str, list[str]]) -> None:
        save_file(self._receipt(name), lambda new: RECEIPT.write(new, {"files": files}))

    def _read_receipt(self, name: str) -> dict[str, list[str]]:
        try:
            return RECEIPT.read(self._receipt(name))["files"]
        except (FileNotFoundError, InputError):
            return {}

    def published(self) -> list[str]:
        return [file.removesuffix(".receipt") for file in files_in(self.receipts) if file.endswith(".receipt")]

    def publish(self, name: str) -> None:
        place = self.folder / name
        place = place.resolve() if name in MODELS else place  # the user may have linked a model elsewhere
        with staging(place) as new:
            for file in _files(self.made / name):
                (new / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.made / name / file, new / file)
            withhold(new, 0 if name in WITHOUT_TEXT else read_mask(self.folder))
            written = {file: [_digest(new / file)] for file in _files(new)}
            earlier = self._read_receipt(name)
            # Without a receipt, a user's file cannot be told from a part of the old model, which must not stay.
            replaced = [file for file in _files(place) if not earlier or file in earlier or file in written]
            old = {file: _digest(place / file) for file in replaced}
            if old.keys() <= written.keys():
                edited = [file for file in old if old[file] not in [*earlier.get(file, []), *written[file]]]
            else:  # as when a study loses its task: nothing takes the classifier's place
                edited = replaced
            if edited:
                log.warning(f"Kept the earlier {name} in {self._keep({name: edited})}.")
            # Whichever of the two a kill leaves in place, the receipt knows it.
            self._write_receipt(name, written | {file: [old[file], *written.get(file, [])] for file in old})
            replace(new, place, replaced)
        self._write_receipt(name, written)

    def _keep(self, files: dict[str, list[str]]) -> Path:
        """Link these files of each result into a folder of outdated/ that has none of those results yet."""
        date = time.strftime("%Y-%m-%d")
        for number in itertools.count(1):
            folder = self.folder / "outdated" / (date if number == 1 else f"{date}-{number}")
            if not any(os.path.lexists(folder / name) for name in files):
                break
        for name in files:
            for file in files[name]:
                link_or_copy(self.folder / name / file, folder / name / file)
        if mask := read_mask(self.folder):
            outdated = folder.parent
            outdated.chmod(outdated.stat().st_mode & ~mask)
        return folder

    def tidy(self, current: Collection[str], spared: Collection[str] = ()) -> None:
        """Show the current results, and move the others to outdated/. A model stays until another replaces it."""
        for name in filter(self.is_missing, current):
            self.publish(name)
        others = sorted(set(self.published()) - {*current, *spared, *MODELS})
        if found := {name: ["."] for name in others if (self.folder / name).is_file()}:
            tops = ", ".join(sorted({Path(name).parts[0] for name in found}))
            log.warning(f"Moved what no longer fits the study to {self._keep(found)}, from: {tops}.")
        for name in found:
            (self.folder / name).unlink()
            with suppress(OSError):  # it is not empty
                (self.folder / name).parent.rmdir()
        for name in others:
            if not name.startswith("cells/"):  # which are costly, and may be wanted again
                (self.made / name).unlink(missing_ok=True)
            self._receipt(name).unlink()

    def upgrade(self) -> None:
        """From domainvec 0.2, which kept the receipts under work/, and had another name for what a kill left."""
        for partial in list(self.folder.rglob(f".partial-{self.folder.name}@*")):
            shutil.rmtree(partial, ignore_errors=True)
        older = self.work / ".receipts"
        for file in files_in(older):
            if Path(file).parts[0] not in ("work", "data") and not (self.receipts / file).exists():
                link_or_copy(older / file, self.receipts / file)

    def guard(self, barriers: Barriers) -> None:
        """Before a job reads private text, make private what may come to hold it. Later results follow the mask."""
        mask = mask_for(self.folder, barriers)
        if mask & ~read_mask(self.folder):
            names = [name for name in self.published() if name not in WITHOUT_TEXT]
            for name in [*names, "work", "logs", "outdated"]:
                withhold(self.folder / name, mask)
            withhold(Path(".snakemake"), mask)
            write_mask(self.folder, mask)
