"""A study's distilled tables, as `work/distilled/` holds them, and each run's own."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.encode.distillation import PairTraining, distil_encoder, distil_pairs
from domainvec.encode.teacher_output import TeacherOutput
from domainvec.errors import InputError
from domainvec.read.text.quoting import quotes
from domainvec.serve.pair_encoder import PairEncoder
from domainvec.serve.static_encoder import StaticEncoder


def distil(taught: TeacherOutput, seed: int, folder: Path, excluded: Sequence[str] = ()) -> None:
    """Distil the tables into a new folder, without the sentences that repeat one of the `excluded` texts."""
    if excluded:
        taught = taught.only(quotes(taught.sample.sentences, excluded).sum(axis=1) == 0)
    if not taught.sample.sentences:
        raise InputError("With corpus.exclude_task, no sentence is left to distil. Add other text, or turn that off.")
    folder.mkdir()
    taught.save(folder / "teacher.npz")
    np.save(folder / "encoder.npy", distil_encoder(taught, seed).table)
    pairs, training = distil_pairs(taught, seed)
    np.savez(folder / "pairs.npz", allow_pickle=False, seed=seed, **pairs.arrays(), **training.arrays())


class DistilledTables:
    """`texts` are the task's labelled sentences."""

    def __init__(self, folder: str | Path, texts: Sequence[str] = ()) -> None:
        self.folder = Path(folder)
        self.texts = texts
        with np.load(self.folder / "pairs.npz") as arrays:
            self.pairs = PairEncoder.of(arrays)
            self.training = PairTraining.of(arrays)
            self.seed = int(arrays["seed"])

    def encoder(self, train: NDArray[np.intp] | None = None) -> StaticEncoder:
        """Give the encoder. With `train`, it is distilled again as the table of `for_run` is."""
        if train is not None and not (kept := self._kept(train)).all():
            return distil_encoder(self._taught.only(kept), self.seed)
        return StaticEncoder(self.pairs.tokeniser, np.load(self.folder / "encoder.npy"))

    @cached_property
    def _taught(self) -> TeacherOutput:
        return TeacherOutput.load(self.folder / "teacher.npz")

    @cached_property
    def _quotes(self) -> Any:
        return quotes(self._taught.sample.sentences, self.texts)

    def _kept(self, train: NDArray[np.intp]) -> NDArray[np.bool_]:
        held_out = ~np.isin(np.arange(len(self.texts)), train)
        return np.asarray(self._quotes @ held_out.astype(np.int64) == 0)

    def for_run(self, train: NDArray[np.intp]) -> tuple[PairEncoder, PairTraining]:
        """Give the table for classifying, distilled without any repeat of a labelled text outside `train`.

        A sentence that was distilled gets nearly the teacher's own vector, which new text does not.
        """
        kept = self._kept(train)
        return (self.pairs, self.training) if kept.all() else distil_pairs(self._taught, self.seed, kept)
