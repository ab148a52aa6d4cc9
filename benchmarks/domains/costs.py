"""What each method of a finished study took to train, and how fast it predicts on one core."""

import csv
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.timing import per_second
from domainvec.core.texts import VectorFile
from domainvec.encode.distillation import distil_encoder, distil_pairs
from domainvec.encode.teacher import Teacher, TeacherOutput
from domainvec.paper.cell import BLEND, Cell
from domainvec.paper.judging import CELL
from domainvec.paper.measures import MEASURE
from domainvec.paper.scores import Scores
from domainvec.read.labels.task import Task
from domainvec.serve.blend_model import BLEND_FORMAT, BlendModel
from domainvec.serve.transformer import Transformer
from domainvec.study.paths import Paths

TIMED = 300  # about so many sentences, for a transformer
STAGES = {"spaces": "train", "alignment": "align"}  # by the folder of their outputs


class Cost(NamedTuple):
    method: str
    vectors_seconds: float
    classifiers_seconds: float  # of all the runs, with their tuning
    sentences_per_second: float | None


def job_seconds(benchmark: Path) -> float:
    [row] = csv.DictReader(benchmark.read_text().splitlines(), delimiter="\t")
    return float(row["s"])


def _speeds(best: Path, task: Task) -> dict[str, float]:
    """Of the exported model, and of each of its members alone."""
    card, arrays = BLEND_FORMAT.read(best / "model.json"), dict(np.load(best / "weights.npz"))

    def speed(shares: dict[str, float]) -> float:
        model = BlendModel({**card, "shares": shares}, VectorFile((best / "vectors.bin").read_bytes()), arrays)
        return per_second(model.predict, task.texts)

    return {name: speed({name: 1.0}) for name in card["shares"]} | {"blend": speed(card["shares"])}


def costs(paths: Paths, scores: Scores, task: Task) -> Iterator[Cost]:
    """A method stands at the setting that most runs chose. Reading the text is left out."""
    assert paths.base_model
    taught = TeacherOutput.load(paths.distilled / "teacher.npz")

    def speed_of(transformer: Transformer, texts: list[str]) -> float:
        return per_second(transformer, texts[:: max(len(texts) // TIMED, 1)])

    speeds = _speeds(paths.results / "best", task) | {"encoder": speed_of(Transformer(paths.base_model), task.texts)}
    exported = Cell.parse(BLEND_FORMAT.read(paths.results / "best/model.json")["cell"])

    def took(stage: str, job: object) -> float:
        return job_seconds(paths.results / f"benchmarks/{stage}/{job}.tsv")

    def vectors(cell: Cell) -> float:
        files = [path for path in paths.ingredients(cell).values() if path.parent.name in STAGES]
        return sum(took(STAGES[path.parent.name], path.name.removesuffix(".npz")) for path in files)

    def width(cell: Cell) -> int | None:
        return CELL.read(paths.cells([cell])[0])["width"]

    # The teacher's own job takes no time for sentences that are in its cache, so its two steps are timed here.
    start = time.perf_counter()
    distil_encoder(taught)
    distil_pairs(taught)
    distilling = time.perf_counter() - start
    sentences = taught.sample.sentences
    distilling += len(sentences) / speed_of(Teacher(paths.base_model).transformer, sentences)
    for method in scores.methods:
        cell = statistics.mode(scores.choose(scores.candidates(method), MEASURE))
        if cell == BLEND:
            yield Cost(method, vectors(exported) + distilling, took("blend", BLEND), speeds[method])
        elif not cell.has_vectors:
            yield Cost(method, distilling if cell.spec.teacher else 0, took("classify", cell), speeds.get(method))
        else:
            speed = speeds.get("cnn") if width(cell) == width(exported) else None
            yield Cost(method, vectors(cell), took("classify", cell), speed)
