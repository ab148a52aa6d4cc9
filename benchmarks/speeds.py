"""How fast our models and their peers read the same texts, in one process and on one thread."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import fasttext
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from sentence_transformers import SentenceTransformer

from benchmarks.case import Case, Line, Part
from benchmarks.ours import train_blend, train_student_and_cascade
from benchmarks.rivals import train_tfidf, wordllama_vectors
from benchmarks.scoring import in_turns
from domainvec import load
from domainvec.core.arrays import Batch
from domainvec.core.pieces import parse_tokeniser
from domainvec.core.tokeniser import tokenise
from domainvec.encode.hub import model_folder

Read = Callable[[list[str]], object]

ROUNDS = 5
SHARE = 8  # a transformer is timed on every eighth text
GRAPH = "onnx/model_quantized.onnx"
BUCKETS = 200_000  # as in fastText's tutorial
FASTTEXT_THREADS = 12  # its own default. With fewer than 11, version 0.9.3 leaves a part of its weights uninitialised.


class Side(NamedTuple):
    open: Callable[[], Read]
    files: Path | None = None
    share: int = 1


def _megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def _fasttext(train: Part, scratch: Path) -> Side:
    """With word pairs and 100 dimensions. It asks for cleaned text, so it gets our tokens."""

    def line(text: str) -> str:
        return " ".join(tokenise(text)) + "\n"

    lines, file = scratch / "fasttext.txt", scratch / "fasttext.bin"
    lines.write_text("".join(f"__label__{label} {line(text)}" for text, label in zip(*train, strict=True)), "utf-8")
    model = fasttext.train_supervised(str(lines), wordNgrams=2, bucket=BUCKETS, thread=FASTTEXT_THREADS, verbose=0)
    model.save_model(str(file))
    # The wrapper's own `predict` fails on NumPy 2.
    return Side(lambda: lambda texts: model.f.multilinePredict([*map(line, texts)], 1, 0.0, "strict"), file)


def _as_it_comes(name: str, prompt: str | None = None) -> Side:
    folder = model_folder(name, None)
    model = SentenceTransformer(str(folder), device="cpu")
    return Side(lambda: partial(model.encode, prompt=prompt), folder / "model.safetensors", SHARE)


def _in_8_bits(name: str, repository: str) -> Side:
    """The published graph in ONNX Runtime, in batches of one length."""
    graph = Path(repository, GRAPH) if Path(repository).is_dir() else Path(hf_hub_download(repository, GRAPH))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(graph), options)
    tokeniser = parse_tokeniser((model_folder(name, None) / "tokenizer.json").read_text("utf-8"))

    def read(texts: list[str]) -> None:
        for _, ids in Batch.of([one.ids for one in tokeniser.encode_batch_fast(texts)]).blocks(512):
            ids = np.ascontiguousarray(ids.T)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            session.run(None, inputs)[0].mean(axis=1)

    return Side(lambda: read, graph, SHARE)


def _sides(case: Case, scratch: Path, minilm: str, minilm_8_bits: str) -> dict[str, Side]:
    sides = {}
    for name, (model, _) in (train_student_and_cascade(case) | train_blend(case)).items():
        model.save(scratch / name)
        sides[name] = Side(lambda name=name: load(scratch / name).predict, scratch / name)
    tfidf, wordllama = train_tfidf(case.train), wordllama_vectors()
    return sides | {
        "fasttext": _fasttext(case.train, scratch),
        "tfidf": Side(lambda: tfidf.predict),
        "wordllama": Side(lambda: wordllama),
        "minilm_8_bits": _in_8_bits(minilm, minilm_8_bits),
        "minilm": _as_it_comes(minilm),
        "teacher": _as_it_comes(case.teacher, "query: "),
        "transform": Side(lambda: load(case.vectors).transform),
        "model2vec": Side(lambda: partial(StaticModel.from_pretrained(case.vectors).encode, use_multiprocessing=False)),
    }


def predicting(case: Case, minilm: str, minilm_8_bits: str) -> Iterator[Line]:
    """Each round opens our models anew, so that they remember no word from the one before."""
    texts = list(case.data.test.texts)

    def prepared(side: Side) -> Callable[[], Any]:
        read = side.open()
        read(["A qzxv."])  # for what is set up on first use
        return partial(read, texts[:: side.share])

    with tempfile.TemporaryDirectory() as scratch:
        sides = _sides(case, Path(scratch), minilm, minilm_8_bits)
        times = in_turns({name: partial(prepared, side) for name, side in sides.items()}, ROUNDS)
        for name, side in sides.items():
            count = len(texts[:: side.share])
            line = {"model": name, "per_second": round(count / times[name], 1), "seconds": times[name], "count": count}
            yield line | {"megabytes": side.files and _megabytes(side.files)}
