"""The committee's labels, and a student's training that is stopped."""

import numpy as np
import pytest

from domainvec.classify.blend import BlendSettings, train_blend
from domainvec.classify.committee import factors, offsets
from domainvec.classify.student import teach_student
from domainvec.progress import Progress
from domainvec.read.labels.prepare import task_from_lists
from support import students
from support.students import LABELS, NEW, QUICK, TEXTS, TOPICS


def test_the_pools_labels_add_up_the_logits_of_the_blend_and_of_the_teacher():
    taught, vectors = students.taught(), students.vectors()
    labelled = taught.labelled
    blend = train_blend(vectors._fitted, task_from_lists(TEXTS, LABELS), BlendSettings(**QUICK))
    blends = blend.model().predictions(labelled.pool.texts[:20]).logits - offsets(blend.card)
    teachers = taught.tuning.applied(vectors._teacher(), "cpu").logits(labelled.pool.texts[:20])
    factor = factors(labelled.mix)
    np.testing.assert_allclose(labelled.logits[:20], factor["blend"] * blends + factor["teacher"] * teachers, atol=1e-3)


def test_a_student_that_is_stopped_while_it_is_taught_takes_no_saved_step_again(tmp_path, monkeypatch):
    vectors = students.vectors()
    settings = BlendSettings(**QUICK, teacher=vectors._teacher())
    task = task_from_lists(TEXTS[:3], TOPICS)
    done = []
    totals = []

    def add(progress, amount=1):
        progress.done += amount
        done.append(progress.unit)
        if progress.unit == "steps of teaching" and progress.done == 3:
            totals.append(progress.total)
            raise KeyboardInterrupt

    def train_until_stopped():
        done.clear()
        with pytest.raises(KeyboardInterrupt):
            teach_student(vectors._fitted, task, settings, dict.fromkeys(NEW[:3], 0), checkpoints=tmp_path)

    monkeypatch.setattr("domainvec.core.checkpoint.SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(Progress, "add", add)
    train_until_stopped()
    assert "steps of tuning" in done
    train_until_stopped()
    assert "steps of tuning" not in done
    assert totals[1] == totals[0] - 2  # the third step was not saved
