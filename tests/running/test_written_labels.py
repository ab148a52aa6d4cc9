"""`fit`, `score` and `evaluate` read a language model's way of writing labels as a study does."""

import itertools
import json

from domainvec import TextClassifier
from domainvec.running.evaluate import evaluate
from domainvec.settings import Source
from support import students, world
from support.students import LABELS, NEW, NEW_LABELS, QUICK, TEXTS


def written(labels):
    forms = itertools.cycle(["{}", "{}.", "**{}**", "{}", '"{}"'])
    return [next(forms).format(label) for label in labels]


def test_written_labels_train_and_score_as_bare_ones_do(tmp_path):
    model = TextClassifier(students.vectors(), **QUICK).fit(TEXTS, written(LABELS))
    assert model.classes_.tolist() == sorted(set(LABELS))
    assert model.score(NEW, written(NEW_LABELS)) == model.score(NEW, NEW_LABELS) > 0.9

    def scores(labels):
        path = world.write_csv(tmp_path / "new.csv", zip(NEW, labels, strict=True), ("text", "label"))
        return evaluate(tmp_path / "best", Source(path=str(path)))

    model.save(tmp_path / "best")
    objects = [json.dumps({"label": label, "confidence": 0.8}) for label in NEW_LABELS]
    assert scores(written(NEW_LABELS)) == scores(objects) == scores(NEW_LABELS)
