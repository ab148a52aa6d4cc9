"""The speed of what users run most, each beside its peer: `predict`, `transform`, the teacher's pass and `fit`."""

import itertools
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest import mock

import fasttext
import numpy as np
import torch
from threadpoolctl import threadpool_limits

import domainvec
from benchmarks.data import MINILM, Data
from benchmarks.domains.rival_fasttext import BUCKETS, LABEL, THREADS, line_of
from benchmarks.pieces import Part
from benchmarks.timing import Measure, Row, around, command, faster, in_turns, seconds, size
from domainvec.classify.blend import BlendSettings
from domainvec.classify.student import train_student
from domainvec.core.arrays import Batch
from domainvec.core.pieces import parse_tokeniser
from domainvec.encode.hub import model_folder
from domainvec.encode.teacher import Teacher
from domainvec.read.files.documents import documents
from domainvec.read.labels.prepare import task_from_lists
from domainvec.read.text.sentences import sentences

LEARNED, TIMED = 60_000, 30_000  # sentences of the domain text, at most
SAMPLE = 1024  # of the timed ones, for the transformer
SHORT_TEXTS, SHORT_WORDS = 1000, 10
LABELS = 200
MINILM_IN_8_BITS = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"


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
def _as_it_comes(texts: tuple[str, ...]) -> tuple[float, Any]:
    """The time of sentence-transformers' `encode`, and its vectors."""
    from sentence_transformers import SentenceTransformer

    model, sample = SentenceTransformer(MINILM, device="cpu"), list(texts)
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


def _in_onnx_runtime(texts: list[str]) -> Measure:
    """MiniLM's published 8-bit graph, in batches of one length."""
    import onnxruntime
    from huggingface_hub import hf_hub_download

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(*MINILM_IN_8_BITS), options)
    tokeniser = parse_tokeniser((model_folder(MINILM, None) / "tokenizer.json").read_text("utf-8"))

    def read() -> None:
        for _, ids in Batch.of([one.ids for one in tokeniser.encode_batch_fast(texts)]).blocks(512):
            ids = np.ascontiguousarray(ids.T)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            session.run(None, inputs)[0].mean(axis=1)

    return partial(seconds, read)


def _in_fasttext(data: Data, texts: list[str]) -> Measure:
    """With word pairs and 100 dimensions, on our tokens, as in the benchmark of quality."""
    path = data.scratch / "fasttext.txt"
    rows = zip(data.task.texts, data.task.labels, strict=True)
    path.write_text("".join(f"{LABEL}{label} {line_of(text)}\n" for text, label in rows), encoding="utf-8")
    model = fasttext.train_supervised(str(path), wordNgrams=2, bucket=BUCKETS, thread=THREADS, epoch=1, verbose=0)
    return partial(
        seconds, lambda: model.f.multilinePredict([f"{line_of(text)}\n" for text in texts], 1, 0.0, "strict")
    )


def _predict(data: Data, folders: dict[str, Path], task_texts: list[str]) -> Iterator[Row]:
    texts, sample = _sentences(data)[1], _sample(data)
    ours = (partial(_newly_loaded, folders[name], "predict", [texts]) for name in ("student", "blend"))
    student, blend, linear, quantised = in_turns(*ours, _in_fasttext(data, texts), _in_onnx_runtime(sample))
    as_it_comes = len(sample) / _as_it_comes(tuple(sample))[0]
    peers = {
        "MiniLM as it comes": as_it_comes,
        "fastText": len(texts) / linear,
        "MiniLM in 8 bits": len(sample) / quantised,
    }
    for name, speed in peers.items():
        yield _rates(f"the student's `predict`, sentences a second, against {name}", speed, len(texts) / student)
    yield _rates("the blend's, against MiniLM as it comes", as_it_comes, len(texts) / blend)
    cascade = _newly_loaded(folders["cascade"], "predict", [task_texts])
    peer = SAMPLE / _as_it_comes(tuple(task_texts[:SAMPLE]))[0]
    yield _rates("the cascade's, on the task's own texts, against the same", peer, len(task_texts) / cascade)


def predict(data: Data) -> Iterator[Row]:
    order = np.random.default_rng(0).permutation(len(data.task.texts))
    whole = Part(np.array(data.task.texts, object), np.array(data.task.classes)[data.task.labels])
    train, pool, timed = map(whole.take, np.split(order, [LABELS, len(order) // 2]))
    settings = BlendSettings(teacher=_vectors(data)._teacher())
    taught = train_student(_vectors(data)._fitted, task_from_lists(*train), settings, pool.texts)
    folders = {name: data.fresh(name) for name in ("student", "cascade", "blend")}
    for name, export in (("student", taught.student()), ("cascade", taught.cascade())):
        folders[name].mkdir()
        export.save(folders[name])
    domainvec.TextClassifier(_vectors(data)).fit(*train).save(folders["blend"])
    yield from (size(f"the {name}'s folder", folder) for name, folder in folders.items())
    with _one_thread():
        yield from _predict(data, folders, list(timed.texts))

    best, sentence = folders["student"], data.scratch / "sentence.txt"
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
        own, theirs = around(first_reading, lambda: _as_it_comes(tuple(sample))[0])
    yield _rates(
        "the teacher's sentences a second, against `encode` as it comes", len(sample) / theirs, len(sample) / own
    )
    cosines = (ours(sample) * _as_it_comes(tuple(sample))[1]).sum(axis=1)
    yield "the mean cosine of their vectors", "–", f"{cosines.mean():.4f}", "–"
    yield "the least", "–", f"{cosines.min():.4f}", "–"


def fit(data: Data) -> Iterator[Row]:
    """From an empty cache, and on the same text."""
    drawn = np.random.default_rng(0).permutation(len(data.task.texts))[:LABELS]
    texts, labels = [data.task.texts[at] for at in drawn], data.task.labels[drawn].tolist()
    vectors, unlabelled = domainvec.DomainVectors(MINILM), _sentences(data)[0]
    with _one_thread(), mock.patch.object(Teacher, "_cache", data.fresh("teacher")):
        learning = seconds(partial(vectors.fit, unlabelled))
        blend = seconds(partial(domainvec.TextClassifier(vectors).fit, texts, labels))
        student = seconds(partial(domainvec.TextClassifier(vectors).fit, texts, labels, unlabelled=unlabelled))
    yield faster(f"`fit` of the blend on {LABELS} labels, against `DomainVectors.fit`", learning, blend)
    yield faster("`fit` of the student, against the same", learning, student)
