"""`provenance.json`: the settings, versions, input digests and counts behind a study's results."""

import csv
import platform
import re
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from domainvec.stored import read_json


def versions() -> dict[str, str]:
    needs = [re.split(r"[^\w-]", line)[0] for line in metadata.requires("domainvec") or [] if "extra" not in line]
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in ("domainvec", *needs)}}


def stage_times(benchmarks: Mapping[str, Sequence[str]]) -> dict[str, dict[str, float]]:
    """The jobs, summed seconds and peak memory of each stage, from Snakemake's benchmark files."""
    stages = {}
    for stage, paths in benchmarks.items():
        files = [Path(path) for path in paths if Path(path).is_file()]
        rows = [row for file in files for row in csv.DictReader(file.read_text().splitlines(), delimiter="\t")]
        if rows:
            memory = [float(row["max_rss"]) for row in rows if row["max_rss"][0].isdigit()]
            seconds = round(sum(float(row["s"]) for row in rows), 1)
            stages[stage] = {"jobs": len(rows), "seconds": seconds, "peak_mb": round(max(memory, default=0))}
    return stages


def provenance(files: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """`files` has each role's stored corpus or imported vectors, and the other cards, by name."""
    cards = {role: read_json(Path(files[role], "card.json")) for role in ("general", "domain")}
    return {
        "config": settings["study"],
        "versions": versions(),
        "platform": f"{platform.system()} {platform.machine()}",
        "corpora": {role: card for role, card in cards.items() if "kept" in card},
        "pretrained": {role: card for role, card in cards.items() if "kept" not in card},
        **{name: read_json(files[name]) if files.get(name) else None for name in ("vocabulary", "task", "overlap")},
        "left_out": settings["left_out"],
        "demo": settings["demo"],
        "stages": stage_times(settings["benchmarks"]),
    }
