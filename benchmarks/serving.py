"""The speed of what users run most, each beside its peer: `predict`, `transform`, the teacher's pass and `fit`."""

import itertools
import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import domainvec
from benchmarks.data import MINILM, Data
from benchmarks.timing import Row, around, command, faster, in_turns, seconds, size
from domainvec.data.files.base_model import model_folder
from domainvec.data.files.documents import documents
from domainvec.data.text.sentences import sentences
from domainvec.vectors.teacher import Teacher

LEARNED, TIMED = 60_000, 30_000  # sentences of the domain text, at most
SAMPLE = 1024  # of the timed ones, for the transformer
SHORT_TEXTS, SHORT_WORDS = 1000, 10
LABELS, SETFIT_STEPS = 200, 6


@contextmanager
def _one_thread() -> Iterator[None]:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield


@cache
def _sentences(data: Data) -> tuple[list[str], list[str]]:
    """Distinct sentences, in the text's order: some for the vectors to learn from, and later ones to be timed on."""
    found = (sentence for document in documents(data.sources["domain"][0]) for sentence in sentences(document.plain()))
    distinct = [*dict.fromkeys(itertools.islice(found, 2 * (LEARNED + TIMED)))][: LEARNED + TIMED]
    cut = len(distinct) * LEARNED // (LEARNED + TIMED)
    return distinct[:cut], distinct[cut:]


def _sample(data: Data) -> list[str]:
    texts = _sentences(data)[1]
    return texts[:: max(len(texts) // SAMPLE, 1)][:SAMPLE]


@cache
def _vectors(data: Data) -> domainvec.DomainVectors:
    return domainvec.DomainVectors(MINILM).fit(_sentences(data)[0])


@cache
def _as_it_comes(data: Data) -> tuple[float, Any]:
    """The time of sentence-transformers' `encode` on the sample, and its vectors."""
    from sentence_transformers import SentenceTransformer

    model, sample = SentenceTransformer(MINILM, device="cpu"), _sample(data)
    model.encode(sample[:32])
    start, vectors = time.process_time(), model.encode(sample)
    return time.process_time() - start, vectors


def _rates(what: str, baseline: float, ours: float) -> Row:
    return what, f"{baseline:,.0f}", f"{ours:,.0f}", f"{ours / baseline:.1f}×"


def _newly_loaded(folder: Path, method: str, batches: list[list[str]]) -> float:
    """So that it remembers no word from an earlier round. Loading is not timed."""
    action = getattr(domainvec.load(folder), method)
    action(["A qzxv."])
    return seconds(lambda: [action(batch) for batch in batches])


@_one_thread()
def _predict(data: Data, best: Path) -> list[Row]:
    texts, sample, reader = _sentences(data)[1], _sample(data), Teacher(model_folder(MINILM, None)).transformer
    own, tuned = in_turns(partial(_newly_loaded, best, "predict", [texts]), partial(seconds, partial(reader, sample)))
    peers = {"at its best": tuned, "as it comes": _as_it_comes(data)[0]}
    return [
        _rates(f"`predict`, sentences a second, against MiniLM {name}", len(sample) / took, len(texts) / own)
        for name, took in peers.items()
    ]


def predict(data: Data) -> Iterator[Row]:
    best, sentence = data.scratch / "best", data.scratch / "sentence.txt"
    # Fewer runs and epochs change only the weights' values.
    domainvec.TextClassifier(_vectors(data), runs=1, epochs=2).fit(data.task.texts, data.task.labels).save(best)
    yield size("the export", best)
    yield from _predict(data, best)

    sentence.write_text(data.task.texts[0], encoding="utf-8")
    programs = (
        (sys.executable, "-c", "import torch"),
        (Path(sys.executable).with_name("domainvec"), "predict", best, sentence),
    )
    times = in_turns(*(lambda program=program: command(*program, OMP_NUM_THREADS="1").cpu for program in programs))
    yield faster("`predict` on one sentence from a cold start, against `import torch`", *times)


def transform(data: Data) -> Iterator[Row]:
    from model2vec import StaticModel

    folder, texts = data.scratch / "encoder", _sentences(data)[1]
    _vectors(data).save_pretrained(folder)
    encode = partial(StaticModel.from_pretrained(folder).encode, use_multiprocessing=False)

    def times(batches: list[list[str]]) -> list[float]:
        theirs = partial(seconds, lambda: [encode(batch) for batch in batches])
        with _one_thread():
            return in_turns(theirs, partial(_newly_loaded, folder, "transform", batches))

    yield _rates("`transform`, sentences a second, against model2vec", *(len(texts) / t for t in times([texts])))
    short = [[" ".join(text.split()[:SHORT_WORDS])] for text in texts[:SHORT_TEXTS]]
    yield faster(
        "`transform` of one short text, against model2vec", *(t / len(short) * 1e6 for t in times(short)), "µs"
    )


def teacher(data: Data) -> Iterator[Row]:
    ours, sample = Teacher(model_folder(MINILM, None)), _sample(data)

    def first_reading() -> float:
        ours._cache = data.fresh("teacher")
        return seconds(partial(ours, sample))

    with _one_thread():
        ours.transformer(sample[:32])
        own, theirs = around(first_reading, lambda: _as_it_comes(data)[0])
    yield _rates(
        "the teacher's sentences a second, against `encode` as it comes", len(sample) / theirs, len(sample) / own
    )
    yield (
        "the least cosine of their vectors",
        "–",
        f"{(ours(sample) * _as_it_comes(data)[1]).sum(axis=1).min():.4f}",
        "–",
    )


def _setfit(data: Data, texts: list[str], labels: list[int], bfloat16: bool) -> float:
    """The time of a few steps, scaled to all of its default schedule. Its first step and its head are left out."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from setfit.sampler import ContrastiveDataset
    from transformers import TrainerCallback

    ends = []

    class Clock(TrainerCallback):
        def on_step_end(self, *_: Any, **__: Any) -> None:
            ends.append(time.process_time())

    settings = TrainingArguments(
        str(data.fresh("setfit")), max_steps=SETFIT_STEPS + 1, save_strategy="no", show_progress_bar=False
    )
    model = SetFitModel.from_pretrained(str(model_folder(MINILM, None)), device="cpu")
    trainer = Trainer(model, settings, Dataset.from_dict({"text": texts, "label": labels}), callbacks=[Clock()])
    with torch.autocast("cpu", torch.bfloat16, bfloat16, cache_enabled=False), redirect_stdout(sys.stderr):
        trainer.train_embeddings(texts, labels)
    pairs = ContrastiveDataset(texts, labels, False, sampling_strategy=settings.sampling_strategy)
    steps = math.ceil(len(pairs) / settings.embedding_batch_size) * settings.embedding_num_epochs
    return (ends[-1] - ends[0]) / SETFIT_STEPS * steps


def fit(data: Data) -> Iterator[Row]:
    drawn = np.random.default_rng(0).permutation(len(data.task.texts))[:LABELS]
    texts, labels = [data.task.texts[at] for at in drawn], data.task.labels[drawn].tolist()
    domainvec.TextClassifier(_vectors(data), runs=1, epochs=1).fit(texts, labels)  # imports and compiles
    ours = partial(domainvec.TextClassifier(_vectors(data)).fit, texts, labels)
    with _one_thread():
        own, *theirs = around(
            partial(seconds, ours), *(partial(_setfit, data, texts, labels, b) for b in (False, True))
        )
    yield (
        f"`fit` on {LABELS} labels, against SetFit",
        f"{min(theirs):,.0f} s",
        f"{own:.3g} s",
        f"{min(theirs) / own:.0f}×",
    )
