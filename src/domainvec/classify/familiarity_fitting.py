"""Fit how familiar a text is, by its cosine with the nearest class's centroid and by its share of new tokens."""

import itertools
from collections import Counter
from collections.abc import Mapping

import numpy as np
import regex

from domainvec.classify.trainer import TrainingSet
from domainvec.core.arrays import Matrix, unit
from domainvec.core.batch import Batch, Numbers
from domainvec.core.sharing import shared_ids
from domainvec.core.spelling import unknown_id
from domainvec.encode.pruning import spellings
from domainvec.encode.scripts import main_scripts, scripts
from domainvec.serve.familiarity import Fall, Familiarity, lengths, readable_shares, scores
from domainvec.serve.splitter import token_ids
from domainvec.serve.static_encoder import StaticEncoder

DIRECTIONS = 64  # a token's vector is stored in at most so many
# For a somewhat strange text and for a very strange one: the share that it loses, and in standard deviations of the
# labelled texts' scores, how far below their mean it loses that and over what distance.
NEAR, FAR = (0.3, 1.3, 0.3), (1.0, 3.4, 0.5)
LEAST_SPREAD, FEWEST_SCORES = 0.08, 10

_WORD = regex.compile(r"[\p{L}\p{N}\p{So}]")


def _traits(encoder: StaticEncoder, table: Matrix, is_known: Numbers, used: set[str]) -> Matrix:
    """`used` are the scripts that the model has met."""
    whole = np.linalg.norm(encoder.table, axis=1)
    readable, foreign = np.zeros((2, len(table)))
    for at, text in spellings(encoder.tokeniser).items():
        if _WORD.search(text):
            (readable if scripts(text) <= used else foreign)[at] = 1
    if (unknown := unknown_id(encoder.tokeniser)) is not None:
        readable[unknown], foreign[unknown] = 0, 1
    rest = np.maximum(whole**2 - np.square(table).sum(axis=1), 0)
    return np.column_stack([rest, whole, whole * ~is_known, readable, foreign]).astype(np.float32)


def fit_familiarity(encoder: StaticEncoder, counts: Mapping[str, float], train: TrainingSet) -> Familiarity | None:
    """Give None if the encoder cannot read most of the labelled texts.

    `counts` has the words that the domain text shares. A centroid is made only of tokens that three documents share.
    """
    texts, labels, sources = train.texts.raw, train.labels, train.sources
    batch = Batch.of(token_ids(encoder.tokeniser, texts))
    words = Batch.of(token_ids(encoder.tokeniser, [word for word, count in counts.items() if count]))
    is_known = np.isin(np.arange(len(encoder.table)), [*words.ids, *shared_ids(batch.ids, sources[batch.owners])])
    has = np.column_stack([labels, ~labels.any(axis=1)]) if labels.ndim == 2 else labels[:, None] == np.unique(labels)
    has = has[:, has.any(axis=0)].astype(np.float32)

    known = unit(batch.sums(encoder.table * is_known[:, None]))
    sums = has.T @ known
    directions = np.linalg.svd(unit(sums), full_matrices=False)[2][:DIRECTIONS].T
    table = (encoder.table @ directions).astype(np.float16).astype(np.float32)  # it is stored in half precision
    used = main_scripts(counts) | main_scripts(Counter(itertools.chain(*train.texts.tokens)))
    traits = _traits(encoder, table, is_known, used)
    text_traits = batch.sums(traits)
    if not (readable := float(np.median(readable_shares(text_traits)))):
        return None

    # Each text is scored as a new one would be, by centroids that it is left out of.
    whole = batch.sums(encoder.table)
    own = np.einsum("ij,ij->i", known, known)[:, None]
    products = whole @ sums.T - has * np.einsum("ij,ij->i", whole, known)[:, None]
    squares = np.square(sums).sum(axis=1) - has * (2 * known @ sums.T - own)
    cosines = (products / np.sqrt(np.maximum(squares, 1e-3))).max(axis=1) / lengths(whole @ directions, text_traits)
    found = scores(cosines, text_traits)[(has @ (has.sum(axis=0) > 1)) > 0]
    near = far = Fall(0, 0, 1)
    if len(found) >= FEWEST_SCORES:
        mean, spread = float(found.mean()), max(float(found.std()), LEAST_SPREAD)
        near, far = (Fall(depth, mean - below * spread, 1 / (width * spread)) for depth, below, width in (NEAR, FAR))
    sizes = train.shares.astype(np.float32)
    return Familiarity(encoder.tokeniser, table, traits, unit(sums) @ directions, sizes, near, far, readable / 2)
