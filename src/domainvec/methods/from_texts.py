"""Fit a domain's vectors to texts in memory, with the code that a study's rules call."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from domainvec.data.files.hub import origin
from domainvec.data.text.cleaning import Steps, clean
from domainvec.data.text.corpus import Corpus
from domainvec.data.text.reading import store_texts
from domainvec.data.text.sentences import Sample
from domainvec.methods.axes import DIM
from domainvec.methods.cell import Cell
from domainvec.methods.method import Parts
from domainvec.methods.plan import DIM_WITHOUT_GENERAL
from domainvec.methods.recipe import Recipe
from domainvec.methods.spaces import train_space
from domainvec.study import Word2VecSettings
from domainvec.vectors.distillation import Student, distil_encoder
from domainvec.vectors.fitted import Fitted
from domainvec.vectors.teacher import Teacher
from domainvec.vectors.teacher_output import TeacherOutput
from domainvec.vectors.token_table import read_table

FEW_WORDS = 20


@dataclass(frozen=True)
class Fitting:
    word2vec: Word2VecSettings
    base_model: Path | None
    teacher: Teacher | None
    dim: int | None
    seed: int
    threads: int

    def _words(self, corpus: Corpus, any_size: bool) -> Fitted:
        settings, table = self.word2vec, read_table(self.base_model) if self.base_model else None
        if any_size and np.sum(corpus.counts >= settings.min_count) < FEW_WORDS:
            settings = settings.model_copy(update={"min_count": 1})
        point = {DIM: self.dim or min(DIM_WITHOUT_GENERAL, table.table.shape[1] if table else DIM_WITHOUT_GENERAL)}
        cell, corpora, spaces = Cell.of("adapted" if table else "domain", point), {"domain": corpus}, {}
        if table:
            spaces["base"] = train_space(Cell.of("base", point), corpora, settings, table=table)
        spaces[cell.method] = train_space(cell, corpora, settings, self.seed, self.threads, spaces.get("base"))
        fit = cell.spec.map.fit(spaces, {}) if cell.spec.map else {}
        recipe = Recipe(cell, Parts(point, spaces, {name: array.astype(np.float32) for name, array in fit.items()}))
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        space = recipe.build(spaces[cell.method].words)
        return Fitted(str(cell), space, {word: counts[word] for word in space.words})

    def __call__(self, texts: Iterable[str], any_size: bool = False) -> Fitted:
        """The texts are read once. With `any_size`, a handful of them will do, and then all their words count."""
        sample = Sample(self.seed)
        with tempfile.TemporaryDirectory() as scratch:
            read, kept = Path(scratch, "read"), Path(scratch, "kept")
            store_texts(sample.passing(texts) if self.teacher else texts, "the texts", read)
            clean(Corpus(read), Steps(self.seed, deduplicate=True), kept)
            fitted = self._words(Corpus(kept), any_size)
        folders = {"base_model": self.base_model, "teacher": self.teacher and self.teacher.folder}
        fitted = replace(fitted, models={key: origin(folder) for key, folder in folders.items() if folder})
        if not self.teacher:
            return fitted
        taught = TeacherOutput.given(self.teacher, sample.drawn())
        with threadpool_limits(self.threads):
            encoder, pairs = distil_encoder(taught, self.seed, self.dim), Student(taught, self.seed).distil()
        return replace(fitted, distilled=encoder, pairs=pairs)
