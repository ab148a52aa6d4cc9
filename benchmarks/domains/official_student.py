"""The student and the cascade on a task's official split.

python -m benchmarks.domains.official_student DATA_DIR DOMAIN VECTORS OUTPUT
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import ours
from benchmarks.domains.official import measure_of, on_official_split
from benchmarks.domains.studies import PUBLISHED
from benchmarks.few_labels import tasks
from benchmarks.pieces import write_piece
from benchmarks.timing import timed
from domainvec import DomainVectors
from domainvec.read.labels.annotations import TEST, TRAIN
from domainvec.read.labels.prepare import task_from_lists


def rows(data: str, domain: str, vectors: Path) -> Iterator[dict[str, Any]]:
    """They learn from the training part alone, and make no use of dev."""
    parts, measure = tasks.parts(data, domain), PUBLISHED[domain].measure
    test = task_from_lists(*parts[TEST])
    test = replace(test, folds=np.zeros_like(test.folds))  # all of it is tested
    trained = ours.student_and_cascade(
        DomainVectors.from_pretrained(vectors), parts[TRAIN], tasks.unlabelled(data, domain)
    )
    for method, (model, seconds) in trained.items():
        said, speed = timed(model.predict, test.texts)
        if measure_of(test, measure).decision == "f1":
            said = model.classes_[model.predict_proba(test.texts).argmax(axis=1)]
        found = on_official_split(np.searchsorted(test.classes, said), test, measure)
        costs = {"per_second": round(speed), "training_seconds": round(seconds, 1)}
        error = {"calibration_error": ours.calibration_error(model, parts[TEST])}
        yield {"dataset": domain, "method": method, **found._asdict(), **costs, **error}


if __name__ == "__main__":
    write_piece(rows(sys.argv[1], sys.argv[2], Path(sys.argv[3])), Path(sys.argv[4]))
