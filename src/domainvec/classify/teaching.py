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
from domainvec.core.texts import Texts
from domainvec.encode.fitted import FittedVectors
from domainvec.encode.teacher import Teacher
from domainvec.encode.token_table import read_table
from domainvec.paper.lightning import quiet_lightning, take_steps
from domainvec.serve.splitter import Splitter, token_ids, with_narrowing

SYMBOLS = 500  # the student's tokeniser gains at most so many
FEATURES = 128
EPOCHS, MOST_EPOCHS, STEPS = 3, 8, 800  # a small pool gets more epochs, toward so many steps
MANY_LABELS = 2000  # from so many on, the committee knows enough to be worth twice the epochs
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


def teachers_rows(teacher: Path, tokeniser: str) -> Matrix:
    """Give each token its row in the teacher's input table. Tokens match by name, since pruning changes their ids."""
    pieces = read_table(teacher)
    places = parse_tokeniser(pieces.tokeniser).get_vocab()
    rows = np.zeros((id_count(tokeniser), pieces.table.shape[1]), np.float32)
    for name, at in parse_tokeniser(tokeniser).get_vocab().items():
        rows[at] = pieces.table[places[name]] if name in places else pieces.rows([name])[0]  # an added emoji
    return rows


def _features(rows: Matrix, counts: Numbers, width: int) -> Matrix:
    """Give the principal components of the rows, partly whitened. Common tokens count more."""
    weights = np.sqrt(counts) + 1e-4
    weights = (weights / weights.sum()).astype(np.float32)
    rows = rows - weights @ rows
    variances, directions = (found[..., ::-1][..., :FEATURES] for found in np.linalg.eigh((rows.T * weights) @ rows))
    features = rows @ (directions / np.maximum(variances, variances[0] / 1000) ** 0.25)
    return np.ascontiguousarray(features / (2 * np.sqrt(weights @ np.square(features[:, :width]).mean(axis=1))))


def _batches(lengths: NDArray[np.int64], labels: int, random: np.random.Generator) -> list[NDArray[np.intp]]:
    """Draw the batches of all epochs. The texts of a batch have a like length."""
    count = min(max(len(lengths) // BATCH, FEWEST_BATCHES), len(lengths))
    batches = []
    fewest = 2 * EPOCHS if labels >= MANY_LABELS else EPOCHS
    for _ in range(int(np.clip(math.ceil(STEPS / count), fewest, MOST_EPOCHS))):
        order = np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths)))
        epoch = []
        for rows in np.array_split(order, count):
            epoch += np.array_split(rows, min(len(rows) * lengths[rows].max() // TOKENS_AT_ONCE + 1, len(rows)))
        batches += [epoch[at] for at in random.permutation(len(epoch))]
    return batches


def teach(
    teacher: Teacher, tokeniser: str, labelled: LabelledPool, labels: int, seed: int, checkpoints: Path | None = None
) -> StudentWeights:
    """`labels` is the number of labelled texts that the committee learned from."""
    with quiet_lightning():
        import torch

        from domainvec.classify.student_network import WIDTH, Step, StudentNetwork

    pool, multilabel = labelled.pool, labelled.mix["decision"]["thresholds"] is not None
    ids = Splitter(tokeniser)(Texts(pool.texts))
    rows = ids.rows()
    size = id_count(tokeniser)
    whole = Batch.of(rows[: len(pool.sources)])
    shared = np.isin(np.arange(size), shared_ids(whole.ids, pool.sources[whole.owners]))
    counts = np.bincount(ids.ids, minlength=size) * shared
    features = _features(teachers_rows(teacher.folder, tokeniser), counts, WIDTH)

    logits = labelled.logits if multilabel else labelled.logits - labelled.logits.mean(axis=1, keepdims=True)
    temperature = float(np.clip(logits[: len(pool.sources)].std(axis=0).mean() / SPREAD, *TEMPERATURES))
    random = np.random.default_rng(seed)
    batches = _batches(ids.lengths, labels, random)

    def step_of(number: int) -> Step:
        chosen = batches[number]
        return Step(Batch.of([rows[at] for at in chosen]), logits[chosen] / temperature, 1 - number / len(batches))

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network = StudentNetwork(features, shared, logits.shape[1], multilabel)
    take_steps(network, step_of, len(batches), seed, teacher.device, "teaching", checkpoints)

    weights = network.weights()
    coefficients, intercepts = weights.head
    return weights._replace(head=Head(temperature * coefficients, temperature * intercepts + offsets(labelled.mix)))
