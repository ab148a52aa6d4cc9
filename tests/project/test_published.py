"""Every published score can be traced, and the pages say no more than the scores do."""

import re
import subprocess
from functools import cache

import pandas as pd
import pytest

from benchmarks import plan
from domainvec.paper import tables
from domainvec.study.provenance import PROVENANCE
from support.project import ROOT
from support.repository import commit_all, git
from tools import quality, speed
from tools.checks import checks
from tools.join import join
from tools.published import Published
from tools.rows import Rows

REFERENCE = ROOT / plan.REFERENCE


@cache
def is_held(commit, root):
    """A shallow clone, or a folder with no history, cannot tell."""
    if not (root / ".git").exists() or git(root, "rev-parse", "--is-shallow-repository") == "true":
        return True
    command = ["git", "merge-base", "--is-ancestor", commit, "HEAD"]
    return subprocess.run(command, cwd=root, capture_output=True).returncode == 0


def is_traced(origin, root=ROOT):
    is_clean = re.fullmatch("[0-9a-f]{40}", origin["commit"] or "")
    return bool(is_clean and origin["cpu"] and origin["command"]) and is_held(origin["commit"], root)


def test_only_a_clean_commit_of_this_history_counts_as_traced(tmp_path):
    def traced(commit, root=tmp_path):
        return is_traced({"commit": commit, "cpu": "a processor", "command": "make"}, root)

    commits = []
    for name in ("first", "second", "dropped"):
        (tmp_path / name).touch()
        commits.append(commit_all(tmp_path))
    first, second, dropped = commits
    git(tmp_path, "reset", "--quiet", "--hard", second)
    assert [traced(commit) for commit in (first, f"{first}-dirty", dropped, "0" * 40, None)] == [True] + [False] * 4
    git(tmp_path, "clone", "--quiet", "--depth=1", tmp_path.as_uri(), "shallow")
    assert [traced(commit, tmp_path / "shallow") for commit in (first, f"{first}-dirty")] == [True, False]


def test_every_published_row_is_traced():
    files = [REFERENCE / "benchmark/rows.csv", *REFERENCE.glob("benchmark/rows/*.csv")]
    lines = pd.concat(pd.read_csv(file, dtype=str, keep_default_na=False) for file in files)
    assert [line["command"] for line in lines.to_dict("records") if not is_traced(line)] == []


def test_every_published_study_is_traced():
    studies = sorted(file.parent for file in REFERENCE.rglob("scores.csv"))
    untraced = [study.name for study in studies if not is_traced(PROVENANCE.read(study / "provenance.json"))]
    assert studies and not untraced


def verdicts(study, claim, measure="f1"):
    """A sign for each dim: + supported, - contradicted, ? undecided."""
    signs = {"supported": "+", "contradicted": "-", "undecided": "?"}
    return "".join(signs[one.interval.verdict] for one in study.claims if (one.name, one.measure) == (claim, measure))


def test_the_replications_page_words_the_verdicts_that_the_scores_give():
    """If new scores fail this, rewrite the sentences of docs/replication.md that they contradict."""
    small = Published(REFERENCE / "replication")
    level = ("domain>general", "concat>general", "concat>domain", "interpol>general", "interpol>domain")
    said = {
        **{(small, claim, "f1"): "???" for claim in (*level, "interpol>concat", "interpol>fusion")},
        (small, "fusion>general", "f1"): "?++",
        (small, "fusion>domain", "f1"): "+??",
        (small, "lambda_1>general", "f1"): "---",
        (small, "low_lambda>high_lambda", "f1"): "+++",
        (small, "d100>d300", "f1"): "?",
        **{(small, claim, "tuned_f1"): "++?" for claim in ("fusion>general", "fusion>domain", "tfidf>domain")},
        (small, "concat>general", "tuned_f1"): "??+",
        **{(small, claim, "tuned_f1"): "???" for claim in ("concat>domain", "interpol>general", "interpol>domain")},
        (small, "interpol>fusion", "tuned_f1"): "---",
    }
    assert {key: verdicts(*key) for key in said} == said
    for dim in small.scores.dims:
        papers = [line for line in tables.lines(small.scores, dim) if not line.cell.spec.rival]
        assert max(papers, key=lambda line: line.mean("test_f1")).cell.method == "fusion"
    clear = re.findall(r"^\| (\w+) +\| (.+?) +\| (?:\S+ ± \S+ +\| )?\*\*([+-])", checks(small), re.M)
    assert [" ".join(found) for found in clear] == [
        "cbow INTERPOL over FUSION -",
        "cbow DOMAIN over skip-gram's -",
        "cbow GENERAL over skip-gram's -",
        "cbow INTERPOL over skip-gram's -",
        "procrustes INTERPOL over FUSION -",
        "passes FUSION over this DOMAIN +",
    ]


@pytest.mark.parametrize("measure", ["f1", "tuned_f1"])
def test_the_docs_word_the_verdicts_that_the_scores_with_all_the_text_give(measure):
    """If new scores fail this, rewrite what README.md and docs/replication.md say of that study."""
    full = Published(REFERENCE / "fulltext")
    said = {
        **{f"{method}>general": "+" for method in ("domain", "concat", "fusion", "interpol")},
        **{f"{method}>domain": "?" for method in ("concat", "fusion", "interpol", "tfidf")},
        "interpol>reverse": "+",
        "low_lambda>high_lambda": "+",
    }
    assert {claim: verdicts(full, claim, measure) for claim in said} == said
    best = max(tables.lines(full.scores, 100), key=lambda line: line.mean(f"test_{measure}"))
    assert best.cell.method == "fusion"


@pytest.mark.parametrize("domain", ["security", "biomed", "finance", "tweets", "films", "software"])
def test_the_benchmarks_page_names_the_best_of_the_papers_methods_in_each_domain(domain):
    """If new scores fail this, rewrite what docs/benchmark.md says under the table of word vectors."""
    papers = [line for line in tables.lines(Published(REFERENCE / domain).scores, 100) if not line.cell.spec.rival]
    best = max(papers, key=lambda line: line.mean("test_tuned_f1"))
    assert best.cell.method == ("concat" if domain == "finance" else "fusion")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Gives a function that plants rows, and joins all that are there. A student scores 0.8 plus 0.01 a draw."""
    monkeypatch.chdir(tmp_path)
    plan.ROW_FILES.mkdir(parents=True)

    def planted(only, cpu="Z80"):
        for row in plan.chosen(only) if only else []:
            scores = {"student": 0.8, "cascade": 0.85} if row.method == "student" else {row.method: 0.82}
            lines = [{"model": model, "score": score + row.draw / 100} for model, score in scores.items()]
            key = {"dataset": row.dataset, "method": row.method, "labels": row.labels, "draw": row.draw}
            pd.DataFrame(lines).assign(**key, seconds=5, commit="1" * 40, cpu=cpu).to_csv(row.file, index=False)
        join(tmp_path / "rows.csv")
        return Rows(tmp_path / "rows.csv")

    return planted


def test_with_no_rows_each_part_says_so_and_shows_no_number(publish):
    rows = publish("")
    for name, excerpt in (quality.EXCERPTS | speed.EXCERPTS).items():
        if name != "origins":
            assert re.search("no published|appears once", excerpt(rows)), name
            assert not re.search(r"\d\.\d", excerpt(rows)), name


def test_a_mean_is_shown_only_once_all_its_draws_are_published(publish):
    rows = publish("tweets films student 200, software student 200 draw0 draw1")
    assert "no published score" in quality.headline(rows)
    table = quality.few_labels(rows)
    assert re.search(r"films +\| 200 +\| 0.810 +\| 0.860 +\| –", table) and re.search(r"software +\| 200 +\| –", table)
    assert "**" not in table and "A dash stands for" in table
    headline = quality.headline(publish("software student 200"))
    assert "macro F1 of 0.810" in headline and "SetFit" not in headline


def test_a_rival_that_is_ahead_is_named_and_setfit_is_never_quoted_without_its_cap(publish):
    rows = publish("sentences student setfit 200")
    assert "with its steps capped, scored 0.830" in quality.headline(rows)
    assert "steps capped, is ahead of the student on tweets with 200, films with 200 and" in quality.few_labels(rows)
    assert "SetFit, capped" in quality.student(rows)


def test_times_from_two_processors_are_not_set_side_by_side(publish):
    publish("sentences student blend 200")
    table = quality.student(publish("sentences setfit 200", cpu="6502"))
    times = dict(re.findall(r"^\| (\w+).*\| 0\.8\d+ +\| – +\| (\d*)", table, re.M))
    assert times == {"student": "5", "cascade": "5", "blend": "5", "SetFit": ""}


def test_the_join_removes_a_row_that_the_benchmark_no_longer_has(publish):
    retired = plan.ROW_FILES / "films-gone-50-0.csv"
    retired.write_text("dataset,method\nfilms,gone\n")
    assert publish("films tfidf all").table["method"].tolist() == ["tfidf"]
    assert not retired.exists()
