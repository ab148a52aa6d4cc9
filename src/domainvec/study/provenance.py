"""`provenance.json`: the commit, settings, versions, input digests and counts behind a study's results."""

import csv
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from domainvec.encode.hub import Origin, origin
from domainvec.encode.token_table import TABLE, TableCard
from domainvec.read.files.locate import SourceCard
from domainvec.read.labels.task import TaskCard, read_card
from domainvec.read.space import SPACE, SpaceCard
from domainvec.read.text.cleaning import OVERLAP, Overlap
from domainvec.read.text.corpus import CORPUS, CorpusCard
from domainvec.read.vocabulary import VOCABULARY, VocabularyCard
from domainvec.search.judgements import JUDGED
from domainvec.stored import FileFormat
from domainvec.study import trace


class Stage(TypedDict):
    jobs: int
    seconds: float
    peak_mb: int


class Provenance(TypedDict):
    commit: str | None  # This and the next two are None where they are unknown.
    cpu: str | None  # that of the jobs, listed as a version is
    command: str | None
    config: dict[str, Any]
    versions: dict[str, str]  # If the jobs differ, a version reads "2.1 (read, train) and 2.2 (classify)"
    platform: str
    corpora: dict[str, CorpusCard]  # This and the next two go by role: general or domain.
    pretrained: dict[str, SpaceCard]
    overlap: dict[str, Overlap] | None
    base_model: NotRequired[TableCard | None]  # Older files lack it.
    teacher: NotRequired[Origin | None]
    judged: NotRequired[dict[str, list[SourceCard]]]  # the sources of the queries and of the judgements
    vocabulary: VocabularyCard | None
    task: TaskCard | None
    left_out: dict[str, str]  # why each of these methods did not run
    demo: bool
    stages: dict[str, Stage]


PROVENANCE = FileFormat[Provenance](2, {1: lambda facts: dict.fromkeys(("commit", "cpu", "command")) | facts})


def _listed(seen: Iterable[tuple[str, str]]) -> str:
    """List the values of (value, rule) pairs. The rules are named only if they disagree."""
    rules: dict[str, list[str]] = {}
    for value, rule in sorted(set(seen)):
        rules.setdefault(value, []).append(rule)
    if len(rules) == 1:
        return next(iter(rules))
    return " and ".join(f"{value} ({', '.join(names)})" for value, names in rules.items())


def versions_of(records: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """Give the jobs' versions. A library counts in the jobs that imported it, if any did."""
    jobs = [(record["rule"], record["software"]) for record in records]
    versions = {}
    for name in dict.fromkeys(["python", *(name for _, software in jobs for name in software["versions"])]):
        had = [(rule, software) for rule, software in jobs if name in software["versions"]]
        used = [(rule, software) for rule, software in had if name not in software["unused"]]
        versions[name] = _listed((software["versions"][name], rule) for rule, software in used or had)
    return versions


def machines_of(records: Sequence[Mapping[str, Any]], fact: Literal["cpu", "platform"]) -> str:
    return _listed((record["software"][fact], record["rule"]) for record in records)


def stage_times(results: Path, records: Sequence[Mapping[str, Any]]) -> dict[str, Stage]:
    """Count the jobs, seconds and peak memory of each stage, from Snakemake's benchmark files."""
    stages: dict[str, Stage] = {}
    for name in (Path(record["name"]) for record in records):
        file = results / "benchmarks" / name.parts[0] / f"{name.name}.tsv"
        for row in csv.DictReader(file.read_text().splitlines() if file.is_file() else [], delimiter="\t"):
            stage = stages.setdefault(name.parts[0], {"jobs": 0, "seconds": 0, "peak_mb": 0})
            stage["jobs"] += 1
            stage["seconds"] += float(row["s"])
            if row["max_rss"][0].isdigit():  # A short job ends before its memory is measured.
                stage["peak_mb"] = max(stage["peak_mb"], round(float(row["max_rss"])))
    return {name: {**stage, "seconds": round(stage["seconds"], 1)} for name, stage in stages.items()}


def provenance(
    files: Mapping[str, Any], settings: Mapping[str, Any], results: Path, records: Sequence[Mapping[str, Any]]
) -> Provenance:
    """`files` lists the folders of the `corpora` and of the `pretrained` vectors, and has the other cards by name."""
    return {
        # A job whose code had changed would have run again, so this commit holds for all of them.
        "commit": trace.commit(),
        "cpu": machines_of(records, "cpu"),
        "command": os.environ.get(trace.COMMAND),
        "config": settings["study"],
        "versions": versions_of(records),
        "platform": machines_of(records, "platform"),
        "corpora": {folder.name: CORPUS.read(folder / "card.json") for folder in map(Path, files["corpora"])},
        "pretrained": {folder.name: SPACE.read(folder / "card.json") for folder in map(Path, files["pretrained"])},
        "vocabulary": VOCABULARY.read(files["vocabulary"]) if files.get("vocabulary") else None,
        "task": read_card(files["task"]) if files.get("task") else None,
        "overlap": OVERLAP.read(files["overlap"]) if files.get("overlap") else None,
        "base_model": TABLE.read(Path(files["model"], "card.json")) if files.get("model") else None,
        "teacher": origin(Path(files["teacher"])) if files.get("teacher") else None,
        "judged": JUDGED.read(files["judged"])["sources"] if files.get("judged") else {},
        "left_out": settings["left_out"],
        "demo": settings["demo"],
        "stages": stage_times(results, records),
    }
