"""A job keeps what it replaces, and replaces a model in one step. These tests start no Snakemake."""

import itertools
import os
import shutil
import signal
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest

from domainvec import saving
from domainvec.study.job import job
from domainvec.study.job_records import JobRecords
from domainvec.study.reruns import Job, Reruns
from support.stopping import in_child

FOLDER = Path("results/x")
MODEL = ("best/vectors.bin", "best/model.json", "best/encoder/table")


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (FOLDER / "logs").mkdir(parents=True)
    usual = os.umask(0o022)
    yield
    os.umask(usual)


class Outputs(dict):
    """As Snakemake's, which are a list with names."""

    def __iter__(self):
        return iter(self.values())

    def __getitem__(self, at):
        return [*self.values()][at]


def run(text, *files, kill_at=None, source=None):
    """A run whose one job writes `text` into these results, or these files of one model. Gives its exit code."""
    files = [Path(file) for file in files or MODEL]
    top = files[0].parts[0]
    is_model = top in ("best", "encoder", "index")
    outputs = [FOLDER / f"work/{top}.built"] if is_model else [FOLDER / file for file in files]
    snakemake = SimpleNamespace(
        rule="rule",
        wildcards={},
        input=[],
        output=Outputs({f"n{n}": str(output) for n, output in enumerate(outputs)}),
        params={"sources": [{"path": source}] if source else []},
        resources={},
        log=[str(FOLDER / f"logs/{top}.log")],
    )
    Reruns(FOLDER, None, []).keep_edits([Job("rule", {}, {}, [], list(snakemake.output), snakemake.log[0])])
    for output in outputs:
        output.unlink(missing_ok=True)

    def script():
        with job(snakemake) as out:
            paths = [out.n0 / file.relative_to(top) for file in files] if is_model else vars(out).values()
            for path in paths if text else []:
                path.parent.mkdir(exist_ok=True)
                path.write_text(text)

    return in_child(script, kill_at)


def held(pattern):
    """The text of each file in the matching folders, by its path there."""
    found = ((top, file) for top in FOLDER.glob(pattern) for file in top.rglob("*"))
    return {str(file.relative_to(top)): file.read_text() for top, file in found if file.is_file()}


def model(text):
    return dict.fromkeys(("vectors.bin", "model.json", "encoder/table"), text)


OLD, NEW = (model(text) | {"notes.txt": "mine"} for text in ("old", "new"))


def after_each_kill():
    for step in itertools.count(1):
        assert run("old") == 0
        assert not list(FOLDER.rglob(".partial*"))
        shutil.rmtree(FOLDER / "outdated", ignore_errors=True)  # or each step would have more folders to try
        if step == 1:
            (FOLDER / "best/notes.txt").write_text("mine")
        assert held("best") == OLD
        if (code := run("new", kill_at=step)) == 0:
            return
        assert code == -signal.SIGKILL
        yield


@pytest.mark.slow
def test_a_kill_at_any_step_leaves_one_whole_model():
    if not saving._exchange(FOLDER / "logs", FOLDER / "logs"):
        pytest.skip("this system cannot swap two folders")
    seen = [held("best") for _ in after_each_kill()]
    assert OLD in seen and NEW in seen and all(state in (OLD, NEW) for state in seen)


@pytest.mark.long
def test_where_folders_cannot_be_swapped_the_next_run_mends_a_kill_at_any_step(monkeypatch):
    monkeypatch.setattr(saving, "_exchange", lambda *_: False)
    seen = [held("best") for _ in after_each_kill()]
    assert seen.count({}) == 1 and all(state in (OLD, NEW, {}) for state in seen)


def test_a_script_that_skips_an_output_fails_and_replaces_nothing():
    run("old")
    assert run("") == 1 and held("best") == model("old")


def test_an_unchanged_result_is_replaced_without_a_copy():
    assert run("old", "errors.csv") == run("new", "errors.csv") == 0
    assert (FOLDER / "errors.csv").read_text() == "new" and not held("outdated/*")


def test_an_edited_result_is_kept_once():
    run("old", "errors.csv")
    (FOLDER / "errors.csv").write_text("odd")
    run("", "errors.csv")
    (FOLDER / "errors.csv").write_text("odd")
    run("new", "errors.csv")
    assert (FOLDER / "errors.csv").read_text() == "new"
    assert [file.read_text() for file in FOLDER.glob("outdated/*/*")] == ["odd"]


def test_notes_that_were_put_back_after_a_failed_job_are_kept():
    run("old", "errors.csv")
    run("", "errors.csv")
    (FOLDER / "errors.csv").write_text("notes")
    run("new", "errors.csv")
    assert held("outdated/*") == {"errors.csv": "notes"}


def test_a_replaced_model_is_kept_whole_unless_the_new_one_is_the_same():
    assert run("old") == run("old") == 0 and not held("outdated/*")
    (FOLDER / "best/model.json").write_text("odd")
    run("new")
    assert held("best") == model("new") and held("outdated/*/best") == model("old") | {"model.json": "odd"}


@pytest.mark.parametrize(
    ("outputs", "name"),
    [(MODEL, "best/.git/HEAD"), (MODEL, "best/encoder/notes"), (["encoder/table"], "encoder/a/notes")],
)
def test_a_file_that_the_user_added_stays_in_its_place(outputs, name):
    run("old", *outputs)
    (FOLDER / name).parent.mkdir(exist_ok=True)
    (FOLDER / name).write_text("mine")
    assert run("new", *outputs) == run("newer", *outputs) == 0
    assert (FOLDER / name).read_text() == "mine"


def test_a_folder_without_a_record_is_kept_whole_and_mixes_with_nothing():
    run("old")
    shutil.rmtree(FOLDER / "work")
    run("new", "best/vectors.bin", "best/model.json")
    assert held("best") == {"vectors.bin": "new", "model.json": "new"} and held("outdated/*/best") == model("old")


def test_a_classifier_that_gives_way_to_bare_vectors_is_kept_whole():
    run("old")
    run("new", "best/vectors.bin")
    assert held("best") == {"vectors.bin": "new"} and held("outdated/*/best") == model("old")


def test_a_folder_that_the_user_linked_elsewhere_stays_linked():
    run("old")
    (FOLDER / "best").symlink_to((FOLDER / "best").rename("served").absolute())
    run("new")
    assert (FOLDER / "best").is_symlink() and Path("served/model.json").read_text() == "new"


def test_a_second_edit_on_one_day_overwrites_no_kept_file():
    for note in ("first", "second"):
        (FOLDER / "errors.csv").write_text(note)
        run("new", "errors.csv")
    assert sorted(file.read_text() for file in FOLDER.glob("outdated/*/errors.csv")) == ["first", "second"]


def test_a_job_notes_the_versions_on_its_own_path(tmp_path, monkeypatch):
    """As in a conda environment, whose libraries come before the host's."""
    (tmp_path / "env/numpy-1.2.3.dist-info").mkdir(parents=True)
    (tmp_path / "env/numpy-1.2.3.dist-info/METADATA").write_text("Name: numpy\nVersion: 1.2.3\n")
    monkeypatch.syspath_prepend(tmp_path / "env")
    run("new", "errors.csv")
    [record] = JobRecords(FOLDER).read().values()
    assert record["software"]["versions"]["numpy"] == "1.2.3"


def mode(name):
    return stat.S_IMODE((FOLDER / name).stat().st_mode)


@pytest.mark.parametrize(
    ("file", "folder", "expected"),
    [(0o644, 0o755, 0o644), (0o600, 0o755, 0o600), (0o644, 0o700, 0o600), (0o640, 0o755, 0o640)],
    ids=["public", "private file", "private folder", "a group's"],
)
def test_text_is_as_private_in_the_results_as_in_its_source_and_a_model_can_be_served(file, folder, expected):
    Path("notes").mkdir(folder)
    Path("notes/a.txt").touch(file)
    run("text", "task.csv", source="notes")
    run("text", "index/table")
    run("text", *MODEL)
    names = ("task.csv", "index/table", "work/jobs/index.json")
    assert [mode(name) for name in names] == [expected] * len(names)
    assert mode("best") == 0o755 and mode("best/model.json") == 0o644


def test_results_become_private_with_their_source_and_then_keep_the_user_s_permissions():
    Path("a.txt").touch()
    Path(".snakemake").mkdir()
    run("public", "index/table", source="a.txt")
    run("public", "errors.csv", source="a.txt")
    Path("a.txt").chmod(0o600)
    (FOLDER / "errors.csv").write_text("my notes")
    run("private", "errors.csv", source="a.txt")
    run("private", "index/table", source="a.txt")
    [kept] = FOLDER.glob("outdated/*/errors.csv")
    assert [mode(name) for name in ("index", "outdated", "work", "../../.snakemake")] == [0o700] * 4
    assert [mode(name) for name in ("index/table", "errors.csv", kept.absolute())] == [0o600] * 3

    (FOLDER / "index").chmod(0o755)
    (FOLDER / "index/table").chmod(0o644)
    run("newer", "index/table", source="a.txt")
    assert (mode("index"), mode("index/table")) == (0o755, 0o644)


def test_a_result_that_the_user_made_private_stays_so():
    run("old", "errors.csv")
    (FOLDER / "errors.csv").chmod(0o600)
    run("new", "errors.csv")
    assert mode("errors.csv") == 0o600


def test_an_index_without_a_record_becomes_private_with_its_source():
    run("public", "index/table")
    shutil.rmtree(FOLDER / "work")
    Path("a.txt").touch(0o600)
    run("private", "index/table", source="a.txt")
    assert (mode("index"), mode("index/table")) == (0o700, 0o600)
