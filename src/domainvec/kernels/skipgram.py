"""The numba engine: skip-gram with negative sampling, on gensim's schedule.

It differs from gensim in one way. All the context words of a position share one draw of negatives
(Ji et al. 2016, arXiv:1604.04661), so an update is a small matrix product that stays in registers.
"""

import functools
import itertools
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from domainvec.core.checkpoint import Checkpoint
from domainvec.kernels import simd
from domainvec.kernels.compiled import compiled
from domainvec.kernels.simd import if_less, pointers, prefetch, registers, row, splat, totals, with_lane
from domainvec.progress import Progress
from domainvec.read.space import Matrix
from domainvec.read.text.corpus import END, Ids, TrainingText
from domainvec.settings import Word2VecSettings

log = logging.getLogger(__name__)

# These are gensim's defaults.
NEGATIVES = 5
SUBSAMPLE = 1e-3
NOISE_POWER = 0.75
FIRST_RATE, LAST_RATE = 0.025, 0.0001
MAX_LOGIT = 6

TARGETS = 1 + NEGATIVES
LOOK_AHEAD = 6  # positions; that word's row is fetched before a window reaches it
NOISE_SLOTS_PER_WORD = 16


@numba.njit(inline="always")
def sigmoid(x: Any) -> Any:
    """A Padé approximant. Up to MAX_LOGIT it is within 0.0003, closer than gensim's table."""
    square = x * x
    return x * ((square + 420) * square + 15120) / ((square * 60 + 6720) * square + 60480) + 0.5


@functools.cache
def kernel(width: int, window: int) -> Callable[..., None]:
    """Compile the update for one padded width, so that its loops have constant bounds."""
    chunks, max_context = width // simd.LANES, 2 * window

    @compiled(simd)
    def update(
        inputs: Matrix, outputs: Matrix, ids: Ids, targets: Ids, reach: Ids, rate: np.float32, steps: Matrix, held: bool
    ) -> None:
        """Each position's context words learn to tell its targets[0], the word itself, from the other targets.

        While the inputs are `held`, only the outputs learn.
        """
        sums, old = registers(TARGETS), registers(TARGETS)
        target, coming, context = pointers(TARGETS), pointers(TARGETS), pointers(max_context)
        truth = with_lane(splat(0), 0, 1)
        for at in range(len(ids) - 1):
            if ids[at] == END:
                continue
            size = 0
            for step in (-1, 1):
                for other in range(at + step, at + step * (reach[at] + 1), step):
                    if ids[other] == END:  # the block ends in END, so ids[-1] stops the walk to the left too
                        break
                    context[size] = row(inputs, ids[other])
                    size += 1
            rates = splat(rate)
            for k in range(TARGETS):
                target[k], coming[k] = row(outputs, targets[at, k]), row(outputs, targets[at + 1, k])
                if k > 0 and targets[at, k] == ids[at]:  # a word is not its own negative
                    rates = with_lane(rates, k, 0)
            entering = row(inputs, max(ids[min(at + LOOK_AHEAD, len(ids) - 1)], 0))

            for i in range(size):  # the logits, and their gradients
                for k in range(TARGETS):
                    sums[k] = splat(0)
                for d in range(chunks):
                    for k in range(TARGETS):
                        sums[k] += context[i][d] * target[k][d]
                logits = totals(sums, TARGETS)
                gradients = (truth - sigmoid(logits)) * rates
                row(steps, i)[0] = if_less(logits * logits, splat(MAX_LOGIT**2), gradients, splat(0))

            for d in range(chunks):  # both updates, from the old values
                for k in range(TARGETS):
                    old[k], sums[k] = target[k][d], splat(0)
                    prefetch(coming[k], d)
                prefetch(entering, d)
                for i in range(size):
                    before = after = context[i][d]
                    for k in range(TARGETS):
                        after += old[k] * steps[i, k]
                        sums[k] += before * steps[i, k]
                    context[i][d] = before if held else after
                for k in range(TARGETS):
                    target[k][d] += sums[k]

    return update


@numba.njit(inline="always")
def _below(limit: int, seed: np.uint64, count: int) -> int:
    """Give number `count` of the seed's SplitMix64 sequence, brought below `limit`."""
    bits = seed + np.uint64(count) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int32((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]


@compiled()
def draw(block: Ids, keep: NDArray[np.float32], noise: Ids, window: int, seed: np.uint64) -> tuple[Ids, Ids, Ids]:
    """Draw all that is random in a block: the words that are kept, their targets, and how far each window reaches.

    `noise` is shuffled, so a position's negatives can be neighbours in it, which costs one cache miss and not five.
    """
    ids, size = np.empty(len(block) + 1, np.int32), 0
    for at in range(len(block)):
        ids[size] = block[at]
        if _below(2**24, seed, -1 - at) < keep[block[at]] * 2**24:
            size += 1
    ids[size] = END
    targets, reach = np.empty((size + 1, TARGETS), np.int32), np.empty(size + 1, np.int32)
    for at in range(size + 1):
        targets[at, 0], reach[at] = ids[at], 1 + _below(window, seed, 2 * at)
        slot = _below(len(noise) - NEGATIVES + 1, seed, 2 * at + 1)
        for k in range(NEGATIVES):
            targets[at, 1 + k] = noise[slot + k]
    return ids[: size + 1], targets, reach


def keep_probabilities(counts: NDArray[np.int64]) -> NDArray[np.float32]:
    """Give each word's chance to survive gensim's subsampling. The last entry is for END, which is always kept."""
    ratio = SUBSAMPLE * counts.sum() / counts
    return np.append(np.minimum(np.sqrt(ratio) + ratio, 1), 1).astype(np.float32)


def noise_table(counts: NDArray[np.int64]) -> Ids:
    """List the word ids, each as often as it should be drawn as a negative."""
    weights = np.cumsum(counts**NOISE_POWER)
    slots = np.rint(weights / weights[-1] * NOISE_SLOTS_PER_WORD * len(counts)).astype(np.int64)
    return np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(slots, prepend=0))


def _schedule(text: TrainingText, phases: list[tuple[int, bool]]) -> Iterator[tuple[np.float32, bool]]:
    """Give each block's learning rate, and whether the inputs are held."""
    for epochs, held in phases:
        for done in range(epochs * len(text)):
            yield np.float32(FIRST_RATE - (FIRST_RATE - LAST_RATE) * done / (epochs * len(text))), held


def train_skipgram(
    text: TrainingText,
    dim: int,
    settings: Word2VecSettings,
    seed: int,
    threads: int,
    start: Matrix | None,
    folder: Path | None,
) -> Matrix:
    """Threads share the weights without locks, as in gensim, so only one thread is deterministic.

    A block's random numbers follow from its number, so a checkpoint in `folder` needs only the weights.
    """
    random = np.random.default_rng(seed)
    inputs, outputs = simd.aligned_zeros(len(text.words), dim), simd.aligned_zeros(len(text.words), dim)
    inputs[:, :dim] = (random.random((len(inputs), dim), np.float32) * 2 - 1) / dim if start is None else start
    keep, noise = keep_probabilities(text.counts), random.permutation(noise_table(text.counts))
    update = kernel(inputs.shape[1], settings.window)
    phases = [(settings.epochs, False)] if start is None else [(1, True), (settings.epochs, False)]
    total = sum(epochs for epochs, _ in phases) * len(text)
    seeds = random.integers(2**64, size=total, dtype=np.uint64)

    checkpoint = Checkpoint(folder, "weights.npz")
    weights: dict[str, Any] = {"inputs": inputs[:, :dim], "outputs": outputs[:, :dim]}
    first = 0
    if file := checkpoint.found():
        with np.load(file) as saved:
            first = int(saved["done"])
            for name, matrix in weights.items():
                matrix[:] = saved[name]
        log.info(f"Resuming after block {first:,}")
    progress, lock = Progress("blocks of word2vec", total - first), threading.Lock()
    schedule = itertools.islice(_schedule(text, phases), first, None)
    blocks = zip(range(first, total), text.endless(first), schedule, strict=False)

    def work(_: int) -> None:
        steps = simd.aligned_zeros(2 * settings.window, TARGETS)
        while True:
            with lock:
                if (taken := next(blocks, None)) is None:
                    return
                number, block, (rate, held) = taken
                checkpoint.save_if_due(functools.partial(np.savez, done=number, **weights))
                progress.add()
            update(inputs, outputs, *draw(block, keep, noise, settings.window, seeds[number]), rate, steps, held)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, range(threads)))
    return inputs[:, :dim]
