"""A domain's fitted vectors: from texts in memory, with the code that a study's rules call, or from their files."""

import logging
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from domainvec.encode.adapted import DIM_WITHOUT_GENERAL
from domainvec.encode.distillation import DistilledTables, distil_encoder, distil_pairs
from domainvec.encode.fitted import FittedVectors
from domainvec.encode.hub import origin
from domainvec.encode.teacher import Teacher, TeacherOutput
from domainvec.encode.token_table import read_table
from domainvec.errors import InputError
from domainvec.paper.cell import Cell
from domainvec.paper.method import DIM, Parts
from domainvec.paper.recipe import Recipe
from domainvec.paper.word2vec import train_space
from domainvec.read.text.cleaning import Steps, clean
from domainvec.read.text.corpus import Corpus, shared_counts
from domainvec.read.text.reading import store_texts
from domainvec.read.text.sentences import Sample
from domainvec.settings import Word2VecSettings

log = logging.getLogger(__name__)

FEW_WORDS = 20
GENERAL_WORDS = 50_000  # the folder `encoder` has at most so many words that the domain text lacks
NO_SHARED_WORD = (
    "No word of the domain text stands in three documents, and a word needs that to get a vector, so that no document "
    "can be read from the vectors. Give more texts, or a base_model."
)


def _word_vectors(
    corpus: Corpus, settings: Word2VecSettings, base_model: Path | None, dim: int | None, seed: int, threads: int
) -> Recipe:
    """Train ADAPTED, or without a base model DOMAIN."""
    table = read_table(base_model) if base_model else None
    widest = min(DIM_WITHOUT_GENERAL, table.table.shape[1]) if table else DIM_WITHOUT_GENERAL
    point = {DIM: dim or widest}
    cell = Cell.of("adapted" if table else "domain", point)
    corpora = {"domain": corpus}
    spaces = {"base": train_space(Cell.of("base", point), corpora, settings, table=table)} if table else {}
    spaces[cell.method] = train_space(cell, corpora, settings, seed, threads, spaces.get("base"))
    fit = cell.spec.map.fit(spaces, {}) if cell.spec.map else {}
    return Recipe(cell, Parts(point, spaces, {name: array.astype(np.float32) for name, array in fit.items()}))


def _origins(base_model: str | Path | None, teacher: str | Path | None) -> dict[str, Any]:
    folders = {"base_model": base_model, "teacher": teacher}
    return {key: origin(Path(folder)) for key, folder in folders.items() if folder}


def vectors_from_texts(
    texts: Iterable[str],
    settings: Word2VecSettings,
    base_model: Path | None,
    teacher: Teacher | None,
    *,
    dim: int | None,
    seed: int,
    threads: int,
    any_size: bool = False,
) -> FittedVectors:
    """The texts are read once. With `any_size`, a handful of them will do."""
    sample = Sample(seed)
    with tempfile.TemporaryDirectory() as scratch:
        store_texts(sample.passing(texts) if teacher else texts, "the texts", Path(scratch, "read"))
        clean(Corpus(Path(scratch, "read")), Steps(seed, deduplicate=True), Path(scratch, "kept"))
        corpus = Corpus(Path(scratch, "kept"))
        if any_size and np.sum(corpus.counts >= settings.min_count) < FEW_WORDS:
            settings = settings.model_copy(update={"min_count": 1})
        recipe = _word_vectors(corpus, settings, base_model, dim, seed, threads)
        counts = shared_counts(corpus)
    space = recipe.build_to_save(counts)
    if not (space.words or base_model or teacher or any_size):
        raise InputError(NO_SHARED_WORD)
    models = _origins(base_model, teacher.folder if teacher else None)
    fitted = FittedVectors(str(recipe.cell), space, {word: counts[word] for word in space.words}, models=models)
    if not teacher:
        return fitted
    taught = TeacherOutput.of(teacher, sample.drawn())
    with threadpool_limits(threads):
        pairs, training = distil_pairs(taught, seed)
        return replace(fitted, distilled=distil_encoder(taught, seed, dim), pairs=pairs, pair_training=training)


def vectors_from_job(
    recipe: Recipe, counts: Mapping[str, float], files: Mapping[str, Any], cap: int, also: Collection[str] = ()
) -> FittedVectors:
    """`files` are the job's inputs. `counts`, `cap` and `also` say which words to keep, as in `build_to_save`."""
    space = recipe.build_to_save(counts, cap, also)
    models = _origins(files.get("base_model"), files.get("teacher"))
    fitted = FittedVectors(str(recipe.cell), space, counts, models=models)
    if "distilled" in files:
        tables = DistilledTables(files["distilled"])
        return replace(fitted, distilled=tables.encoder(), pairs=tables.pairs, pair_training=tables.training)
    if not (space.words or space.pieces):
        log.warning(NO_SHARED_WORD)
    return fitted
