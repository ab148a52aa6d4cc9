"""What a good engineer would try with a few labels. Each takes labelled texts, and gives a function that predicts."""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedKFold

from benchmarks.pieces import Part
from domainvec.classify.logistic import heads
from domainvec.core.arrays import Matrix, unit
from domainvec.core.texts import Texts
from domainvec.serve.terms import Terms
from domainvec.serve.transformer import is_e5

Predict = Callable[[list[str]], NDArray[Any]]
Features = Callable[[list[str]], Any]

C_VALUES, FOLDS = (0.3, 1, 3, 10, 30, 100, 300), 5
SETFIT_ROUNDS, SETFIT_STEPS = 20, 200  # its paper's pairs for each text; our cap


def _tuned_head(
    labels: NDArray[Any], features_from: Callable[[NDArray[np.intp]], tuple[Callable, Features]]
) -> Predict:
    """Logistic regression with balanced classes. Its C has the least cross-validated loss on the labels themselves.

    `features_from` learns from some rows. It gives the features of any rows, and those of new texts.
    """
    classes, numbers = np.unique(labels, return_inverse=True)
    weights, losses = 1 / np.bincount(numbers)[numbers], np.zeros(len(C_VALUES))
    for learn, check in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(numbers, numbers):
        of_rows, _ = features_from(learn)
        held_out = of_rows(check)
        for at, head in enumerate(heads(of_rows(learn), numbers[learn], len(classes), C_VALUES)):
            losses[at] -= weights[check] @ log_softmax(head(held_out), axis=1)[np.arange(len(check)), numbers[check]]
    of_rows, of_texts = features_from(every := np.arange(len(labels)))
    *_, head = heads(of_rows(every), numbers, len(classes), C_VALUES[: losses.argmin() + 1])
    return lambda texts: classes[head(of_texts(texts)).argmax(axis=1)]


def tfidf(train: Part) -> Predict:
    known = Texts.of(list(train.texts))

    def features_from(rows: NDArray[np.intp]) -> tuple[Callable, Features]:
        terms = Terms.fit(known.take(rows), len(set(train.labels)))
        return lambda which: terms.features(known.take(which)), lambda texts: terms.features(Texts.of(texts))

    return _tuned_head(train.labels, features_from)


def frozen(train: Part, encode: Callable[[list[str]], Matrix]) -> Predict:
    """A head on an encoder's vectors, less their mean and at length 1."""
    known = unit(encode(list(train.texts)))

    def features_from(rows: NDArray[np.intp]) -> tuple[Callable, Features]:
        mean = known[rows].mean(axis=0)
        return lambda which: unit(known[which] - mean), lambda texts: unit(unit(encode(texts)) - mean)

    return _tuned_head(train.labels, features_from)


def wordllama_vectors() -> Callable[[list[str]], Matrix]:
    import wordllama

    # Its wheel holds the tokeniser in the layout of its cache, and would otherwise download it again.
    return wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent, disable_download=True).embed


def setfit(train: Part, body: Path, steps: int = SETFIT_STEPS) -> Predict:
    """It trains on a GPU if there is one, and as our teacher does in bfloat16 if the processor has that."""
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    from benchmarks.packing import pack_batches

    numbers = np.unique(train.labels, return_inverse=True)[1]
    prefix = "query: " if is_e5(body) else ""
    is_half = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    model = SetFitModel.from_pretrained(str(body))
    pack_batches(model.model_body[0].auto_model)
    with tempfile.TemporaryDirectory() as scratch:
        settings = TrainingArguments(scratch, num_iterations=SETFIT_ROUNDS, save_strategy="no", show_progress_bar=False)
        settings.max_steps = min(steps, math.ceil(2 * SETFIT_ROUNDS * len(numbers) / settings.embedding_batch_size))
        texts = [prefix + text for text in train.texts]
        trainer = Trainer(model, settings, Dataset.from_dict({"text": texts, "label": numbers.tolist()}))
        with torch.autocast("cpu", torch.bfloat16, is_half, cache_enabled=False):
            trainer.train_embeddings(texts, numbers.tolist())
    del model.model_body[0].auto_model.forward  # it predicts as the library has it
    # So it has the tuned head that the others have.
    return frozen(train, lambda texts: model.encode([prefix + text for text in texts]))
