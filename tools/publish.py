"""`make publish STUDY=NAME`: take a finished study into results/reference/, beside the dims that it did not run."""

import shutil
import sys
from pathlib import Path
from typing import Any

from domainvec.analysis.scores import Scores
from domainvec.stored import read_json, write_json

Facts = dict[str, Any]


def _one_piece(facts: Facts) -> Facts:
    """A run's provenance as it is published: without the machine's path, and with its times filed under its dims."""
    piece = {"dims": facts["config"]["dims"], "stages": facts["stages"]}
    rest = {key: value for key, value in facts.items() if key != "stages"}
    return rest | {"config": facts["config"] | {"data_dir": "data"}, "pieces": [piece]}


def _differences(old: Facts, new: Facts) -> list[str]:
    old, new = ({**facts["config"], **facts, "config": None, "dims": None, "pieces": None} for facts in (old, new))
    return [key for key in old | new if old.get(key) != new.get(key)]


def publish(run: Path, reference: Path) -> list[int]:
    """Return the dims that are now published. An earlier piece that shares a dim with the run is replaced whole."""
    if not (run / "report.html").is_file():
        sys.exit(f"{run} holds no finished study.")
    facts, values = _one_piece(read_json(run / "provenance.json")), Scores.read(run / "scores.csv").values
    ran = set(facts["config"]["dims"])
    old = read_json(reference / "provenance.json") if reference.is_dir() else {"pieces": []}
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
    facts["config"]["dims"] = sorted(ran | kept)
    facts["pieces"] = sorted([*pieces, *facts["pieces"]], key=lambda piece: piece["dims"])
    write_json(reference / "provenance.json", facts)
    return facts["config"]["dims"]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name one study: make publish STUDY=replication")
    dims = publish(Path("results", sys.argv[1]), Path("results/reference", sys.argv[1]))
    print(f"The published dims of {sys.argv[1]}: {', '.join(map(str, dims))}")
