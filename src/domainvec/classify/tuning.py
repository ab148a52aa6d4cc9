"""Tune the teacher on the labels, and test on held-out ones how far it can be trusted."""

import gc
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from domainvec.classify.class_names import as_examples, directions, in_words, trust
from domainvec.classify.trainer import class_shares, indicators
from domainvec.core.arrays import Arrays, Batch, Matrix, Numbers, unit
from domainvec.core.decision import to_logits
from domainvec.core.pieces import parse_tokeniser
from domainvec.encode.teacher import Teacher
from domainvec.paper.lightning import quiet_lightning, take_steps
from domainvec.paper.measures import Indices
from domainvec.read.labels.task import Task
from domainvec.serve.student_model import TunedTeacher, Windows
from domainvec.serve.transformer import Transformer

if TYPE_CHECKING:
    from domainvec.classify.tuning_network import Step

log = logging.getLogger(__name__)


class Schedule(NamedTuple):
    epochs: int
    batch: int  # how many texts a step reads


MANY_LABELS = 1000
WITH_FEW, WITH_MANY = Schedule(3, 16), Schedule(3, 32)
FEWEST_STEPS = 40  # a tuning takes more epochs to reach these
TOKENS_PER_TEXT = 32  # a step of longer texts reads fewer of them, so that it costs no more
MOST_TOKENS = 400_000  # a tuning ends once its steps have read so many
RATE, WARM_UP = 3e-4, 0.1
FULL_RATE_LABELS = 200  # with fewer labels, the rate falls with the root of their number
KEPT = 0.7  # the weights keep this share of their change, which spares what the teacher knew
NAME_WEIGHT = 2  # a class's vector starts from its name, as from the square of so many examples
WINDOW = 128  # a window has so many tokens at most
SORTED_BATCHES = 8  # so many batches are sorted by length together, which spares padding
CENTROID_TEXTS = 400  # the centroids come from so many texts, and from ten of each class
TRIAL_SHARE = 0.4  # with few labels, the trial holds out this share of the folds
MOST_HELD_OUT = 300  # with many labels, at most so many texts are held out


def _windows(transformer: Transformer) -> Windows:
    tokeniser = parse_tokeniser(transformer.tokeniser)
    sample = tokeniser.encode("the")
    first = sample.special_tokens_mask.index(0)
    end = len(sample.ids) - sample.special_tokens_mask[::-1].index(0)
    before = sample.ids[:first] + tokeniser.encode(transformer.prompt().strip(), add_special_tokens=False).ids
    after = sample.ids[end:]
    room = min(transformer.max_tokens, WINDOW) - len(before) - len(after)
    return Windows(transformer.tokeniser, before, after, max(room, 1))


@dataclass(frozen=True)
class Tuning:
    weights: Arrays  # the trained weights, by their names in the transformer
    centre: Matrix
    classes: Matrix
    held_out: Indices  # rows of the task
    held_logits: Matrix  # a teacher that had not learned from those rows gave these

    def applied(self, teacher: Teacher, device: str) -> TunedTeacher:
        """The teacher with these weights. On a CPU it reads in 8 bits, where it can."""
        with quiet_lightning():
            import torch

            from domainvec.classify.tuning_network import read
            from domainvec.encode.quantising import Pooled, quantised

        gc.collect()  # Lightning's cycles of references still hold the tuned transformer, which may take a gigabyte
        transformer = Transformer(teacher.folder, device)
        body = Pooled(transformer.model)
        body.load_state_dict({name: torch.from_numpy(one) for name, one in self.weights.items()}, strict=False)
        graph = quantised(transformer) if device == "cpu" else None
        return TunedTeacher(_windows(transformer), graph or partial(read, body), self.centre, self.classes)


def _batches(sizes: Numbers, schedule: Schedule, share: float, random: np.random.Generator) -> list[Indices]:
    """Draw the batches of a tuning on this share of the labels. `sizes` has the tokens of each text's window."""
    size = max(schedule.batch * min(TOKENS_PER_TEXT / sizes.mean(), 1), 4)
    steps = max(schedule.epochs * len(sizes) / schedule.batch, share * FEWEST_STEPS)
    steps = math.ceil(min(steps, MOST_TOKENS / sizes.mean() / size))
    batches: list[Indices] = []
    while len(batches) < steps:
        order = random.permutation(len(sizes))
        epoch = []
        for near in np.array_split(order, math.ceil(len(order) / (SORTED_BATCHES * size))):
            noisy = sizes[near] * random.uniform(0.7, 1.3, len(near))
            epoch += np.array_split(near[noisy.argsort()], math.ceil(len(near) / size))
        batches += [epoch[at] for at in random.permutation(len(epoch))]
    return batches[:steps]


class _Tuner:
    """The tunings of one task, which share its windows and the work of the lower layers."""

    def __init__(self, transformer: Transformer, task: Task, checkpoints: Path | None) -> None:
        with quiet_lightning():
            from domainvec.classify.tuning_network import LowerLayers
            from domainvec.encode.quantising import Pooled

        self.task = task
        self.checkpoints = checkpoints
        self.device = str(transformer.model.device)
        self.cut = _windows(transformer)
        self.windows = self.cut(task.texts)
        self.names = [own[0] for own in self.cut(in_words(task.classes))]
        self.lower = LowerLayers(Pooled(transformer.model), Batch.of([self.names[0], self.windows[0][0]]))

    def _start(self, read: Callable[[Batch], Matrix], rows: Indices) -> tuple[Matrix, Matrix, Matrix]:
        """Give the texts' mean vector, each class's first vector, and the trust in each class's name."""
        has = indicators(self.task.labels[rows], len(self.names))
        is_early = (has * (has.cumsum(axis=0) <= 10)).any(axis=1)
        some = np.flatnonzero(is_early | (np.arange(len(rows)) < CENTROID_TEXTS))
        vectors = read(Batch.of([self.windows[at][0] for at in rows[some]]))
        centre = vectors.mean(axis=0)
        vectors = unit(vectors - centre)
        names = directions(read(Batch.of(self.names)))
        trusted = trust(names, vectors, has[some])
        centroids = np.sqrt(has.sum(axis=0))[:, None] * unit(has[some].T @ vectors + 1e-6)
        return centre, unit(centroids + NAME_WEIGHT * trusted[:, None] * names), trusted

    def _steps(self, rows: Indices, trusted: Matrix, random: np.random.Generator) -> list["Step"]:
        """Plan the steps, on these rows and the trusted names. A step reads one window of each of its texts."""
        from domainvec.classify.tuning_network import Step

        task = self.task
        good, their_labels = as_examples(trusted, task.multilabel)
        windows = [*(self.windows[at] for at in rows), *([self.names[at]] for at in good)]
        labels = np.concatenate([task.labels[rows], their_labels])
        weights = np.concatenate([task.weights[rows], trusted[good]], dtype=np.float32)
        sizes = np.array([len(own[0]) for own in windows])
        schedule = WITH_FEW if len(task.texts) < MANY_LABELS else WITH_MANY
        batches = _batches(sizes, schedule, len(rows) / len(task.texts), random)
        peak = RATE * math.sqrt(min(len(task.texts) / FULL_RATE_LABELS, 1))
        steps = []
        for number, chosen in enumerate(batches):
            shown = [windows[at][random.integers(len(windows[at]))] for at in chosen]
            done = (number + 0.5) / len(batches)
            rate = peak * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            steps.append(Step(shown, labels[chosen], weights[chosen], rate))
        return steps

    def tuned(self, held_out: Indices, seed: Sequence[int], name: str) -> Tuning:
        """Tune on all the rows that are not held out."""
        from domainvec.classify.tuning_network import TuningNetwork, UpperLayers

        task, classes = self.task, len(self.names)
        random = np.random.default_rng(seed)
        rows = random.permutation(np.setdiff1d(np.arange(len(task.texts)), held_out))
        upper = UpperLayers(self.lower)
        centre, start, trusted = self._start(upper.read, rows)
        priors = to_logits(class_shares(task.labels[rows], classes, task.weights[rows]), task.multilabel)
        scale = 10 if task.multilabel else min(5 * math.log2(classes + 2), 20)
        network = TuningNetwork(upper, centre, start, priors.astype(np.float32), scale)
        before = network.arrays()

        steps = self._steps(rows, trusted, random)
        self.lower.read(window for step in steps for window in step.windows)
        dropout_seed = int(random.integers(2**31))
        take_steps(network, steps.__getitem__, len(steps), dropout_seed, self.device, name, self.checkpoints)
        network.move_back(before, 1 - KEPT)

        learned = {key.removeprefix("upper.body."): one for key, one in network.arrays().items()}
        head = scale * unit(learned.pop("classes"))
        self.lower.public.to(self.device)  # Lightning leaves the shared modules on the CPU
        tuned = TunedTeacher(self.cut, upper.to(self.device).read, centre, head)
        if not task.multilabel:  # a class that this teacher never saw tells nothing of one that learns them all
            held_out = held_out[np.isin(task.labels[held_out], task.labels[rows])]
        return Tuning(learned, centre, head, held_out, tuned.logits([task.texts[at] for at in held_out]))


def tune(teacher: Teacher, task: Task, seed: int, checkpoints: Path | None = None) -> Tuning | None:
    """Tune the teacher. The result is None if the teacher is only a table, or if the tuning has diverged.

    Of many labels, a few are held out. Few labels are all needed, so there a trial tuning holds some out.
    """
    transformer = Transformer(teacher.folder, teacher.device)
    if transformer.is_static:
        return None
    tuner = _Tuner(transformer, task, checkpoints)
    held_out = np.empty(0, np.intp)
    is_tested = not task.card.get("labels_needed")
    has_many = len(task.texts) >= MANY_LABELS
    if is_tested and has_many:
        held_out = np.random.default_rng(seed).permutation(task.split(0).dev)[:MOST_HELD_OUT]
    tuning = tuner.tuned(held_out, [seed, 0], "tuning")
    if is_tested and not has_many:
        held_out = np.flatnonzero(task.folds < TRIAL_SHARE * task.fold_count - 0.5)
        held_out = task.split(0).dev if task.card["split"] == "given" else held_out
        trial = tuner.tuned(held_out, [seed, 1], "the trial tuning")
        tuning = replace(tuning, held_out=trial.held_out, held_logits=trial.held_logits)
    if not all(np.isfinite(one).all() for one in (*tuning.weights.values(), tuning.classes, tuning.held_logits)):
        log.warning("The teacher's tuning has diverged, so the student learns from the blend alone.")
        return None
    return tuning
