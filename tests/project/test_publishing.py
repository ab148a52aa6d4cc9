"""A study that is published a dim at a time has the scores of one that is published whole."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest

from domainvec.paper.neighbors import SURVEY
from domainvec.paper.scores import Scores
from domainvec.study.provenance import PROVENANCE
from support.project import ROOT
from support.scores import planted
from tools.excerpts import beside_replication
from tools.publish import publish
from tools.published import Published

DIMS = (100, 200, 300)
CELLS = [f"{method}-d{dim}" for method in ("domain", "general") for dim in DIMS]
CELLS += [*(f"interpol-d{dim}-l{weight}" for dim in DIMS for weight in (0.0, 0.5)), "tfidf"]


def finished_run(folder, dims, draw=0, words=5, versions=(), **config):
    folder.mkdir()
    whole = planted(dict.fromkeys(CELLS, 0.6), draw).values
    Scores({cell: runs for cell, runs in whole.items() if cell.dim in (*dims, None)}).write(folder / "scores.csv")
    SURVEY.write(folder / "neighbors.json", {"cell": f"interpol-d{max(dims)}-l0.5"})
    config = {"dims": list(dims), "data_dir": str(folder), "seed": 0} | config
    facts = {"config": config, "versions": dict(versions), "corpora": words, "stages": {"train": sum(dims)}}
    PROVENANCE.write(folder / "provenance.json", facts)
    (folder / "report.html").touch()
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("order", list(itertools.permutations(DIMS)))
def test_pieces_in_any_order_give_the_whole(tmp_path, order):
    whole, reference = finished_run(tmp_path / "whole", DIMS), tmp_path / "reference"
    for dim in order:
        publish(finished_run(tmp_path / str(dim), [dim]), reference)
    for name in ("scores.csv", "neighbors.json"):
        assert contents(reference)[name] == contents(whole)[name]
    facts = PROVENANCE.read(reference / "provenance.json")
    assert facts["config"] == {"dims": [*DIMS], "data_dir": "data", "seed": 0}
    assert facts["pieces"] == [{"dims": [dim], "stages": {"train": dim}} for dim in DIMS]


def test_the_blend_is_not_published_with_the_papers_methods(tmp_path):
    run = finished_run(tmp_path / "run", DIMS)
    without = contents(run)["scores.csv"]
    Scores(Scores.read(run / "scores.csv").values | planted({"blend": 0.6}, 0).values).write(run / "scores.csv")
    assert b"blend" in contents(run)["scores.csv"]
    publish(run, tmp_path / "reference")
    assert contents(tmp_path / "reference")["scores.csv"] == without


def test_pieces_must_agree_on_the_versions_that_both_name(tmp_path):
    reference = tmp_path / "reference"
    publish(finished_run(tmp_path / "a", [100], versions={"numpy": "2", "scrapy": "2"}), reference)
    assert publish(finished_run(tmp_path / "b", [200], versions={"numpy": "2"}), reference) == [100, 200]
    with pytest.raises(SystemExit, match="in: versions"):
        publish(finished_run(tmp_path / "c", [300], versions={"numpy": "2 (read) and 3 (train)"}), reference)


def test_a_new_run_replaces_every_piece_that_it_touches(tmp_path):
    reference = tmp_path / "reference"
    publish(finished_run(tmp_path / "old", [100, 300]), reference)
    new = finished_run(tmp_path / "new", [100], draw=1, seed=1)
    assert publish(new, reference) == [100]
    for name in ("scores.csv", "neighbors.json"):
        assert contents(reference)[name] == contents(new)[name]


@pytest.mark.parametrize(("change", "named"), [({"seed": 1}, "in: seed."), ({"words": 6}, "in: corpora.")])
def test_a_piece_of_another_study_is_refused_and_nothing_is_lost(tmp_path, change, named):
    reference = tmp_path / "reference"
    publish(finished_run(tmp_path / "old", [100]), reference)
    before = contents(reference)
    with pytest.raises(SystemExit, match=named):
        publish(finished_run(tmp_path / "new", [200], **change), reference)
    with pytest.raises(SystemExit, match="no finished study"):
        publish(tmp_path / "missing", reference)
    assert contents(reference) == before


def publish_command(folder, name, **change):
    """Publish the replication's own scores as the study `name`, with these settings in their provenance."""
    shutil.copytree(ROOT / "workflow/studies", folder / "workflow/studies")
    run = shutil.copytree(ROOT / "results/reference/replication", folder / "results" / name)
    facts = PROVENANCE.read(run / "provenance.json")
    PROVENANCE.write(
        run / "provenance.json", facts | {"config": facts["config"] | {"rivals": ["tfidf"]} | change, "stages": {}}
    )
    (run / "report.html").touch()
    command, env = [sys.executable, "-m", "tools.publish", name], os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("name", "change", "named"),
    [
        ("replication", {"lambdas": [0.0, 0.5], "repeats": [1]}, "in: lambdas, repeats."),
        ("replication", {"dims": [50, 100], "rivals": [], "runs": 3}, "in: rivals, runs, dims."),
        ("clinic", {}, "Only a shipped study"),
        ("films", {}, "make publish STUDY=benchmark"),
        ("benchmark", {}, "holds no finished part"),
    ],
)
def test_a_grid_that_the_docs_cannot_show_is_refused_before_anything_is_written(tmp_path, name, change, named):
    done = publish_command(tmp_path, name, **change)
    assert done.returncode == 1
    assert named in done.stderr
    assert not (tmp_path / "results/reference").exists()


def test_some_dims_of_the_shipped_grid_are_accepted(tmp_path):
    assert publish_command(tmp_path, "replication", dims=[100, 300]).stdout.endswith("replication: 100, 300\n")


def test_a_gain_over_the_replication_is_shown_only_at_a_dim_that_it_has(tmp_path):
    for name in ("replication", "fulltext"):
        shutil.copytree(ROOT / "results/reference/fulltext", tmp_path / name)
    path = tmp_path / "replication/scores.csv"
    Scores({cell: runs for cell, runs in Scores.read(path).values.items() if cell.dim != 300}).write(path)
    rows = [row.split("|") for row in beside_replication(Published(tmp_path / "fulltext")).splitlines()]
    gains = {row[1].strip(): row[4].split("±")[0].strip() for row in rows if "DOMAIN" in "".join(row)}
    assert gains == {"100": "+0.000", "300": ""}
