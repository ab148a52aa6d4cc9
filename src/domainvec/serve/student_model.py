"""The student and the cascade, as a server runs them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from domainvec.core.arrays import Batch, Matrix, Numbers, parse_arrays, unit
from domainvec.core.decision import to_probabilities
from domainvec.core.texts import Learned, Texts
from domainvec.serve.classifier import CARD, TRANSFORMER, VECTORS, Classifier, Predictions
from domainvec.serve.familiarity import flattened
from domainvec.serve.graph import Graph
from domainvec.serve.requirements import REQUIREMENTS
from domainvec.serve.splitter import Splitter, token_ids
from domainvec.stored import FileFormat, read_own

MOST_WINDOWS = 16  # a text gets at most so many, spread evenly over it

GRAPH, TOKENISER, CONFIG, HEAD = "model.onnx", "tokenizer.json", "config.json", "head.npz"
TOKENISER_CONFIG = "tokenizer_config.json"
NO_LABEL = -1  # what the graph gives a blank text
UNFLATTENED = "unflattened"  # the graph's name for the logits before they are flattened
# A saved student's graph does not list those among its outputs. This is a serialised ONNX model that has only that
# output, and Protocol Buffers merges two messages that stand end to end.
ALSO_UNFLATTENED = b"\x3a\x0f\x62\x0d\x0a\x0bunflattened"
TOKENS_AT_ONCE = 4096  # so that the work stays in the processor's cache


@dataclass(frozen=True)
class Windows:
    """The way to cut a text's tokens into stretches that the transformer can read. A cascade's card stores it."""

    tokeniser: str  # the content of a tokenizer.json
    before: list[int]  # the special tokens and the prompt
    after: list[int]
    room: int  # how many of the text's own tokens a window holds

    def _of(self, ids: list[int]) -> list[Numbers]:
        parts = np.array_split(np.array(ids, np.int64), max(-(-len(ids) // self.room), 1))
        kept = np.linspace(0, len(parts) - 1, min(len(parts), MOST_WINDOWS)).round().astype(int)
        return [np.array([*self.before, *parts[at], *self.after] or [0], np.int64) for at in kept]

    def __call__(self, texts: Sequence[str]) -> list[list[Numbers]]:
        return [*map(self._of, token_ids(self.tokeniser, texts))]


@dataclass(frozen=True)
class TunedTeacher:
    windows: Windows
    read: Callable[[Batch], Matrix]  # a vector for each window
    centre: Matrix
    classes: Matrix  # a row for each class, whose length is the scale of its logit

    def logits(self, texts: Sequence[str]) -> Matrix:
        """A text's vector is the mean of its windows'."""
        if not texts:
            return self.classes.T[:0]
        windows = self.windows(texts)
        vectors = unit(self.read(Batch.of([window for own in windows for window in own])))
        counts = np.array([*map(len, windows)])
        means = np.add.reduceat(vectors, counts.cumsum() - counts) / counts[:, None]
        return unit(means - self.centre) @ self.classes.T


class CascadeCard(TypedDict):
    bound: float  # the teacher joins in where the student's margin is below this
    student: float  # the factor on the student's logits where the teacher joins in
    teacher: float  # the factor on the teacher's
    offsets: list[float]  # the student's logits hold these, for the size of each class
    sizes: list[float]  # each class's share of the labels
    before: list[int]  # the fields of the teacher's `Windows`
    after: list[int]
    room: int


class StudentCard(TypedDict):
    cell: str  # the word vectors that the student started from
    classes: list[str]  # in the order of the graph's logits
    values: NotRequired[list[Any]]  # the classes as the caller gave them, where that differs
    decision: dict[str, Any]
    learned: dict[str, Any]
    cascade: NotRequired[CascadeCard]
    files: dict[str, str]  # the SHA-256 of each


STUDENT_FORMAT = FileFormat[StudentCard](4, keys=sorted(StudentCard.__required_keys__), sealed=True)


class Student(Classifier):
    def __init__(self, card: StudentCard, files: Mapping[str, bytes]) -> None:
        super().__init__(card, Learned.from_json(card["learned"]))
        self._graph = Graph(files[GRAPH] if "cascade" in card else files[GRAPH] + ALSO_UNFLATTENED)
        self._split = Splitter(files[TOKENISER].decode())

    def _outputs(self, batch: list[str]) -> list[Any]:
        return self._graph.outputs(self._split(Texts(batch)), TOKENS_AT_ONCE)

    def _predictions(self, logits: Any, familiarity: Any, flat: Any, labels: Any) -> Predictions:
        blank = labels.reshape(len(labels), -1)[:, 0] == NO_LABEL
        return Predictions(logits, familiarity, to_probabilities(flat, self.multilabel), np.maximum(labels, 0), blank)

    def _predict(self, batch: list[str]) -> Predictions:
        flat, labels, logits = self._outputs(batch)
        return self._predictions(logits, np.ones(len(batch), np.float32), flat, labels)


class Cascade(Student):
    """A cascade's graph lists two more outputs: the unflattened logits, and the shares that a `Familiarity` gives."""

    def __init__(self, card: StudentCard, files: Mapping[str, bytes]) -> None:
        super().__init__(card, files)
        self._cascade = cascade = card["cascade"]
        graph, tokeniser, head = (files[f"{TRANSFORMER}/{name}"] for name in (GRAPH, TOKENISER, HEAD))
        windows = Windows(tokeniser.decode(), cascade["before"], cascade["after"], cascade["room"])
        self._teacher = TunedTeacher(windows, Graph(graph), **parse_arrays(head))

    def _predict(self, batch: list[str]) -> Predictions:
        _, labels, logits, shares = self._outputs(batch)
        familiarity = shares[:, 0]
        cascade = self._cascade
        is_unsure = (self.decision.margins(logits) < cascade["bound"]) & (familiarity > 0)
        if len(unsure := np.flatnonzero(is_unsure)):
            own = logits[unsure] - cascade["offsets"]
            teachers = self._teacher.logits([batch[at] for at in unsure])
            logits[unsure] = joint = cascade["student"] * own + cascade["teacher"] * teachers + cascade["offsets"]
            labels[unsure] = self.decision.labels(to_probabilities(joint, self.multilabel))
        flat = flattened(logits, shares, np.array(cascade["sizes"]), self.decision).astype(np.float32)
        return self._predictions(logits, familiarity, flat, labels)


def student_of(card: StudentCard, files: Mapping[str, bytes]) -> Student:
    return (Cascade if "cascade" in card else Student)(card, files)


def read_student(folder: Path) -> Student:
    card = STUDENT_FORMAT.read(folder / CARD)
    needed = [name for name in card["files"] if name not in (VECTORS, CONFIG, TOKENISER_CONFIG, REQUIREMENTS)]
    return student_of(card, {name: read_own(folder, name, card["files"]) for name in needed})
