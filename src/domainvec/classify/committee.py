"""The committee of the blend and the tuned teacher, which labels the pool."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from domainvec.classify.blend import Blend, FoldLogits
from domainvec.classify.pool import Pool, draw_pool
from domainvec.classify.tuning import Tuning
from domainvec.core.arrays import Matrix
from domainvec.core.decision import Calibration, Decision, Mix, mixed_logits
from domainvec.encode.fitted import FittedVectors
from domainvec.progress import Progress, shown
from domainvec.saving import save_file
from domainvec.serve.tuned_teacher import TunedTeacher

DEFAULTS = {"blend": 0.55, "teacher": 0.35}  # the factors on their logits, until held-out texts show better ones
ASKED = 0.25  # the share of held-out texts that the blend's margins would send to the teacher
USUAL_BOUND, FEWEST_MARGINS = 1.0, 30
TEXTS_AT_ONCE = 4096  # a kill loses no more than these


@dataclass(frozen=True)
class LabelledPool:
    pool: Pool
    logits: Matrix  # the committee's, which take all classes to be of one size
    mix: Mix  # the committee's weights and decision
    bound: float  # the margin below which a student is unsure


def factors(mix: Mix) -> dict[str, float]:
    """Give the factor on each member's logits."""
    assert mix["calibration"]
    return {name: share * mix["calibration"]["scale"] for name, share in mix["shares"].items()}


def offsets(mix: Mix) -> Matrix:
    assert mix["calibration"]
    return np.array(mix["calibration"]["offsets"], np.float32)


def _read(teacher: TunedTeacher, texts: Sequence[str], checkpoints: Path | None) -> Matrix:
    """Each part has texts of every length, so that the time left is right from the start."""
    count = -(-len(texts) // TEXTS_AT_ONCE)
    logits = np.empty((len(texts), len(teacher.classes)), np.float32)
    with shown(Progress("texts labelled by the teacher", len(texts))) as progress:
        for first in range(count):
            part = texts[first::count]
            file = checkpoints and checkpoints / f"{hashlib.sha256(repr(part).encode()).hexdigest()}.npy"
            is_kept = file and file.is_file()
            logits[first::count] = found = np.load(file) if file and is_kept else teacher.logits(part)
            if file and not is_kept:
                save_file(file, partial(np.save, arr=found))
            progress.add(len(part))
    return logits


def label_pool(
    blend: Blend,
    vectors: FittedVectors,
    tuning: Tuning | None,
    unlabelled: Mapping[str, int],
    held_out: Sequence[str] = (),
    checkpoints: Path | None = None,
) -> LabelledPool:
    """Train the blend, weigh it against the teacher on held-out labels, and let both label the pool.

    `unlabelled` are the candidates for the pool, which leaves out any that repeats a text that is `held_out`.
    """
    task, teacher = blend.task, blend.settings.teacher
    assert teacher and vectors.pairs
    export, held = blend.train(vectors)
    mix: Mix = export.card
    held_logits = mixed_logits(mix, held.logits, task.multilabel)
    margins = Decision(**mix["decision"]).margins(held_logits)
    bound = float(np.quantile(margins, ASKED)) if len(margins) >= FEWEST_MARGINS else USUAL_BOUND

    pool = draw_pool(task, blend.sources, unlabelled, vectors.pairs, blend.settings.seed, held_out)
    model = export.model()
    blends = model.predictions(pool.texts).logits[:, np.argsort(model.order)] - offsets(mix)
    if tuning:
        rows, own, teachers = np.intersect1d(held.rows, tuning.held_out, return_indices=True)
        both = {"blend": held_logits[own] - offsets(mix), "teacher": tuning.held_logits[teachers]}
        calibrated = blend.mix(DEFAULTS, FoldLogits(rows, both))
    if not tuning or "teacher" not in calibrated["shares"]:
        calibration: Calibration = {"scale": 1.0, "offsets": offsets(mix).tolist()}
        alone: Mix = {"shares": {"blend": 1.0}, "calibration": calibration, "decision": mix["decision"]}
        return LabelledPool(pool, blends.astype(np.float32), alone, bound)
    weights = factors(calibrated)
    read = _read(tuning.applied(teacher, teacher.device), pool.texts, checkpoints)
    logits = weights.get("blend", 0) * blends + weights["teacher"] * read
    return LabelledPool(pool, logits.astype(np.float32), calibrated, bound)
