"""What a study file says reaches the jobs as it was written, or stops the run."""

import json
import subprocess
import sys

import pytest

from support import world
from support.project import ROOT, Project


@pytest.mark.long
def test_braces_in_a_value_are_text(tmp_path):
    task = {"path": "{v1}.csv", "text": "{text}"}
    domain = {"path": "{new}.txt", "url": "http://127.0.0.1/{id}.txt"}  # planned, but never fetched
    project = Project(
        tmp_path, task=task, domain=domain, positive="{yes}", neighbors=["{a}"], crawl={"contact": "{me}"}
    )
    world.write_csv(
        tmp_path / "{v1}.csv", [(text, f"{{{label}}}") for text, label in world.labelled()], ("{text}", "label")
    )
    assert project.would_run()["download_1"] == 1
    project.run("results/tiny/task.csv")
    assert json.loads(project.read("work/task.json"))["positive"] == "{yes}"
    assert project.read("work/unlabelled.jsonl") == ""


def test_snakemake_itself_stops_at_a_repeated_key(tmp_path):
    (tmp_path / "study.yaml").write_text("name: a\ndomain: x.txt\ndomain: y.txt\n")
    command = [sys.executable, "-m", "snakemake", "-n", "-s", ROOT / "Snakefile", "--configfile", "study.yaml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and 'line 3 repeats the key "domain" of line 2' in done.stderr
    assert "Traceback" not in done.stderr


def test_a_split_column_makes_the_plan_that_of_one_run(tmp_path):
    project = Project(tmp_path, runs=None, word2vec={"seeds": 3})
    rows = [(*row, "test" if n % 5 == 0 else "train") for n, row in enumerate(world.labelled())]
    world.write_csv(tmp_path / "labelled.csv", rows, ("text", "label", "split"))
    assert 3 * project.would_run()["train"] == project.would_run(split="random")["train"]
