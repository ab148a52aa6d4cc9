"""The study of docs/search.md, run by its own three lines, and then with queries to judge it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from domainvec.stored import sha256
from support import models
from support.files import write
from support.project import planned
from support.searching import FILLER, example, papers

QUERIES = {
    "queries.tsv": f"1\theat flow in slabs\n2\t{FILLER[5]}\n",
    "qrels": "1 0 papers/slabs.pdf 1\n2 0 papers/4.pdf 1\n2 0 <b>gone 1\n",
}


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    write(folder, papers() | QUERIES)
    models.write_static_encoder(folder / "sentence-transformers/all-MiniLM-L6-v2")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(lines):
        done = subprocess.run(["bash", "-ec", lines], cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    run.folder, run.results, run.first = folder, folder / "results/papers", run(example("sh", "domainvec search"))
    return run


@pytest.fixture(scope="module")
def judged(shell):
    """What the run with queries printed."""
    return shell("domainvec run study.yaml --config queries=queries.tsv judgements=qrels")


def test_the_three_lines_give_the_page_as_the_first_hit(shell):
    first = shell.first.partition("id,score,place,passage\n")[2].splitlines()[0]
    assert first.startswith("papers/slabs.pdf,") and first.endswith(', page 3",On the flow of heat in a slab.')


def test_adding_queries_trains_and_indexes_nothing_again(judged):
    jobs = planned(judged)
    assert jobs["search"] == 1 and not jobs.keys() & {"read", "teacher", "distil", "encoder", "build_index"}


def test_every_method_is_scored_and_a_missing_document_counts(shell, judged):
    scores = pd.read_csv(shell.results / "search.csv", index_col="method")
    assert list(scores.columns) == ["dim", "ndcg10", "recall100"]
    assert list(scores.index) == ["hybrid", "bm25", "crops", "domain", "base", "adapted", "distilled"]
    assert scores.loc["hybrid", ["ndcg10", "recall100"]].tolist() == pytest.approx([(1 + 1 / 1.63093) / 2, 0.75])


def test_the_answer_and_the_page_tell_of_search(shell, judged):
    answer, page = json.loads((shell.results / "answer.json").read_bytes()), (shell.results / "report.html").read_text()
    assert answer["headline"].startswith("Search with the folder index") and answer["headline"] in judged
    assert "<h2>Search</h2>" in page and "&lt;b&gt;gone" in page and "<b>gone" not in page
    assert sha256(shell.folder / "qrels") in page
