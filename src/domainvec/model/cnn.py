"""Kim's CNN, forward only. In classifiers/, cnn_torch.py has its oracle, and cnn_kernels.py the filters' layout."""

from collections.abc import Mapping

import numpy as np

from domainvec.model.embedding import Batch, Matrix
from domainvec.model.head import Head

WIDTHS = (3, 4, 5)
FILTERS = 100
WINDOWS_AT_ONCE = 512  # their scores stay in the processor's cache

Weights = Mapping[str, Matrix]  # filters, bias, output.weight, output.bias


def _best_windows(projected: Matrix, batch: Batch) -> Matrix:
    """`projected` has, for each tap, a row per word and then one of zeros. A window sums over its taps."""
    width, count = len(projected), len(batch.lengths)
    # With width − 1 blanks around each sentence, every window overlaps exactly one.
    windows = batch.lengths + width - 1
    firsts, total = np.cumsum(windows) - windows, int(windows.sum())
    stream = np.full(total + width - 1, -1)
    stream[np.arange(len(batch.ids)) + np.repeat(np.arange(1, count + 1) * (width - 1), batch.lengths)] = batch.ids

    best = np.full((count, projected.shape[2]), -np.inf, np.float32)
    for start in range(0, total, WINDOWS_AT_ONCE):
        stop = min(start + WINDOWS_AT_ONCE, total)
        scores = projected[0].take(stream[start:stop], axis=0)
        for tap in range(1, width):
            scores += projected[tap].take(stream[start + tap : stop + tap], axis=0)
        touched = slice(np.searchsorted(firsts, start, "right") - 1, np.searchsorted(firsts, stop))
        parts = np.maximum.reduceat(scores, np.maximum(firsts[touched] - start, 0), axis=0)
        np.maximum(best[touched], parts, out=best[touched])
    return best


def pool(table: Matrix, filters: Matrix, batch: Batch) -> Matrix:
    """The vectors are static, so each word of `table` is projected once onto each tap."""
    padded = np.vstack([table, np.zeros((1, table.shape[1]), np.float32)])
    groups = np.split(filters.reshape(sum(WIDTHS), FILTERS, -1), np.cumsum(WIDTHS)[:-1])
    return np.hstack([_best_windows(padded @ taps.transpose(0, 2, 1), batch) for taps in groups])


def output(weights: Weights) -> Head:
    return Head(weights["output.weight"].T, weights["output.bias"])


def logits(weights: Weights, table: Matrix, batch: Batch) -> Matrix:
    return output(weights)(np.maximum(pool(table, weights["filters"], batch) + weights["bias"], 0))
