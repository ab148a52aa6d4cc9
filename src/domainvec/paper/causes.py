"""Why a study may have measured nothing. Such a study decides no claim."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from domainvec.paper.findings import GUESS, Findings
from domainvec.paper.intervals import LEVEL

HOPELESS_PER_FOLD = 2  # A test with fewer sentences of the positive class is too small to judge by.
HARDLY_KNOWN = 0.1  # The vectors must know this share of the task's distinct tokens.
FEW_DISTINCT = 100
SHUFFLES = 1000
CHANCE = (1 - LEVEL) / 2  # An interval leaves this out on one side, and the shuffles ask for no more proof.


def per_fold(found: Findings, fold: str) -> NDArray[np.int64]:
    """Count the sentences of each class in the dev or test fold, with a row per run."""
    task = found.task
    folds = (task.labels[getattr(task.split(run), fold)] for run in found.distinct_runs)
    return np.array([y.sum(axis=0) if task.multilabel else np.bincount(y, minlength=len(task.classes)) for y in folds])


def _by_chance(found: Findings) -> float:
    """Estimate how often the model's labels, dealt out to the sentences at random, would score as well."""
    truth, predicted = found.tested
    random = np.random.default_rng(0)
    real = found.f1(truth, predicted)
    dealt = [found.f1(truth, random.permutation(predicted)) for _ in range(SHUFFLES)]
    return float(np.mean(np.array(dealt) >= real))


def _on_guessing(found: Findings) -> Iterator[str]:
    """Under macro F1, answers at random beat always giving the same one, so a lead over that may prove nothing."""
    task = found.task
    model = found.level(found.exported.method).difference
    guess = found.level(GUESS.method).difference
    chance = _by_chance(found)
    if model > guess and chance <= CHANCE:
        return
    way_out = "Check that the labels belong to their sentences, or label more."
    tested = len(found.tested_rows)
    if task.card["split"] != "given" and tested < len(task.texts):
        way_out = f"Only {tested:,} of the {len(task.texts):,} sentences were tested, so set runs: 10 first. {way_out}"
    if found.gap(found.exported.method, GUESS.method).verdict == "supported":
        yield (
            f"The best model scores {model:.3f}, which beats the {guess:.3f} of always giving the same answer. But it "
            f"does not stand apart from guessing at random: {chance:.0%} of the shuffles of its answers score as well. "
            f"{way_out}"
        )
    else:
        yield (
            f"The best model cannot be told apart from guessing: it scores {model:.3f}, and always giving the same "
            f"answer scores {guess:.3f}. {way_out}"
        )


def causes(found: Findings) -> Iterator[str]:
    """Give each reason to trust none of the scores. The most telling comes first."""
    task = found.task
    total = len(task.texts)
    known = max(coverage["words"] for card in found.cells.values() if (coverage := card["coverage"]))
    if known < HARDLY_KNOWN:
        yield (
            f"The vectors know {f'only {known:.0%}' if known >= 0.005 else 'none'} of the words in the labelled "
            "sentences. Check that the texts and the task are in one language and encoding."
        )
    if 2 * (repeated := task.card["repeated_across_folds"]) > total:
        yield (
            f"{repeated:,} of the {total:,} sentences are repeated in another part of the split, so the scores "
            "reward memory. Remove the repeats."
        )
    if (distinct := task.card.get("distinct", total)) < min(FEW_DISTINCT, total / 2):
        yield (
            f"The {total:,} labelled sentences are only {distinct} distinct ones, repeated: too few to judge by. "
            "Label other sentences."
        )
    if task.positive is not None and (held := per_fold(found, "test")[:, task.positive].mean()) < HOPELESS_PER_FOLD:
        yield (
            f"A test has {f'only {held:.2g}' if held else 'no'} sentence of the positive class "
            f"“{task.classes[task.positive]}”, too few to judge by. Label more of them."
        )
    yield from _on_guessing(found)
