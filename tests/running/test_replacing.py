"""A job replaces only what it wrote and nobody changed, and a model in one step. These tests start no Snakemake."""

import itertools
import multiprocessing
import os
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from domainvec.data import saving
from domainvec.running.job import job
from domainvec.running.reruns import replacing
from domainvec.running.reruns.outdated import Outdated
from domainvec.running.reruns.receipts import Receipts
from domainvec.running.reruns.records import Records

RESULTS = Path("results/x")
MODEL = ("best/vectors.bin", "best/model.json", "best/encoder/")
CHANGES = ("os.rename", "os.link", "os.remove", "os.rmdir", "os.mkdir")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (RESULTS / "logs").mkdir(parents=True)


def _script(text, outputs, kill_at):
    steps = itertools.count(1)
    sys.addaudithook(lambda event, _: event in CHANGES and next(steps) == kill_at and signal.raise_signal(9))
    named = {f"n{n}": str(RESULTS / output) for n, output in enumerate(outputs)}
    with job(SimpleNamespace(rule="best", resources={}, log=[str(RESULTS / "logs/job.log")], output=named)) as out:
        for output, path in zip(outputs, vars(out).values(), strict=True):
            if output.endswith("/"):
                path.mkdir()
            if text:
                (path / "table" if output.endswith("/") else path).write_text(text)


def run(text, *outputs, kill_at=None):
    """A job that writes `text` into each output, in a process of its own. Gives its exit code."""
    process = multiprocessing.get_context("fork").Process(target=_script, args=(text, outputs or MODEL, kill_at))
    process.start()
    process.join()
    return process.exitcode


def held(pattern):
    """The text of each file in the matching folders, by its path there."""
    found = ((top, file) for top in RESULTS.glob(pattern) for file in top.rglob("*"))
    return {str(file.relative_to(top)): file.read_text() for top, file in found if file.is_file()}


def model(text):
    return dict.fromkeys(("vectors.bin", "model.json", "encoder/table"), text)


def after_each_kill():
    for step in itertools.count(1):
        assert run("old") == 0
        (RESULTS / "best/notes.txt").write_text("mine")
        if (code := run("new", kill_at=step)) == 0:
            return
        assert code == -signal.SIGKILL
        yield


def test_a_kill_at_any_step_leaves_one_whole_model():
    if not saving._exchange(RESULTS / "logs", RESULTS / "logs"):
        pytest.skip("this system cannot swap two folders")
    seen = [held("best") for _ in after_each_kill()]
    old, new = (model(text) | {"notes.txt": "mine"} for text in ("old", "new"))
    assert old in seen and new in seen and all(state in (old, new) for state in seen)


@pytest.mark.long
def test_where_folders_cannot_be_swapped_the_next_run_mends_a_kill_at_any_step(monkeypatch):
    monkeypatch.setattr(saving, "_exchange", lambda *_: False)
    gaps = 0
    for _ in after_each_kill():
        gaps += not held("best")
        replacing.mend(RESULTS / "best")
        assert held("best") in [model(text) | {"notes.txt": "mine"} for text in ("old", "new")]
    assert gaps == 1


def test_what_a_killed_job_wrote_is_not_taken_for_the_user_s():
    assert len(list(after_each_kill())) > 5 and not held("outdated/*")


def test_a_script_that_skips_an_output_fails_and_replaces_nothing():
    run("old")
    assert run("") == 1 and held("best") == model("old")


def test_an_unchanged_result_is_replaced_without_a_copy():
    assert run("old", "errors.csv") == run("new", "errors.csv") == 0
    assert (RESULTS / "errors.csv").read_text() == "new" and not held("outdated/*")


@pytest.mark.parametrize(
    ("outputs", "name"), [(["errors.csv"], "errors.csv"), (MODEL, "best/model.json"), (["encoder/"], "encoder/table")]
)
def test_a_changed_result_is_kept(outputs, name):
    run("old", *outputs)
    (RESULTS / name).write_text("odd")
    run("new", *outputs)
    assert (RESULTS / name).read_text() == "new" and held("outdated/*") == {name: "odd"}


@pytest.mark.parametrize(
    ("outputs", "name"), [(MODEL, "best/.git/HEAD"), (MODEL, "best/encoder/notes"), (["encoder/"], "encoder/a/notes")]
)
def test_a_file_that_the_user_added_stays_in_its_place(outputs, name):
    run("old", *outputs)
    (RESULTS / name).parent.mkdir(exist_ok=True)
    (RESULTS / name).write_text("mine")
    assert run("new", *outputs) == run("newer", *outputs) == 0
    assert (RESULTS / name).read_text() == "mine"


def test_a_file_that_the_user_added_is_no_part_of_the_record():
    run("old", "encoder/")
    (RESULTS / "encoder/notes").write_text("mine")
    Records(RESULTS).write(RESULTS / "encoder", "", {})
    assert Records(RESULTS).read(RESULTS / "encoder")["files"] == ["encoder/table"]


def test_a_folder_without_a_receipt_is_kept_whole_and_mixes_with_nothing():
    run("old")
    shutil.rmtree(RESULTS / "work")
    run("new", "best/vectors.bin", "best/model.json")
    assert held("best") == {"vectors.bin": "new", "model.json": "new"} and held("outdated/*/best") == model("old")


def test_a_classifier_that_gives_way_to_bare_vectors_is_kept_whole():
    run("old")
    run("new", "best/vectors.bin")
    assert held("best") == {"vectors.bin": "new"} and held("outdated/*/best") == model("old")


def test_a_folder_that_the_user_linked_elsewhere_stays_linked():
    run("old")
    (RESULTS / "best").symlink_to((RESULTS / "best").rename("served").absolute())
    run("new")
    assert (RESULTS / "best").is_symlink() and Path("served/model.json").read_text() == "new"


def test_a_second_edit_in_one_run_overwrites_no_kept_file():
    Outdated(RESULTS).begin()
    for note in ("first", "second"):
        (RESULTS / "errors.csv").write_text(note)
        run("new", "errors.csv")
    assert sorted(held("outdated/*").values()) == ["first", "second"]


def test_moving_a_folder_s_last_result_away_spares_hidden_files():
    run("old", "figures.png")
    os.renames(RESULTS / "figures.png", RESULTS / "figures/one.png")
    (RESULTS / "figures/.notes").write_text("mine")
    Outdated(RESULTS).move([RESULTS / "figures/one.png"])
    assert held("figures") == {".notes": "mine"}


def test_a_job_notes_the_versions_on_its_own_path(tmp_path, monkeypatch):
    """As in a conda environment, whose libraries come before the host's."""
    (tmp_path / "env/numpy-1.2.3.dist-info").mkdir(parents=True)
    (tmp_path / "env/numpy-1.2.3.dist-info/METADATA").write_text("Name: numpy\nVersion: 1.2.3\n")
    monkeypatch.syspath_prepend(tmp_path / "env")
    run("new", "errors.csv")
    assert Receipts(RESULTS).read(RESULTS / "errors.csv")["software"]["versions"]["numpy"] == "1.2.3"
