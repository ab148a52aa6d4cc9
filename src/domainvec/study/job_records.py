"""Each job leaves a record of what it read, what it wrote and the software that it ran on.

The records lie in `work/jobs/`, so they travel with the results. Snakemake's own notes in `.snakemake/` do not.
"""

import os
import platform
import re
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.saving import flush, staging
from domainvec.stored import FileFormat
from domainvec.study import trace

# The other libraries are imported by their own name.
MODULES = {"scikit-learn": "sklearn", "firecrawl-anydoc": "anydoc", "pystemmer": "Stemmer"}
SECOND_NS = 10**9
CLOCK_SLACK_NS = 60 * SECOND_NS  # a cluster's nodes may be this far ahead
UNKNOWN_CPU = "unknown"


class Software(TypedDict):
    platform: str
    cpu: str
    versions: dict[str, str]
    unused: list[str]  # installed, but not imported by the job's main process


class JobRecord(TypedDict):
    name: str  # the path of the job's log in logs/, such as train/domain-d100
    rule: str
    wildcards: dict[str, str]
    settings: str | None  # the digest of its params and inputs; None until the job has succeeded
    reads: dict[str, str]  # the digest of each of the user's files or folders
    inputs: list[str]  # those that other jobs of the study made
    outputs: list[str]
    results: dict[str, str]  # the SHA-256 of each file that it wrote outside work/
    permissions: dict[str, list[int]]  # the mode and group that those had when the last run began
    finished: int  # in nanoseconds
    software: Software


RECORD = FileFormat[JobRecord](2, {1: lambda record: record | {"software": record["software"] | {"cpu": UNKNOWN_CPU}}})


def software() -> Software:
    """Give the machine, and the versions of Python, domainvec, its requirements and the extras that are imported."""
    versions = {"python": platform.python_version(), "domainvec": metadata.version("domainvec")}
    unused = []
    for line in metadata.requires("domainvec") or []:
        name = re.split(r"[^\w-]", line)[0]
        imported = MODULES.get(name, name.replace("-", "_")) in sys.modules
        if imported or "extra" not in line:
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
                unused += [] if imported else [name]
    system = f"{platform.system()} {platform.machine()}"
    return {"platform": system, "cpu": trace.cpu(), "versions": versions, "unused": unused}


def by_output(records: Mapping[str, JobRecord]) -> dict[str, JobRecord]:
    return {output: record for record in records.values() for output in record["outputs"]}


class JobRecords:
    def __init__(self, folder: Path) -> None:
        """`folder` is the study's results/NAME."""
        self.folder = folder / "work/jobs"

    def _file(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def write(self, record: JobRecord) -> None:
        """The file gets the time that the record holds, so that `restore_times` can tell a copy."""
        file = self._file(record["name"])
        with staging(file) as new:
            RECORD.write(new, record)
            flush(new)
            os.utime(new, ns=(record["finished"], record["finished"]))
            new.replace(file)

    def get(self, name: str) -> JobRecord | None:
        try:
            return RECORD.read(self._file(name))
        except (FileNotFoundError, InputError):
            return None

    def read(self) -> dict[str, JobRecord]:
        """All records by their name, the earliest first."""
        files = [*self.folder.glob("[!.]*.json"), *self.folder.glob("[!.]*/[!.]*.json")]
        found = (self.get(str(file.relative_to(self.folder).with_suffix(""))) for file in files)
        records = sorted(filter(None, found), key=lambda record: record["finished"])
        return {record["name"]: record for record in records}

    def behind(self, outputs: Iterable[str]) -> list[JobRecord]:
        """The records of these outputs and of all that they were made from, the earliest first."""
        records = self.read()
        makers = by_output(records)
        found = set()
        waiting = list(outputs)
        while waiting:
            if record := makers.pop(waiting.pop(), None):
                found.add(record["name"])
                waiting += record["inputs"]
        return [record for name, record in records.items() if name in found]

    def restore_times(self) -> None:
        """Give copied outputs the times of their jobs again, since Snakemake tells by those what is out of date."""
        records = self.read().values()
        ahead = max((record["finished"] for record in records), default=0) - time.time_ns()
        shift = ahead if ahead > CLOCK_SLACK_NS else 0  # the jobs ran on a machine whose clock was wrong
        for record in records:
            record["finished"] -= shift
            finished = record["finished"]
            kept_times = finished, finished - finished % SECOND_NS  # tar and some file systems keep whole seconds
            if record["settings"] and self._file(record["name"]).stat().st_mtime_ns not in kept_times:
                with suppress(PermissionError):  # only a file's owner may set its time
                    _set_times(record["outputs"], finished)
                    self.write(record)


def _set_times(outputs: Iterable[str], nanoseconds: int) -> None:
    for output in map(Path, outputs):
        if (path := timed_file(output)).exists():
            os.utime(path, ns=(nanoseconds, nanoseconds))


def timed_file(output: Path) -> Path:
    """The file whose time Snakemake takes for that of an output."""
    return output / ".snakemake_timestamp" if output.is_dir() else output
