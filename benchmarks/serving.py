"""A study's exported model: its cold start, and its sentences a second."""

import csv
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
import yaml
from threadpoolctl import threadpool_limits

import domainvec
from benchmarks.data import Data, write_lines
from benchmarks.studies import run
from benchmarks.timing import Row, command, faster, in_turns, seconds

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SHARE = 20  # the encoder is timed on every twentieth sentence


def _export(data: Data) -> Path:
    """A model of full size, from a study that is cut short where only the weights' values would change."""
    folder = data.scratch / "serving"
    folder.mkdir()
    write_lines(data.corpus("domain", 3_000_000), folder / "domain.txt")
    with (folder / "task.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("text", "label"), *zip(data.task.texts, data.task.labels, strict=True)])
    study = {"name": "served", "base_model": ENCODER, "domain": "domain.txt", "task": "task.csv", "runs": 2}
    study |= {"rivals": ["tfidf", "adapted"], "word2vec": {"epochs": 1}, "classifier": {"epochs": 2}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    run(folder, "study.yaml")
    return folder / "results/served/best"


def predict(data: Data) -> Iterator[Row]:
    from sentence_transformers import SentenceTransformer

    best, texts = _export(data), data.task.texts
    sentence = data.scratch / "sentence.txt"
    sentence.write_text(texts[0], encoding="utf-8")
    programs = (
        (sys.executable, "-c", "import torch"),
        (Path(sys.executable).with_name("domainvec"), "predict", best, sentence),
    )
    times = in_turns(*(lambda program=program: command(*program).wall for program in programs), rounds=5)
    yield faster("`predict` on one sentence from a cold start, against `import torch`", *times)

    encoder, sample = SentenceTransformer(ENCODER, device="cpu"), texts[::SHARE]
    actions = partial(encoder.encode, sample), lambda: list(domainvec.predict(best, texts))
    torch.set_num_threads(1)
    with threadpool_limits(1):
        theirs, own = in_turns(*(partial(seconds, action) for action in actions))
    theirs, own = len(sample) / theirs, len(texts) / own
    what = "sentences a second of the exported model on one core, against the frozen MiniLM"
    yield what, f"{theirs:,.0f}", f"{own:,.0f}", f"{own / theirs:.1f}×"
