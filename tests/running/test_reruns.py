"""A change reruns what depends on it, and nothing else."""

import os
import re
import shutil
import textwrap
from contextlib import contextmanager

import pytest

from support.project import ROOT, planned

PAPER = dict.fromkeys(("grid", "table1", "table2", "claims", "figure1"), 1)
SUMMARIES = PAPER | dict.fromkeys(("blend", "scores", "best", "overview", "provenance", "report"), 1)
NEIGHBORS = {"neighbors": 1, "table3": 1}
NEW_VECTORS = NEIGHBORS | SUMMARIES | {"encoder": 1}


@contextmanager
def edited(path, old, new):
    before, times = path.read_bytes(), path.stat()
    assert old.encode() in before
    path.write_bytes(before.replace(old.encode(), new.encode(), 1))
    try:
        yield
    finally:
        path.write_bytes(before)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_a_second_run_has_nothing_to_do_on_any_number_of_cores(finished):
    assert "Nothing to be done" in finished.run("--cores", 1)


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        ({"lambdas": [0, 0.5, 0.7]}, {"classify": 1} | SUMMARIES),
        ({"repeats": [0, 2, 3]}, {"train": 1, "classify": 1} | SUMMARIES),
        ({"dims": [6, 8]}, {"check": 1, "train": 3, "align": 1, "classify": 5, "encoder": 1} | SUMMARIES),
        ({"dims": [8, 10]}, {"check": 1, "train": 3, "align": 1, "classify": 5} | NEIGHBORS | SUMMARIES),
        ({"classifier": {"epochs": 3}}, {"classify": 5} | SUMMARIES),
        ({"alignment": {"method": "sgd"}}, {"align": 1, "classify": 1} | NEW_VECTORS),
        ({"word2vec": {"epochs": 2}}, {"train": 3, "align": 1, "classify": 5} | NEW_VECTORS),
        ({"word2vec": {"min_count": 2}}, {"check": 1, "train": 3, "align": 1, "classify": 5} | NEW_VECTORS),
        ({"neighbors": ["the"]}, NEIGHBORS | {"provenance": 1, "report": 1}),
    ],
    ids=str,
)
def test_a_changed_setting_reruns_its_jobs(finished, change, jobs):
    assert finished.would_run(**change) == jobs


def test_a_changed_label_retrains_no_word2vec(finished):
    with edited(finished.folder / "labelled.csv", ",no", ",yes"):
        assert finished.would_run() == {"folds": 1, "overlap": 1, "classify": 6} | SUMMARIES
        assert finished.would_run(word2vec={"epochs": 2})["train"] == 3  # one change hides no other


def test_changed_domain_text_leaves_general_alone(finished):
    with edited(finished.folder / "domain.txt", "bug", "the"):
        jobs = finished.would_run()
    assert [jobs[rule] for rule in ("read", "corpus", "train", "classify")] == [1, 1, 2, 4]


@pytest.fixture
def checkout(tmp_path):
    for name in ("src", "workflow", "scripts", "envs", "profiles"):
        shutil.copytree(ROOT / name, tmp_path / name, copy_function=shutil.copy)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("file", "old", "new", "jobs"),
    [
        ("src/domainvec/paper/word2vec.py", "# BLAS threads", "# The threads of BLAS", {}),
        ("src/domainvec/kernels/skipgram.py", "NEGATIVES = 5", "NEGATIVES = 4", {}),  # the study uses gensim
        ("src/domainvec/paper/equations.py", "0.98", "0.9", {"align": 1, "classify": 2} | NEW_VECTORS),
        ("src/domainvec/study/page.html", "All methods", "Findings", {"report": 1}),
        ("scripts/figure1.py", "out.png, out.pdf", "out.pdf, out.png", {"figure1": 1}),
    ],
    ids=["comment", "unused engine", "alignment", "page", "script"],
)
def test_changed_code_reruns_the_jobs_that_reach_it(finished, checkout, file, old, new, jobs):
    with edited(checkout / file, old, new):
        assert finished.would_run(env=os.environ | {"PYTHONPATH": str(checkout / "src")}) == jobs


def test_an_edit_to_any_code_of_the_product_reruns_no_job_of_the_paper(finished, checkout):
    """TF-IDF joins the paper's grid from outside, so its own three files are left alone."""
    for package in ("serve", "encode", "classify", "search"):
        for file in (checkout / "src/domainvec" / package).rglob("*.py"):
            if file.stem not in ("tfidf", "terms", "logistic"):
                file.write_text(f"{file.read_text()}\nEDITED = True\n")
    env = os.environ | {"PYTHONPATH": str(checkout / "src")}
    assert finished.would_run("tables", "figures", env=env) == {}
    assert finished.would_run(env=env)["blend"] == 1


@pytest.mark.long
def test_a_method_added_as_the_docs_say_runs_its_own_cells_and_the_summaries(finished, checkout, tmp_path_factory):
    recipe = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Adding a method")[2]
    module, lines = (textwrap.dedent(block) for block in re.findall(r"```\w+\n(.*?) *```", recipe, re.S))
    (checkout / "src/domainvec/study/product.py").write_text(module)
    env = os.environ | {"PYTHONPATH": str(checkout / "src")}
    project = finished.copy(tmp_path_factory.mktemp("added"), rivals=["tfidf", "product"])
    with edited(checkout / "src/domainvec/study/rivals.py", "__all__", f"{lines}\n__all__"):
        assert finished.would_run(env=env) == {}
        assert planned(project.run(env=env)) == {"classify": 1} | SUMMARIES
    assert "product>domain,8,f1" in project.read("tables/claims.csv")
    assert "Rival: PRODUCT" in project.read("tables/table1.md")
    assert set(finished.read("scores.csv").splitlines()[:-2]) < set(project.read("scores.csv").splitlines())


@pytest.mark.long
def test_two_studies_share_a_folder(finished):
    other = finished.write("other.yaml", name="other", seed=1)
    assert planned(finished.command("run", "results/other/task.csv", other)) == {"folds": 1}
    assert (finished.folder / "results/other/task.csv").read_text() != finished.read("task.csv")
    assert finished.would_run() == {}
