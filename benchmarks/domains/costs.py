"""What each method of a finished study took to train, and how fast it predicts on one core."""

import csv
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.timing import seconds
from domainvec.data.labels.task import Task
from domainvec.evaluation.measures import MEASURE
from domainvec.evaluation.results import CELL
from domainvec.evaluation.scores import Scores
from domainvec.methods.cell import Cell
from domainvec.methods.plan import BLEND
from domainvec.model.classifier import MODEL, Model
from domainvec.model.encoder import Encoder
from domainvec.model.vector_file import VectorFile
from domainvec.running.paths import Paths

SAMPLE = slice(None, None, 3)  # the sentences on which prediction is timed
ENCODER_SAMPLE = slice(None, None, 30)
STAGES = {"spaces": "train", "alignment": "align"}  # by the folder of their outputs


class Cost(NamedTuple):
    method: str
    vectors_seconds: float
    classifiers_seconds: float  # of all the runs, with their tuning
    sentences_per_second: float | None


def per_second(action: Callable[[], object], sentences: int) -> float:
    return sentences / min(seconds(action) for _ in range(2))


def job_seconds(benchmark: Path) -> float:
    [row] = csv.DictReader(benchmark.read_text().splitlines(), delimiter="\t")
    return float(row["s"])


def _speeds(best: Path, base_model: Path, task: Task) -> dict[str, float]:
    """Of the exported model, of one of its CNNs, of each other member alone, and of the base model."""
    card, arrays, texts = MODEL.read(best / "model.json"), dict(np.load(best / "weights.npz")), task.texts[SAMPLE]
    one_cnn = {key: array for key, array in arrays.items() if key.startswith(("cnn/0/", "pieces/"))}
    models = {name: ({name: 1.0}, one_cnn if name == "cnn" else arrays) for name in card["shares"]}
    vectors, speeds = VectorFile((best / "vectors.bin").read_bytes()), {}
    for name, (shares, weights) in (models | {"blend": (card["shares"], arrays)}).items():
        speeds[name] = per_second(
            partial(Model({**card, "shares": shares}, vectors, weights).predict, texts), len(texts)
        )
    few = task.texts[ENCODER_SAMPLE]
    return speeds | {"encoder": per_second(partial(Encoder(base_model), few), len(few))}


def costs(paths: Paths, scores: Scores, task: Task) -> Iterator[Cost]:
    """A method stands at the setting that most runs chose. Reading the text is left out."""
    assert paths.base_model
    speeds = _speeds(paths.results / "best", paths.base_model, task)
    exported = Cell.parse(MODEL.read(paths.results / "best/model.json")["cell"])

    def took(stage: str, job: object) -> float:
        return job_seconds(paths.results / f"benchmarks/{stage}/{job}.tsv")

    def vectors(cell: Cell) -> float:
        files = [path for path in paths.ingredients(cell).values() if path.parent.name in STAGES]
        return sum(took(STAGES[path.parent.name], path.name.removesuffix(".npz")) for path in files)

    def width(cell: Cell) -> int | None:
        return CELL.read(paths.cells([cell])[0])["width"]

    distilling = took("teacher", "teacher") + took("distil", "distil") if paths.plan.teacher else 0
    for method in scores.methods:
        cell = statistics.mode(scores.choose(scores.candidates(method), MEASURE))
        if cell == BLEND:
            yield Cost(method, vectors(exported) + distilling, took("blend", BLEND), speeds[method])
        elif not cell.has_vectors:
            yield Cost(method, distilling if cell.spec.teacher else 0, took("classify", cell), speeds.get(method))
        else:
            speed = speeds.get("cnn") if width(cell) == width(exported) else None
            yield Cost(method, vectors(cell), took("classify", cell), speed)
