"""What `domainvec run` shows, on a terminal and off one, and the same study from Python."""

import io
import logging
import os
import pty
import re
import signal
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from rich.console import Console
from snakemake_interface_logger_plugins.common import LogEvent

import domainvec
from domainvec.running import terminal
from support.project import Project, planned

FOLDS = "results/tiny/task.csv"


def test_off_a_terminal_come_the_plan_a_line_per_stage_and_the_answer(finished):
    lines, jobs = finished.output.splitlines(), planned(finished.output)
    assert all(fact in lines[0] for fact in ("tiny", f"{jobs.total()} jobs", "2 cores"))
    assert sorted(re.findall(r"^\d:\d\d:\d\d (\w+) is done", finished.output, re.M)) == sorted(jobs)
    assert len(lines) <= 70 and "results/tiny/report.html" in lines[-1] and "\x1b" not in finished.output


def on_a_terminal(project, *targets, columns=100):
    ours, theirs = pty.openpty()
    variables = os.environ | {"TERM": "xterm", "COLUMNS": str(columns)}
    process = project.start("run", "study.yaml", *targets, stdout=theirs, env=variables)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # how Linux ends a terminal's output
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    return shown


def test_on_a_terminal_the_answer_breaks_between_words(finished):
    summary = (finished.results / "work/summary.txt").read_text(encoding="utf-8")
    shown = on_a_terminal(finished, columns=70).decode()
    answer = shown[shown.index(summary[:20]) :]
    assert max(map(len, answer.splitlines())) <= 70 < max(map(len, summary.splitlines()))
    assert " ".join(answer.split()).startswith(" ".join(summary.split()))


def test_a_terminal_gets_a_live_bar_and_its_cursor_back(tmp_path):
    shown = on_a_terminal(Project(tmp_path), FOLDS)
    assert b"is done" not in shown
    parts = [b"Plan: folds 1.", b"0 of 1 job", b" folds ", b"\x1b[?25h", b"Ran 1 of 1 job", b"results/tiny"]
    assert re.search(b".*".join(map(re.escape, parts)), shown, re.S), shown


@pytest.mark.long
def test_verbose_and_informational_options_give_snakemake_s_own_output(tmp_path):
    project = Project(tmp_path)
    assert "Job stats:" in project.run(FOLDS, "-n") and "digraph snakemake_dag" in project.run("--rulegraph")
    output = project.run(FOLDS, "--verbose")
    assert "localrule folds:" in output and "Plan:" not in output and "Resources before job selection" not in output


def sabotaged(folder, code):
    """The variables under which the job `folds` runs this code."""
    (folder / "broken/sklearn").mkdir(parents=True)
    (folder / "broken/sklearn/__init__.py").write_text(code)
    return os.environ | {"PYTHONPATH": f"{folder / 'broken'}:{os.environ['PYTHONPATH']}"}


@pytest.mark.parametrize(
    ("code", "words"),
    [("1 / 0", "ZeroDivisionError"), ("import os; os.kill(os.getpid(), 9)", "memory")],
)
@pytest.mark.long
def test_a_crashed_job_shows_its_cause_and_its_log(tmp_path, code, words):
    output = Project(tmp_path).run(FOLDS, fails=True, env=sabotaged(tmp_path, code))
    assert words in output and "results/tiny/logs/folds.log" in output


def test_snakemake_s_own_errors_are_shown(tmp_path):
    assert "No rule to produce tabels" in Project(tmp_path).run("tabels", fails=True)


@pytest.mark.long
def test_interrupting_a_call_from_python_stops_the_jobs(tmp_path):
    waiting = "import os, time; print(os.getpid(), file=open('job', 'w'), flush=True); time.sleep(100)"
    project = Project(tmp_path, program=sys.executable)
    call = "import domainvec; domainvec.run('study.yaml', cores=1)"
    process = project.start("-c", call, env=sabotaged(tmp_path, waiting))
    while not ((tmp_path / "job").exists() and (job := (tmp_path / "job").read_text())):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=60)[0]
    with pytest.raises(ProcessLookupError):
        os.kill(int(job), 0)


def test_off_a_terminal_a_long_stage_is_not_silent():
    handler = terminal.LogHandler(common_settings=Mock(nocolor=True), settings=None)
    handler.console = Console(file=io.StringIO())

    def tell(**facts):
        handler.emit(logging.makeLogRecord({"levelno": logging.INFO, **facts}))

    tell(event=LogEvent.RUN_INFO, stats={"train": 6})
    for job in range(6):
        tell(event=LogEvent.JOB_INFO, jobid=job, rule_name="train", wildcards={}, log=["log"])
        handler.began -= 200
        handler.told -= 200
        tell(event=LogEvent.JOB_FINISHED, job_id=job)
    lines = re.findall(r"^0:(\d\d):\d\d (.*): (\d) of 6 jobs", handler.console.file.getvalue(), re.M)
    assert lines == [("06", "so far", "2"), ("13", "so far", "4"), ("20", "train is done", "6")]


def test_from_python_a_study_gives_its_scores_and_answer_and_leaves_the_caller_alone(finished, monkeypatch, capsys):
    monkeypatch.chdir(finished.folder)

    def state():
        return Path.cwd(), dict(os.environ), logging.root.level, [*logging.root.handlers], [*warnings.filters]

    before = state()
    scores = domainvec.run(finished.settings | {"domain": Path("domain.txt")}, quiet=True)
    assert state() == before and capsys.readouterr() == ("", "")
    pd.testing.assert_frame_equal(scores, pd.read_csv(finished.results / "scores.csv"))
    assert scores.attrs["answer"].split(". ")[0] in finished.output
    assert domainvec.run("study.yaml").attrs == scores.attrs and "Nothing to be done" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"lamdas": [0.1]}, 'did you mean "lambdas"'),
        ({"task": {"a set"}}, "cannot hold a set"),
        ({"domain": "nowhere.txt"}, "domain names nowhere.txt"),
        ({"task": "domain.txt"}, "domain.txt"),
    ],
    ids=["key", "type", "file", "job"],
)
def test_from_python_bad_input_is_an_input_error(tmp_path, monkeypatch, change, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(domainvec.InputError, match=words):
        domainvec.run(Project(tmp_path).settings | change, cores=1)
