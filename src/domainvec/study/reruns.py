"""Which jobs are due again, and what becomes of the results that they replace.

Snakemake reruns a job that has a newer input. So each rule has one more input, a *marker* that is rewritten at every
launch. The marker counts if the job's record differs from today's settings, code or files, and is `ancient` otherwise.
"""

import logging
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from domainvec.read.files.locate import short_hash
from domainvec.stored import sha256
from domainvec.study.digests import data_digest, settings_digest
from domainvec.study.job_records import JobRecord, JobRecords, by_output, software, timed_file
from domainvec.study.replacing import STAMP, guard, is_kept, keep, model_digests, model_of

log = logging.getLogger(__name__)

STATE = Path(".snakemake/domainvec")


class Job(NamedTuple):
    """A rule with its wildcards filled in."""

    rule: str
    wildcards: dict[str, str]
    params: dict[str, Any]
    input: list[str]
    output: list[str]
    log: str

    @property
    def folder(self) -> Path:
        """The study's results/NAME."""
        return Path(*Path(self.log).parts[:2])

    @property
    def name(self) -> str:
        return str(Path(self.log).relative_to(self.folder / "logs").with_suffix(""))

    @property
    def made_inputs(self) -> list[str]:
        """The inputs that other jobs of the study make. The user's files count by the param `reads`."""
        inside = {path for path in self.input if Path(path).is_relative_to(self.folder)}
        return sorted(inside.difference(self.params.get("reads", ())))

    @property
    def results(self) -> list[Path]:
        """The outputs that people see, apart from the models."""
        return [path for path in map(Path, self.output) if not path.is_relative_to(self.folder / "work")]

    @property
    def models(self) -> list[Path]:
        return [model_of(path) for path in self.output if path.endswith(STAMP)]

    def record(self, earlier: JobRecord | None) -> JobRecord:
        """Make the job's record from today's settings. Results and permissions are copied from `earlier`."""
        return {
            "name": self.name,
            "rule": self.rule,
            "wildcards": self.wildcards,
            "settings": settings_digest(self.params, self.made_inputs),
            "reads": {path: data_digest([path]) for path in self.params.get("reads", ())},
            "inputs": self.made_inputs,
            "outputs": self.output,
            "results": earlier["results"] if earlier else {},
            "permissions": earlier["permissions"] if earlier else {},
            "finished": time.time_ns(),
            "software": earlier["software"] if earlier else software(),
        }


def _paths(files: Any, wildcards: Mapping[str, str]) -> Iterator[str]:
    """A rule's files for these wildcards, from patterns, functions, and lists or dicts of either."""
    for file in files:
        if not callable(file):
            yield str(file).format(**wildcards)
            continue
        found = file(SimpleNamespace(**wildcards))
        if isinstance(found, Mapping):
            found = list(found.values())
        for each in found if isinstance(found, list) else [found]:
            yield from map(str, each if isinstance(each, list) else [each])


def as_input(path: str | Path) -> str:
    """A path for a rule's input. Snakemake stops at a file from the future, but not at a link to it."""
    if not (Path(path).exists() and Path(path).stat().st_mtime > time.time()):
        return str(path)
    target = Path(path).absolute()
    link = STATE / "links" / short_hash(str(target)) / target.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(target)
    return str(link)


def _is_edited(path: Path, record: JobRecord) -> bool:
    return path.is_file() and record["results"].get(str(path)) != sha256(path)


class Reruns:
    def __init__(self, folder: Path, rules: Any, to_fetch: Collection[str]) -> None:
        """`rules` is Snakemake's. A file in `to_fetch` is missing but can be had again, so it has not changed."""
        self.folder = folder
        self.rules = rules
        self.to_fetch = set(map(str, to_fetch))
        self.marker = str(STATE / folder.name / "settings-code-or-files-changed")
        self.store = JobRecords(folder)
        self.records = self.store.read()
        self.read_by_jobs = {path for record in self.records.values() for path in record["inputs"]}
        self.planned: dict[str, Job] = {}  # every job that the targets need, by its name

    def launch(self, texts: Iterable[str]) -> None:
        """`texts` are the study's sources of text. They may have become private since their jobs ran."""
        self.store.restore_times()
        if self.records:
            guard(self.folder, texts)
        marker = Path(self.marker)
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_text(str(time.time_ns()))  # Snakemake overlooks a newer input with the same content

    def plan(self, rule: str, wildcards: Mapping[str, str]) -> Job:
        """Note a job that the targets need."""
        job = self._job(rule, wildcards)
        self.planned[job.name] = job
        return job

    def _job(self, rule: str, wildcards: Mapping[str, str]) -> Job:
        declared = getattr(self.rules, rule)
        given = SimpleNamespace(**wildcards)
        params = {name: value(given) if callable(value) else value for name, value in declared.params.items()}
        _marker, *inputs = declared.input
        [log_file] = _paths(declared.log, wildcards)
        outputs = list(_paths(declared.output, wildcards))
        return Job(rule, dict(wildcards), params, list(_paths(inputs, wildcards)), outputs, log_file)

    def is_due(self, job: Job) -> bool:
        record = self.records.get(job.name)
        if not record or record["settings"] != settings_digest(job.params, job.made_inputs):
            return True
        reads = set(job.params.get("reads", ())) - self.to_fetch
        if any(record["reads"].get(path) != data_digest([path]) for path in reads):
            return True
        if job.models and not all(map(os.path.exists, record["results"])):
            return True
        # An edited result must not pass its edits on to other results. Of the models, only the encoder is built upon.
        built_upon = [path for path in record["results"] if Path(path).is_relative_to(self.folder / "encoder")]
        built_upon += self.read_by_jobs.intersection(record["results"])
        return any(_is_edited(Path(path), record) for path in built_upon)

    def keep_edits(self, jobs: Collection[Job]) -> None:
        """Before Snakemake can delete these jobs' results, copy the edited ones, and note the permissions of all."""
        edited = []
        for job in jobs:
            record = self.store.get(job.name)
            present = [path for path in job.results if path.is_file()]
            if not record:
                edited += present
            else:
                edited += [path for path in present if _is_edited(path, record)]
                permissions = {str(path): [path.stat().st_mode, path.stat().st_gid] for path in present}
                if not permissions.items() <= record["permissions"].items():
                    self.store.write({**record, "permissions": record["permissions"] | permissions})
        if edited := [path for path in edited if not is_kept(self.folder, path)]:
            log.warning(f"Kept a copy of {_tops(self.folder, edited)} in {keep(self.folder, edited)}.")

    def adopt(self, since: float) -> None:
        """After `--touch`, record the touched outputs as up to date."""
        for job in self.planned.values():
            files = [timed_file(Path(output)) for output in job.output]
            if all(file.exists() and file.stat().st_mtime >= since for file in files):
                record = job.record(self.records.get(job.name))
                record["finished"] = max(file.stat().st_mtime_ns for file in files)
                record["results"] |= {str(path): sha256(path) for path in job.results}
                for model in job.models:
                    record["results"] = record["results"] or model_digests(model, model)
                self.store.write(record)

    def retire(self) -> None:
        """Move to outdated/ each result that the study no longer makes, unless it still fits the study."""
        self.records = self.store.read()
        makers = by_output(self.records)

        def fits(record: JobRecord) -> bool:
            if record["name"] in self.planned:
                return True
            try:
                if not self.rules.has(record["rule"]) or self.is_due(self._job(record["rule"], record["wildcards"])):
                    return False
            except SystemExit:  # the study refuses that cell or table
                return False
            earlier = [makers.get(path) for path in record["inputs"]]
            return all(maker and maker["finished"] < record["finished"] and fits(maker) for maker in earlier)

        current = {path for job in self.planned.values() for path in job.output}
        stale = []
        for path, record in makers.items():
            if path in record["results"] and path not in current and Path(path).is_file() and not fits(record):
                stale.append(Path(path))
        if stale:
            kept = keep(self.folder, stale, Path.rename)
            log.warning(f"Moved what no longer fits the study to {kept}, from: {_tops(self.folder, stale)}.")
        for folder in {path.parent for path in stale}:
            with suppress(OSError):  # the folder is not empty
                folder.rmdir()


def _tops(folder: Path, paths: Collection[Path]) -> str:
    return ", ".join(sorted({path.relative_to(folder).parts[0] for path in paths}))
