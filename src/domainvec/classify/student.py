"""Train the student: tune the teacher, let the committee label a pool, teach a small network, and export it."""

import io
import itertools
import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from domainvec.classify.blend import Blend, BlendSettings
from domainvec.classify.committee import LabelledPool, candidates, factors, label_pool, offsets
from domainvec.classify.student_graph import student_graph
from domainvec.classify.teaching import student_tokeniser, teach
from domainvec.classify.trainer import class_shares
from domainvec.classify.tuning import Tuning, tune
from domainvec.core.decision import Decision
from domainvec.core.layers import Head
from domainvec.core.pieces import parse_tokeniser
from domainvec.core.texts import Learned
from domainvec.encode.fitted import FittedVectors
from domainvec.errors import InputError
from domainvec.read.labels.task import Task
from domainvec.read.text.copies import quotes
from domainvec.serve.classifier import CARD, TRANSFORMER
from domainvec.serve.graph import IDS, MASK, Graph
from domainvec.serve.requirements import FOR_GRAPHS, REQUIREMENTS, serving_requirements
from domainvec.serve.student_model import (
    CONFIG,
    GRAPH,
    HEAD,
    STUDENT_FORMAT,
    TOKENISER,
    TOKENISER_CONFIG,
    Student,
    StudentCard,
    student_of,
)
from domainvec.stored import digests, read_own

log = logging.getLogger(__name__)

ASKED = 1 / 8  # a cascade would ask its teacher about this share of the pool. Twice as many gain little more.


@dataclass(frozen=True)
class StudentExport:
    card: StudentCard
    files: Mapping[str, bytes]  # by their path in the folder

    @classmethod
    def load(cls, folder: Path) -> "StudentExport":
        card = STUDENT_FORMAT.read(folder / CARD)
        return cls(card, {name: read_own(folder, name, card["files"]) for name in card["files"]})

    def model(self) -> Student:
        return student_of(self.card, self.files)

    def save(self, folder: Path) -> None:
        """Write the student into a folder that is empty, or has only the word vectors."""
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        (folder / REQUIREMENTS).write_text(serving_requirements(FOR_GRAPHS), encoding="utf-8")
        STUDENT_FORMAT.write(folder / CARD, {**self.card, "files": digests(folder)})


def _configs(card: StudentCard, tokeniser: Any) -> dict[str, bytes]:
    """Describe the student in the terms of Hugging Face's classifiers."""
    kind = "single" if card["decision"]["thresholds"] is None else "multi"
    model = {
        "model_type": "bert",  # pipelines want a type that they know, and this one has the graph's inputs and output
        "id2label": dict(enumerate(card.get("values", card["classes"]))),
        "problem_type": f"{kind}_label_classification",
    }
    # A pipeline no longer splits its pad token, so a token that is whole anyway serves best.
    padding = tokeniser.id_to_token(min(tokeniser.get_added_tokens_decoder(), default=0))
    tokens = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": padding, "model_input_names": [IDS, MASK]}
    configs = {CONFIG: model, TOKENISER_CONFIG: tokens}
    return {name: json.dumps(config, indent=1, ensure_ascii=False).encode() for name, config in configs.items()}


class Taught:
    """A student that has been taught, and what can be exported of it. Its classes are sorted, as `classes_` is."""

    def __init__(
        self,
        blend: Blend,
        vectors: FittedVectors,
        tuning: Tuning | None,
        labelled: LabelledPool,
        checkpoints: Path | None = None,
    ) -> None:
        task, settings = blend.task, blend.settings
        assert settings.teacher
        self.teacher = settings.teacher
        self.tuning = tuning
        self.labelled = labelled
        self.tokeniser = student_tokeniser(vectors)
        self.familiarity = blend.familiarity(vectors)
        self.order: list[int] = np.argsort(np.array(task.values or task.classes, object), kind="stable").tolist()
        self.sizes = class_shares(task.labels, len(task.classes), task.weights).astype(np.float32)[self.order]
        self.decision = Decision(**labelled.mix["decision"]).reordered(self.order)
        weights = teach(self.teacher, self.tokeniser, labelled, len(task.texts), settings.seed, checkpoints)
        self.weights = weights._replace(head=Head(*(part[..., self.order] for part in weights.head)))
        self.card: StudentCard = {
            "cell": vectors.cell,
            "classes": [task.classes[at] for at in self.order],
            "decision": asdict(self.decision),
            "learned": Learned.of(task.texts).json(),
            "files": {},
        }
        if task.values:
            self.card["values"] = [task.values[at] for at in self.order]

    def _files(self, for_cascade: bool) -> dict[str, bytes]:
        tokeniser = parse_tokeniser(self.tokeniser)
        spelled = tokeniser.decode_batch([[at] for at in range(len(self.weights.table))], skip_special_tokens=False)
        is_visible = np.array([bool(text.strip()) for text in spelled])
        graph = student_graph(self.weights, self.decision, self.familiarity, self.sizes, is_visible, for_cascade)
        return {GRAPH: graph, TOKENISER: self.tokeniser.encode(), **_configs(self.card, tokeniser)}

    def student(self) -> StudentExport:
        return StudentExport(self.card, self._files(for_cascade=False))

    def _bound(self) -> float:
        """Find the margin below which the student counts as unsure."""
        pool = self.labelled.pool
        logits = self.student().model().predictions(pool.texts[: len(pool.sources)]).logits
        return float(np.quantile(self.decision.margins(logits), ASKED))

    def cascade(self) -> StudentExport:
        """Give the cascade, or the student alone if the teacher was of no use to the committee."""
        mix = self.labelled.mix
        if not self.tuning or "teacher" not in mix["shares"]:
            log.warning("The teacher did not learn the labels, so there is no cascade, and the student answers alone.")
            return self.student()
        tuned = self.tuning.applied(self.teacher, "cpu")
        if not isinstance(tuned.read, Graph):
            log.warning(
                "The teacher cannot be exported to ONNX, so there is no cascade, and the student answers alone."
            )
            return self.student()
        head: Any = io.BytesIO()
        np.savez(head, allow_pickle=False, centre=tuned.centre, classes=tuned.classes[self.order])
        parts = {GRAPH: tuned.read.content, TOKENISER: tuned.windows.tokeniser.encode(), HEAD: head.getvalue()}
        files = self._files(for_cascade=True) | {f"{TRANSFORMER}/{name}": part for name, part in parts.items()}
        card = self.card.copy()
        card["cascade"] = {
            "bound": self._bound(),
            "student": min(factors(mix).get("blend", 0), 1),  # it takes the blend's seat in the committee
            "teacher": factors(mix)["teacher"],
            "offsets": offsets(mix)[self.order].tolist(),
            "sizes": self.sizes.tolist(),
            "before": tuned.windows.before,
            "after": tuned.windows.after,
            "room": tuned.windows.room,
        }
        return StudentExport(card, files)


def teach_student(
    vectors: FittedVectors,
    task: Task,
    settings: BlendSettings,
    unlabelled: Mapping[str, int],
    held_out: Sequence[int] = (),
    checkpoints: Path | None = None,
) -> Taught:
    """A study and `TextClassifier` both train the student by this call. `unlabelled` are the pool's `candidates`.

    The student learns nothing from the folds `held_out`: not their labels, and no unlabelled text that repeats one.
    """
    assert settings.teacher
    unseen = list(itertools.compress(task.texts, np.isin(task.folds, held_out)))
    if held_out:
        task = task.without(held_out)
    if held_out and task.unlabelled:
        is_new = quotes(task.unlabelled, unseen).sum(axis=1) == 0
        task = replace(task, unlabelled=list(itertools.compress(task.unlabelled, is_new)))
    blend = Blend(task, settings)
    tuning = tune(settings.teacher, task, settings.seed, checkpoints)
    labelled = label_pool(blend, vectors, tuning, unlabelled, unseen, checkpoints)
    return Taught(blend, vectors, tuning, labelled, checkpoints)


def train_student(vectors: FittedVectors, task: Task, settings: BlendSettings, unlabelled: Iterable[str]) -> Taught:
    """Draw the candidates from these texts, and teach a student."""
    if not (found := candidates(unlabelled, task, settings.seed)):
        raise InputError("unlabelled has no text with a word. Give texts or their path, or else the labelled texts.")
    return teach_student(vectors, task, settings, found)
