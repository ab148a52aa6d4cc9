"""`make publish STUDY=NAME`: take a finished study into results/reference/, beside the dims that it did not run."""

import shutil
import sys
from pathlib import Path
from typing import Any

import yaml

from benchmarks import lambda_one
from benchmarks.domains.studies import DOMAINS, finished
from benchmarks.pieces import join_pieces
from domainvec.paper.scores import Scores
from domainvec.settings import load_study
from domainvec.study import rivals  # noqa: F401 (the scores have their cells)
from domainvec.study.provenance import PROVENANCE

Facts = dict[str, Any]

# The docs' tables have a place for each cell and run of a shipped study, and for no others.
GRID = ("lambdas", "repeats", "rivals", "runs", "split", "compare_with_paper")


def _one_piece(facts: Facts) -> Facts:
    """A run's provenance as it is published: without the machine's path, and with its times filed under its dims."""
    piece = {"dims": facts["config"]["dims"], "stages": facts["stages"]}
    rest = {key: value for key, value in facts.items() if key != "stages"}
    return rest | {"config": facts["config"] | {"data_dir": "data"}, "pieces": [piece]}


def _differences(old: Facts, new: Facts) -> list[str]:
    """A library that only one side names is no difference: which ones are listed depends on the jobs."""
    both = old["versions"].keys() & new["versions"].keys()
    old, new = (facts | {"versions": {name: facts["versions"][name] for name in both}} for facts in (old, new))
    old, new = ({**facts["config"], **facts, "config": None, "dims": None, "pieces": None} for facts in (old, new))
    return [key for key in old | new if old.get(key) != new.get(key)]


def _finished(run: Path) -> Facts:
    if not (run / "report.html").is_file():
        sys.exit(f"{run} holds no finished study.")
    return PROVENANCE.read(run / "provenance.json")


def require_shipped_grid(run: Path, study_file: Path) -> None:
    if not study_file.is_file():
        sys.exit(f"Only a shipped study can be published, and there is no {study_file}.")
    ran = _finished(run)["config"]
    ran = ran | {"split": ran["split"] or "random"}  # no shipped task has a column that an unset split would follow
    shipped = load_study(yaml.safe_load(study_file.read_text(encoding="utf-8"))).model_dump(mode="json")
    differences = [key for key in GRID if ran[key] != shipped[key]]
    if not set(ran["dims"]) <= set(shipped["dims"]):
        differences.append("dims")
    if differences:
        sys.exit(
            f"The run differs from {study_file} in: {', '.join(differences)}. "
            "The docs' tables need its whole grid, at one or more of its dims."
        )


def publish(run: Path, reference: Path) -> list[int]:
    """Return the dims that are now published. An earlier piece that shares a dim with the run is replaced whole."""
    facts, values = _one_piece(_finished(run)), Scores.read(run / "scores.csv").values
    values = {cell: runs for cell, runs in values.items() if not cell.spec.blends}  # no published table has the blend
    ran = set(facts["config"]["dims"])
    old = PROVENANCE.read(reference / "provenance.json") if reference.is_dir() else {"pieces": []}
    pieces = [piece for piece in old["pieces"] if ran.isdisjoint(piece["dims"])]
    kept = {dim for piece in pieces for dim in piece["dims"]}
    if kept:
        if differences := _differences(old, facts):
            sys.exit(
                f"The run differs from the published dims in: {', '.join(differences)}. "
                f"Run those dims too, or delete {reference}."
            )
        published = Scores.read(reference / "scores.csv").values
        values = {**{cell: runs for cell, runs in published.items() if cell.dim in kept}, **values}

    reference.mkdir(parents=True, exist_ok=True)
    Scores.ordered(values).write(reference / "scores.csv")
    if max(ran) > max(kept, default=0):  # Table 3 is of the largest dim
        shutil.copy(run / "neighbors.json", reference)
    if lambda_one.GENERAL.dim in ran and (run / lambda_one.FILE).is_file():
        shutil.copy(run / lambda_one.FILE, reference)
    facts["config"]["dims"] = sorted(ran | kept)
    facts["pieces"] = sorted([*pieces, *facts["pieces"]], key=lambda piece: piece["dims"])
    PROVENANCE.write(reference / "provenance.json", facts)
    return facts["config"]["dims"]


def publish_benchmark(run: Path, reference: Path) -> list[str]:
    """Return the parts that were finished. The others stay as they are published."""
    domains, tables = finished(run), sorted({piece.parent for piece in run.glob("pieces/*/*.csv")})
    if not domains and not tables:
        sys.exit(f"{run} holds no finished part. Run: make benchmark")
    for domain in domains:
        shutil.copytree(run / domain, reference / domain, dirs_exist_ok=True)
    for folder in tables:
        join_pieces(sorted(folder.glob("*.csv")), reference / f"{folder.name}.csv")
    return [*domains, *(folder.name for folder in tables)]


def main(name: str) -> None:
    run, reference = Path("results", name), Path("results/reference", name)
    if name in DOMAINS:
        sys.exit(f"{name} is a part of the benchmark: make publish STUDY=benchmark")
    if name == "benchmark":
        print(f"Published: {', '.join(publish_benchmark(run, reference))}")
    else:
        require_shipped_grid(run, Path("workflow/studies", f"{name}.yaml"))
        print(f"The published dims of {name}: {', '.join(map(str, publish(run, reference)))}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name one study: make publish STUDY=replication")
    main(sys.argv[1])
