"""Each job leaves a record of what it read and of the software that it ran on.

Snakemake decides reruns by what it has noted in `.snakemake/`. The records cover the two cases where that misleads:
results that were made elsewhere, and a job that failed after Snakemake had deleted its output.
"""

import os
import platform
import re
import shutil
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.read.files.locate import short_hash
from domainvec.saving import flush, staging
from domainvec.stored import FileFormat

# The other libraries are imported by their own name.
MODULES = {"scikit-learn": "sklearn", "firecrawl-anydoc": "anydoc", "pystemmer": "Stemmer"}


class Software(TypedDict):
    platform: str
    versions: dict[str, str]
    unused: list[str]  # installed, but not imported by the job's main process


class JobRecord(TypedDict):
    outputs: list[str]
    inputs: list[str]  # those in work/
    rule: str
    software: Software


RECORD = FileFormat[JobRecord]()


def software() -> Software:
    """Python, domainvec, what that requires, and those of its extras that this process has imported."""
    versions = {"python": platform.python_version(), "domainvec": metadata.version("domainvec")}
    unused = []
    for line in metadata.requires("domainvec") or []:
        name = re.split(r"[^\w-]", line)[0]
        imported = MODULES.get(name, name.replace("-", "_")) in sys.modules
        if imported or "extra" not in line:
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
                unused += [] if imported else [name]
    return {"platform": f"{platform.system()} {platform.machine()}", "versions": versions, "unused": unused}


def _backdate(output: Path) -> None:
    for path in [output, *output.glob("*")]:  # a folder's time is that of a file in it
        with suppress(OSError):
            os.utime(path, (1, 1))


class JobRecords:
    """A record has a *twin* in `.snakemake/`, which is an empty file that is named for the record and its time."""

    def __init__(self, folder: Path) -> None:
        """`folder` is the study's results/NAME."""
        self.work = folder / "work"
        self.records = self.work / "records"
        self.twins = Path(".snakemake/domainvec/twins", folder.name)

    def _file(self, output: str) -> Path:
        return self.records / f"{short_hash(output)}.json"

    def _twin(self, record: Path) -> Path:
        return self.twins / f"{record.stem}-{record.stat().st_mtime_ns}"

    def write(self, rule: str, inputs: Iterable[str], outputs: list[str]) -> None:
        """Whichever record a kill leaves in place, it has its twin."""
        inputs = [path for path in inputs if Path(path).is_relative_to(self.work)]
        versions = software()
        self.twins.mkdir(parents=True, exist_ok=True)
        for output in outputs:
            file = self._file(output)
            earlier = set(self.twins.glob(f"{file.stem}-*"))
            with staging(file) as new:
                RECORD.write(new, {"outputs": outputs, "inputs": inputs, "rule": rule, "software": versions})
                flush(new)
                self._twin(new).touch()
                new.replace(file)
            for twin in earlier - {self._twin(file)}:
                twin.unlink()

    def read(self) -> dict[str, JobRecord]:
        """By output."""
        records: dict[str, JobRecord] = {}
        for file in self.records.glob("[!.]*.json"):
            with suppress(InputError):
                record = RECORD.read(file)
                records |= {output: record for output in record["outputs"] if self._file(output) == file}
        return records

    def behind(self, outputs: Iterable[str]) -> list[JobRecord]:
        """The records of these outputs, and of all that they were made from."""
        records = self.read()
        found = []
        waiting = list(outputs)
        while waiting:
            if record := records.pop(waiting.pop(), None):
                found.append(record)
                waiting += record["inputs"]
        return found

    def are_known(self) -> bool:
        """Whether `.snakemake/` saw the work being done, and it has not been copied over or put back since."""
        files = list(self.records.glob("[!.]*.json"))
        return bool(files) and all(self._twin(file).exists() for file in files)

    def first_output(self) -> Path:
        """That of the rule `start`. Unless the work is known, that rule must run, and with it every other."""
        made = list(self.work.glob("start/[!.]*")) if self.are_known() else []
        if made:
            return made[0]
        with suppress(OSError):  # there is no work yet
            (self.work / "started").touch()
            _backdate(self.work / "started")  # Snakemake makes no missing file if what follows it looks current
        return self.work / "start" / uuid.uuid4().hex[:8]

    def clear(self) -> None:
        """Delete all the work."""
        shutil.rmtree(self.twins, ignore_errors=True)
        for path in self.work.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()

    def backdate_orphans(self) -> None:
        """Make an output look old if its input is gone.

        When a job fails, Snakemake deletes its output and forgets that its settings had changed. It would then take
        all that was made from the earlier output for current.
        """
        for output, record in self.read().items():
            if not all(map(os.path.exists, record["inputs"])):
                _backdate(Path(output))
