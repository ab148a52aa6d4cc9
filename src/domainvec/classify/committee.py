"""The pool of texts that a student learns from, and the committee that labels it."""

import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import regex
from sklearn.linear_model import LogisticRegression

from domainvec.classify.blend import Blend, FoldLogits
from domainvec.classify.tuning import Tuning
from domainvec.core.arrays import Matrix, Numbers
from domainvec.core.decision import Calibration, Mix, mixed_logits
from domainvec.core.texts import Texts, batches
from domainvec.core.tokeniser import SCRIPTS
from domainvec.encode.fitted import FittedVectors
from domainvec.progress import Progress, shown
from domainvec.read.labels.task import Task
from domainvec.read.text.copies import first_sources, quotes
from domainvec.read.text.sentences import WHOLE, passages, sample
from domainvec.saving import save_file
from domainvec.serve.splitter import Splitter
from domainvec.serve.static_encoder import PairEncoder
from domainvec.serve.student_model import TunedTeacher

CANDIDATES, CANDIDATE_CHARACTERS = 150_000, 40_000_000  # caps on the sample of the unlabelled text
# The teacher reads so many tokens of a pool for each label, within these bounds. More labels have more to teach.
TOKENS_PER_LABEL, FEWEST_TOKENS, MOST_TOKENS = 300, 550_000, 1_000_000
CROP_SHARE = 0.15  # of those tokens; more crops teach no more
AROUND = 4  # the teacher reads about so many tokens of its own with each text
TEXTS = 24_000  # a cap on the candidates that enter the pool
BACKGROUND = 10_000  # the labelled texts are told from so many candidates
CROPS, CROPS_PER_TEXT = 12_000, 12  # caps on the crops; there are as many joins of two crops
CROP = 2, 12  # a crop's fewest and most words
LIKEST = 5000  # of the unlabelled texts, so many are cropped as the task's own are

_WORD = regex.compile(rf"\s*(?:[{SCRIPTS}]\p{{M}}*[{SCRIPTS}]?\p{{M}}*|[^\s{SCRIPTS}]+)")

DEFAULTS = {"blend": 0.5, "teacher": 0.45}  # the factors on their logits, until held-out texts show better ones
TEXTS_AT_ONCE = 4096  # a kill loses no more than these


def candidates(texts: Iterable[str], task: Task, seed: int) -> dict[str, int]:
    """Sample the unlabelled text, cut to the length of the labelled texts. Each has its document's number."""
    usual, long = np.quantile([*map(len, task.texts)], [0.5, 0.95]).astype(int).tolist()
    split = partial(passages, usual=usual, longest=max(WHOLE, 2 * long))
    return sample(texts, seed, min(CANDIDATES, CANDIDATE_CHARACTERS // max(usual, 1)), split)


@dataclass(frozen=True)
class Pool:
    """A pool starts with the labelled texts, and ends with the crops."""

    texts: list[str]
    sources: Numbers  # a number for the document of each text but the crops, which hold no token of their own


def _features(texts: Sequence[str], encoder: PairEncoder) -> Matrix:
    """Describe what each text is about, and how it is written."""
    lengths = np.array([*map(len, texts)])
    marks = np.array([[text.islower(), text[:1].isupper(), text[-1:].isalnum(), " ." in text] for text in texts])
    size = np.log(lengths + 1)[:, None] / 2 - 2
    return np.hstack([np.vstack([*map(encoder, batches(texts))]), size, size**2, marks / 2], dtype=np.float32)


def _likest(task: Task, texts: list[str], encoder: PairEncoder, random: np.random.Generator) -> list[str]:
    """Sort the texts by how hard it is for a logistic regression to tell them from the labelled ones."""
    if not texts:
        return []
    own, others = (_features(side, encoder) for side in (task.texts, texts))
    own, background = (random.permutation(rows)[:BACKGROUND] for rows in (own, others))
    is_own = np.arange(len(own) + len(background)) < len(own)
    model = LogisticRegression(class_weight="balanced", C=0.3).fit(np.vstack([own, background]), is_own)
    return [texts[at] for at in np.argsort(-model.decision_function(others), kind="stable")]


def _crops(texts: Sequence[str], random: np.random.Generator) -> list[str]:
    words = [_WORD.findall(text) or [text] for text in texts]

    def crop() -> str:
        own = words[random.integers(len(words))]
        size = min(int(random.integers(*CROP, endpoint=True)), len(own))
        start = random.integers(len(own) - size, endpoint=True)
        return "".join(own[start : start + size]).strip()

    count = min(CROPS, CROPS_PER_TEXT * len(texts))
    return [text for _ in range(count) for text in (crop(), f"{crop()} {crop()}")]


def _within(tokens: float, texts: list[str], split: Splitter) -> list[str]:
    """Keep the first texts that the teacher can read for so many tokens."""
    costs = split(Texts(texts)).lengths + AROUND
    return texts[: np.searchsorted(costs.cumsum(), tokens)]


def draw_pool(
    task: Task,
    sources: Numbers,
    unlabelled: Mapping[str, int],
    encoder: PairEncoder,
    seed: int,
    held_out: Sequence[str] = (),
) -> Pool:
    """`sources` are those of the task's texts. No text of the pool repeats one that is `held_out`."""
    random = np.random.default_rng(seed)
    rows = candidates(task.unlabelled, task, seed)  # these are the task's own, so they need not be ranked
    known = {" ".join(text.split()) for text in task.texts} | rows.keys()
    others = _likest(task, [text for text in unlabelled if text not in known], encoder, random)
    split = Splitter(encoder.tokeniser)
    budget = np.clip(TOKENS_PER_LABEL * len(task.texts), FEWEST_TOKENS, MOST_TOKENS)
    chosen = _within((1 - CROP_SHARE) * budget, [*rows, *others][:TEXTS], split)
    if held_out and chosen:
        chosen = list(itertools.compress(chosen, quotes(chosen, held_out).sum(axis=1) == 0))
    # Odd numbers stand for the task's rows without a label, and even ones for the other documents.
    documents = [2 * rows[text] + 1 if text in rows else 2 * unlabelled[text] for text in chosen]
    whole = [*task.texts, *chosen]
    numbers = np.concatenate([sources, sources.max() + 1 + np.array(documents, np.int64)])
    cropped = whole[: len(task.texts) + max(LIKEST - len(task.texts), len(rows))]
    crops = [crop for crop in dict.fromkeys(_crops(cropped, random)) if crop]
    crops = _within(CROP_SHARE * budget, crops, split)
    return Pool([*whole, *crops], first_sources(whole, numbers))


@dataclass(frozen=True)
class LabelledPool:
    pool: Pool
    logits: Matrix  # the committee's, which take all classes to be of one size
    mix: Mix  # the committee's weights and decision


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
    pool = draw_pool(task, blend.sources, unlabelled, vectors.pairs, blend.settings.seed, held_out)
    model = export.model()
    blends = model.predictions(pool.texts).logits[:, np.argsort(model.order)] - offsets(mix)
    if tuning:
        rows, own, teachers = np.intersect1d(held.rows, tuning.held_out, return_indices=True)
        held_logits = mixed_logits(mix, held.logits, task.multilabel)
        both = {"blend": held_logits[own] - offsets(mix), "teacher": tuning.held_logits[teachers]}
        calibrated = blend.mix(DEFAULTS, FoldLogits(rows, both))
    if not tuning or "teacher" not in calibrated["shares"]:
        calibration: Calibration = {"scale": 1.0, "offsets": offsets(mix).tolist()}
        alone: Mix = {"shares": {"blend": 1.0}, "calibration": calibration, "decision": mix["decision"]}
        return LabelledPool(pool, blends.astype(np.float32), alone)
    weights = factors(calibrated)
    read = _read(tuning.applied(teacher, teacher.device), pool.texts, checkpoints)
    logits = weights.get("blend", 0) * blends + weights["teacher"] * read
    return LabelledPool(pool, logits.astype(np.float32), calibrated)
