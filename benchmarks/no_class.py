"""How sure our classifiers are of text of no class: python -m benchmarks.no_class DATA_DIR DATASET VECTORS OUT.csv"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, roc_auc_score

from benchmarks import ours
from benchmarks.few_labels import tasks
from benchmarks.few_labels.settings import INTENTS, TEACHER
from benchmarks.pieces import Part, write_piece
from domainvec import DomainVectors
from domainvec.read.labels.annotations import TEST, TRAIN

PER_CLASS, NARROW, SURE = 10, 15, 0.8
UNREADABLE = ["???", "...", "!", "- - -", "Включи свет, пожалуйста", "明天的天气怎么样?", "ما هو الطقس، اليوم"]


def _sure(model: Any, texts: Any) -> Any:
    return model.predict_proba(texts)[np.arange(len(texts)), np.searchsorted(model.classes_, model.predict(texts))]


def rows(data: str, name: str, folder: Path) -> Iterator[dict[str, Any]]:
    """CLINC150 has all its classes and the vectors in `folder`. HWU64 has a few classes, and only their texts."""
    parts, [train] = tasks.parts(data, name), tasks.labelled(data, name, PER_CLASS * INTENTS[name])
    if name == "hwu64":
        kept = np.random.default_rng(1).choice(np.unique(train.labels), NARROW, replace=False)

        def narrowed(part: Part) -> Part:
            return part.take(np.flatnonzero(np.isin(part.labels, kept)))

        train, test, unlabelled = narrowed(train), narrowed(parts[TEST]), list(narrowed(parts[TRAIN]).texts)
        vectors = DomainVectors(TEACHER).fit(unlabelled)
    else:
        test, unlabelled, vectors = parts[TEST], tasks.unlabelled(data, name), DomainVectors.from_pretrained(folder)
    strange = tasks.intents(data, "clinc150", "oos/test").texts
    for method, (model, _) in (
        ours.blend(vectors, train) | ours.student_and_cascade(vectors, train, unlabelled)
    ).items():
        known, unknown = _sure(model, test.texts), _sure(model, strange)
        yield {
            "dataset": name,
            "method": method,
            "score": accuracy_score(test.labels, model.predict(test.texts)),
            "auroc": roc_auc_score(np.arange(len(known) + len(unknown)) < len(known), [*known, *unknown]),
            "sure_of_known": np.mean(known >= SURE),
            "sure_of_unknown": np.mean(unknown >= SURE),
            "most_for_unreadable": _sure(model, UNREADABLE).max(),
            "calibration_error": ours.calibration_error(model, test),
        }


if __name__ == "__main__":
    write_piece(rows(sys.argv[1], sys.argv[2], Path(sys.argv[3])), Path(sys.argv[4]))
