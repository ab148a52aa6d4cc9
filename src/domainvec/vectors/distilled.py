"""A study's distilled tables, as `work/distilled/` holds them, and each run's own."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.data.text.sentences import sample, sentences
from domainvec.errors import InputError
from domainvec.model.pair_encoder import PairEncoder
from domainvec.model.static_encoder import StaticEncoder
from domainvec.vectors.distillation import Student, distil_encoder
from domainvec.vectors.teacher import Teacher
from domainvec.vectors.teacher_output import TeacherOutput

FROM_THE_TASK = 10_000  # sentences at most, beside those of the domain text


def with_unlabelled(
    taught: TeacherOutput, teacher: Teacher, file: Path, labelled: Sequence[str], seed: int
) -> TeacherOutput:
    """With a sample of the task's rows that have no label.

    Labelled rows take part in the draw, so that to label a row brings in no other for the teacher to read.
    """
    with file.open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    if not texts:
        return taught
    wanted, drawn = (
        {found for text in texts for found in sentences(text)},
        sample([*texts, *labelled], seed, FROM_THE_TASK),
    )
    return taught.extended(teacher, {sentence: text for sentence, text in drawn.items() if sentence in wanted})


def without_quotes(taught: TeacherOutput, texts: Sequence[str]) -> TeacherOutput:
    """Less the sentences that repeat one of these texts."""
    from domainvec.data.text.quoting import quotes  # slow to import

    if not len(kept := np.flatnonzero(quotes(taught.sentences, texts).sum(axis=1) == 0)):
        raise InputError("With corpus.exclude_task, no sentence is left to distil. Add other text, or turn that off.")
    sentences = [taught.sentences[at] for at in kept]
    return replace(taught, sentences=sentences, documents=taught.documents[kept], vectors=taught.vectors[kept])


def distil(taught: TeacherOutput, seed: int, folder: Path) -> None:
    folder.mkdir()
    taught.save(folder / "teacher.npz")
    np.save(folder / "encoder.npy", distil_encoder(taught, seed).table)
    np.savez(folder / "pairs.npz", allow_pickle=False, seed=seed, **Student(taught, seed).distil().arrays())


class Distilled:
    """`texts` are the task's labelled sentences."""

    def __init__(self, folder: str | Path, texts: Sequence[str] = ()) -> None:
        self.folder, self.texts = Path(folder), texts
        with np.load(self.folder / "pairs.npz") as arrays:
            self.pairs, self.seed = PairEncoder.of(arrays), int(arrays["seed"])

    def encoder(self) -> StaticEncoder:
        return StaticEncoder(self.pairs.tokeniser, np.load(self.folder / "encoder.npy"))

    @cached_property
    def _student(self) -> Student:
        return Student(TeacherOutput.load(self.folder / "teacher.npz"), self.seed)

    @cached_property
    def _quotes(self) -> Any:
        from domainvec.data.text.quoting import quotes  # slow to import

        return quotes(self._student.taught.sentences, self.texts)

    def for_run(self, train: NDArray[np.intp]) -> PairEncoder:
        """Distilled without any sentence that repeats a labelled one outside `train`.

        A sentence that was distilled gets nearly the teacher's own vector, which new text does not.
        """
        held_out = ~np.isin(np.arange(len(self.texts)), train)
        kept = self._quotes @ held_out.astype(np.int64) == 0
        return self.pairs if kept.all() else self._student.distil(kept)
