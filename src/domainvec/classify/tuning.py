"""Tune the teacher on the labels, and test on held-out ones how far it can be trusted."""

import copy
import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from domainvec.classify.trainer import class_shares
from domainvec.core.arrays import Arrays, Batch, Matrix, Numbers, unit
from domainvec.core.decision import to_logits
from domainvec.core.pieces import parse_tokeniser
from domainvec.encode.teacher import Teacher
from domainvec.paper.lightning import quiet_lightning, take_steps
from domainvec.paper.measures import Indices
from domainvec.read.labels.task import Task
from domainvec.serve.student_model import TunedTeacher, Windows
from domainvec.serve.transformer import Transformer

log = logging.getLogger(__name__)


class Schedule(NamedTuple):
    epochs: int
    batch: int  # how many texts a step reads


MANY_LABELS = 1000
MANY_TOKENS = 130_000  # labelled texts with so many tokens get an epoch less
WITH_FEW, WITH_MANY, WITH_MANY_TOKENS = Schedule(6, 16), Schedule(3, 32), Schedule(2, 32)
RATE, WARM_UP = 1e-4, 0.1
MOST_TOKENS = 1_500_000  # a tuning ends once its steps have read so many
WINDOW = 128  # a window has so many tokens at most
TRAINED_WINDOWS = 4  # a step reads so many of a text's windows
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

        transformer = Transformer(teacher.folder, device)
        body = Pooled(transformer.model)
        body.load_state_dict({name: torch.from_numpy(one) for name, one in self.weights.items()}, strict=False)
        graph = quantised(transformer) if device == "cpu" else None
        return TunedTeacher(_windows(transformer), graph or partial(read, body), self.centre, self.classes)


def _batches(sizes: Numbers, schedule: Schedule, random: np.random.Generator) -> Iterator[Indices]:
    """Draw the batches of all epochs, as positions in `sizes`, which has each text's number of tokens."""
    for _ in range(schedule.epochs):
        order = random.permutation(len(sizes))
        batches = []
        for near in np.array_split(order, math.ceil(len(order) / (SORTED_BATCHES * schedule.batch))):
            noisy = sizes[near] * random.uniform(0.7, 1.3, len(near))
            batches += np.array_split(near[noisy.argsort()], math.ceil(len(near) / schedule.batch))
        yield from (batches[at] for at in random.permutation(len(batches)))


def _tuned(
    transformer: Transformer, task: Task, held_out: Indices, seed: Sequence[int], name: str, checkpoints: Path | None
) -> Tuning:
    """Tune on all the rows that are not held out. Each class's vector starts at its centroid."""
    with quiet_lightning():
        from domainvec.classify.tuning_network import Step, TuningNetwork, read
        from domainvec.encode.quantising import Pooled

    random = np.random.default_rng(seed)
    rows = random.permutation(np.setdiff1d(np.arange(len(task.texts)), held_out))
    labels, weights = task.labels[rows], task.weights[rows].astype(np.float32)
    cut = _windows(transformer)
    windows = cut([task.texts[at] for at in rows])
    public = Pooled(transformer.model)
    table = public.model[0].auto_model.get_input_embeddings()
    body = copy.deepcopy(public, {id(table): table})  # they share the table, which is never trained

    has = labels if task.multilabel else np.eye(len(task.classes))[labels]
    is_early = (has * (has.cumsum(axis=0) <= 10)).any(axis=1)
    some = np.flatnonzero(is_early | (np.arange(len(rows)) < CENTROID_TEXTS))
    vectors = read(body, Batch.of([windows[at][0] for at in some]))
    centre = vectors.mean(axis=0)
    centroids = unit(has[some].T @ unit(vectors - centre) + 1e-6)
    priors = to_logits(class_shares(labels, len(task.classes), task.weights[rows]), task.multilabel)
    scale = 10 if task.multilabel else min(5 * math.log2(len(task.classes) + 2), 20)
    network = TuningNetwork(body, centre, centroids, priors.astype(np.float32), scale)

    sizes = np.array([sum(map(len, own[:TRAINED_WINDOWS])) for own in windows])
    schedule = WITH_FEW
    if len(task.texts) >= MANY_LABELS:
        schedule = WITH_MANY if sizes.sum() < MANY_TOKENS else WITH_MANY_TOKENS
    batches = [*_batches(sizes, schedule, random)][: math.ceil(MOST_TOKENS / sizes.mean() / schedule.batch)]

    def step_of(number: int) -> Step:
        chosen, draw = batches[number], np.random.default_rng([*seed, number])
        shown = [[windows[at][n] for n in draw.permutation(len(windows[at]))[:TRAINED_WINDOWS]] for at in chosen]
        done = (number + 0.5) / len(batches)
        return Step(shown, labels[chosen], weights[chosen], RATE * min(done / WARM_UP, (1 - done) / (1 - WARM_UP)))

    device = str(transformer.model.device)
    take_steps(network, step_of, len(batches), int(random.integers(2**31)), device, name, checkpoints)

    learned = {key.removeprefix("body."): one.detach().cpu().numpy() for key, one in network.learned.items()}
    classes = scale * unit(learned.pop("classes"))
    tuned = TunedTeacher(cut, partial(read, body.to(device)), centre, classes)
    return Tuning(learned, centre, classes, held_out, tuned.logits([task.texts[at] for at in held_out]))


def tune(teacher: Teacher, task: Task, seed: int, checkpoints: Path | None = None) -> Tuning | None:
    """Tune the teacher. The result is None if the teacher is only a table, or if the tuning has diverged.

    Of many labels, a few are held out. Few labels are all needed, so there a trial tuning holds some out.
    """
    transformer = Transformer(teacher.folder, teacher.device)
    if transformer.is_static:
        return None
    held_out = np.empty(0, np.intp)
    is_tested = not task.card.get("labels_needed")
    has_many = len(task.texts) >= MANY_LABELS
    if is_tested and has_many:
        held_out = np.random.default_rng(seed).permutation(task.split(0).dev)[:MOST_HELD_OUT]
    tuning = _tuned(transformer, task, held_out, [seed, 0], "tuning", checkpoints)
    if is_tested and not has_many:
        held_out = np.flatnonzero(task.folds < TRIAL_SHARE * task.fold_count - 0.5)
        held_out = task.split(0).dev if task.card["split"] == "given" else held_out
        trial = _tuned(transformer, task, held_out, [seed, 1], "the trial tuning", checkpoints)
        tuning = replace(tuning, held_out=held_out, held_logits=trial.held_logits)
    if not all(np.isfinite(one).all() for one in (*tuning.weights.values(), tuning.classes, tuning.held_logits)):
        log.warning("The teacher's tuning has diverged, so the student learns from the blend alone.")
        return None
    return tuning
