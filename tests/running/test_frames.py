"""`domainvec.run` takes a DataFrame where a study names a table."""

import pandas as pd
import pytest

import domainvec
from domainvec.read.labels.prepare import prepare_task
from domainvec.running import studies
from domainvec.settings import load_study
from domainvec.settings.study_file import read_study_file

FRAME = pd.DataFrame({"text": [f'=Zoë said "{n}",\nand left' for n in range(40)], "label": ["a", "b"] * 20})


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Gives the study that Snakemake would get for a task."""
    seen = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(studies, "_run", lambda arguments, *_: seen.append(load_study(read_study_file(arguments[1]))))
    monkeypatch.setattr(studies, "_scores", lambda _: seen[-1])
    return lambda task: studies.run({"name": "x", "domain": "notes.txt", "task": task}, 1, True)


def test_a_frame_gives_its_texts_and_labels(started):
    study = started({"path": FRAME.rename(columns={"text": "body"}), "text": "body"})
    task = prepare_task(study.task, "random", None, 0)
    given = {" ".join(text.split()): label for text, label in FRAME.itertuples(index=False)}
    assert {" ".join(t.split()): task.classes[at] for t, at in zip(task.texts, task.labels, strict=True)} == given


def test_the_same_frame_leaves_the_study_and_its_file_as_they_were(started, tmp_path):
    first = started(FRAME)
    before = (tmp_path / first.task[0].path).stat().st_mtime_ns
    assert started(FRAME.copy()) == first
    assert (tmp_path / first.task[0].path).stat().st_mtime_ns == before


def test_a_changed_frame_replaces_its_file(started, tmp_path):
    started(FRAME)
    assert len(pd.read_json(tmp_path / started(FRAME[:30]).task[0].path, lines=True)) == 30


@pytest.mark.parametrize(
    ("frame", "words"), [(FRAME[:0], "nothing in it"), (FRAME[["text", "text"]], 'two columns named "text"')]
)
def test_an_unusable_frame_is_refused(started, frame, words):
    with pytest.raises(domainvec.InputError, match=words):
        started(frame)
