"""Teach the student the committee's logits of the pool."""

import json
import math
import unicodedata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from domainvec.classify.committee import LabelledPool, offsets
from domainvec.classify.student_graph import StudentWeights
from domainvec.core.arrays import Batch, Matrix, Numbers
from domainvec.core.layers import Head
from domainvec.core.pieces import id_count, parse_tokeniser, unknown_id
from domainvec.core.sharing import shared_ids
from domainvec.encode.fitted import FittedVectors
from domainvec.paper.lightning import quiet_lightning, take_steps
from domainvec.serve.splitter import token_ids, with_narrowing

SYMBOLS = 500  # the student's tokeniser gains at most so many
FEATURES = 256
EPOCHS, MOST_EPOCHS, STEPS = 4, 8, 1400  # a small pool gets more epochs, toward so many steps
BATCH = 128  # a step reads so many texts
FEWEST_BATCHES = 40  # an epoch has at least so many steps
TOKENS_AT_ONCE = 20_000  # a batch of long texts is split to hold about so many
SPREAD, TEMPERATURES = 1.25, (0.5, 4)  # the logits are divided to this standard deviation, by a number in this range


def student_tokeniser(vectors: FittedVectors) -> str:
    """The teacher's tokeniser, with no special tokens around a text, and with the domain's emoji that it lacks."""
    assert vectors.pairs
    description = vectors.pairs.tokeniser
    tokeniser = Tokenizer.from_str(json.dumps(json.loads(description) | {"post_processor": None}))
    symbols = [word for word in vectors.space.words if len(word) == 1 and unicodedata.category(word) == "So"]
    symbols = [word for word in symbols if vectors.counts.get(word)]
    unknown = unknown_id(description)
    lacking = [word for word, ids in zip(symbols, token_ids(description, symbols), strict=True) if unknown in ids]
    tokeniser.add_tokens(lacking[:SYMBOLS])
    tokeniser.enable_padding(pad_id=0, pad_token=tokeniser.id_to_token(0))
    return with_narrowing(tokeniser.to_str())


def _word_rows(vectors: FittedVectors, names: dict[str, int]) -> Matrix:
    """For each token, the vector of the word that it spells, or else of the base model's piece."""
    space = vectors.space
    rows = np.zeros((max(names.values()) + 1, space.dim), np.float32)
    pieces = parse_tokeniser(space.pieces.tokeniser).get_vocab() if space.pieces else {}
    for name, at in names.items():
        if (word := name.lstrip("▁Ġ").lower()) in space:
            rows[at] = space.matrix[space.index[word]]
        elif space.pieces and name in pieces:
            rows[at] = space.pieces.table[pieces[name]] + space.pieces.shift
    return rows


def _features(vectors: FittedVectors, tokeniser: str, counts: Numbers, width: int) -> Matrix:
    """The principal components of each token's rows in DISTILLED and in the word vectors, partly whitened."""
    assert vectors.pairs
    distilled = vectors.pairs.table[: len(vectors.pairs.table) - len(vectors.pairs.pairs)]
    distilled = np.pad(distilled, ((0, len(counts) - len(distilled)), (0, 0)))
    weights = np.sqrt(counts) + 1e-4
    weights = (weights / weights.sum()).astype(np.float32)
    parts = [part - weights @ part for part in (distilled, _word_rows(vectors, parse_tokeniser(tokeniser).get_vocab()))]
    both = np.hstack([part / np.sqrt(weights @ np.square(part).sum(axis=1) + 1e-12) for part in parts])
    variances, directions = (found[..., ::-1][..., :FEATURES] for found in np.linalg.eigh((both.T * weights) @ both))
    features = both @ (directions / np.maximum(variances, variances[0] / 1000) ** 0.25)
    return np.ascontiguousarray(features / (2 * np.sqrt(weights @ np.square(features[:, :width]).mean(axis=1))))


def _batches(lengths: NDArray[np.int64], random: np.random.Generator) -> list[NDArray[np.intp]]:
    """Draw the batches of all epochs. The texts of a batch have a like length."""
    count = min(max(len(lengths) // BATCH, FEWEST_BATCHES), len(lengths))
    batches = []
    for _ in range(int(np.clip(math.ceil(STEPS / count), EPOCHS, MOST_EPOCHS))):
        order = np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths)))
        epoch = []
        for rows in np.array_split(order, count):
            epoch += np.array_split(rows, min(len(rows) * lengths[rows].max() // TOKENS_AT_ONCE + 1, len(rows)))
        batches += [epoch[at] for at in random.permutation(len(epoch))]
    return batches


def teach(
    vectors: FittedVectors,
    tokeniser: str,
    labelled: LabelledPool,
    seed: int,
    device: str = "cpu",
    checkpoints: Path | None = None,
) -> StudentWeights:
    with quiet_lightning():
        import torch

        from domainvec.classify.student_network import WIDTH, Step, StudentNetwork

    pool, multilabel = labelled.pool, labelled.mix["decision"]["thresholds"] is not None
    ids = Batch.of(token_ids(tokeniser, pool.texts))
    rows = ids.rows()
    size = id_count(tokeniser)
    whole = Batch.of(rows[: len(pool.sources)])
    shared = np.isin(np.arange(size), shared_ids(whole.ids, pool.sources[whole.owners]))
    features = _features(vectors, tokeniser, np.bincount(ids.ids, minlength=size) * shared, WIDTH)

    logits = labelled.logits if multilabel else labelled.logits - labelled.logits.mean(axis=1, keepdims=True)
    temperature = float(np.clip(logits[: len(pool.sources)].std(axis=0).mean() / SPREAD, *TEMPERATURES))
    random = np.random.default_rng(seed)
    batches = _batches(ids.lengths, random)

    def step_of(number: int) -> Step:
        chosen = batches[number]
        return Step(Batch.of([rows[at] for at in chosen]), logits[chosen] / temperature, 1 - number / len(batches))

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network = StudentNetwork(features, shared, logits.shape[1], multilabel)
    take_steps(network, step_of, len(batches), seed, device, "teaching", checkpoints)

    convolution, head = (
        Head(layer.weight.detach().cpu().numpy().T, layer.bias.detach().cpu().numpy())
        for layer in (network.convolution, network.head)
    )
    head = Head(temperature * head.coefficients, temperature * head.intercepts + offsets(labelled.mix))
    return StudentWeights(network.table(), convolution, head)
