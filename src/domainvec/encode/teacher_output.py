"""All that distillation takes from the teacher: its vectors of a sample of sentences, and of each token alone."""

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, from_bytes, from_lines, to_bytes, to_lines, unit
from domainvec.core.batch import Batch, Numbers
from domainvec.core.sharing import shared_ids, shared_words
from domainvec.core.spelling import id_count
from domainvec.core.tokeniser import fold, tokenise
from domainvec.encode.pruning import pruned, spellings
from domainvec.encode.scripts import check_scripts, main_scripts, scripts
from domainvec.encode.teacher import Halves, Teacher
from domainvec.errors import InputError
from domainvec.read.text.near_copies import first_sources
from domainvec.serve.splitter import token_ids

OTHER_TOKENS = 32_000  # beside the tokens that documents share, the teacher reads so many, first in its vocabulary
NEAREST = 40
ROWS_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class EncodedSentences:
    sentences: list[str]
    documents: NDArray[np.int64]  # the number of the document that each is from
    vectors: Halves  # the teacher's vector of each sentence

    @classmethod
    def of(cls, teacher: Teacher, sample: Mapping[str, int]) -> "EncodedSentences":
        return cls(list(sample), np.array([*sample.values()]), teacher(list(sample)))

    @cached_property
    def sources(self) -> Numbers:
        return first_sources(self.sentences, self.documents)

    @cached_property
    def nearest(self) -> Numbers:
        """The closest other sentences of each, the closest first."""
        vectors = self.vectors.astype(np.float32)
        count = min(NEAREST, len(vectors) - 1)
        found = []
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            distances = -vectors[start : start + ROWS_AT_ONCE] @ vectors.T
            np.fill_diagonal(distances[:, start:], np.inf)
            near = np.argpartition(distances, count, axis=1)[:, :count]
            order = np.take_along_axis(distances, near, 1).argsort(axis=1)
            found.append(np.take_along_axis(near, order, 1))
        return np.vstack(found)

    def ids(self, tokeniser: str, kept: NDArray[np.bool_]) -> Batch:
        return Batch.of(token_ids(tokeniser, list(itertools.compress(self.sentences, kept))))


def _shared_tokens(tokeniser: str, sentences: list[str], sources: Numbers) -> list[int]:
    tokens = Batch.of(token_ids(tokeniser, sentences))
    return shared_ids(tokens.ids, sources[tokens.owners]).tolist()


def _tokeniser_for(teacher: Teacher, sentences: list[str], sources: Numbers) -> str:
    """The teacher's tokeniser. A multilingual one is cut to the part that the sentences' language needs."""
    words = [fold(sentence).split() for sentence in sentences]
    needed = _shared_tokens(teacher.tokeniser, sentences, sources)
    return pruned(teacher.tokeniser, Counter(itertools.chain(*words)), shared_words(words, sources), needed)[0]


def _tokens_alone(teacher: Teacher, tokeniser: str, shared: list[int], used: set[str]) -> Halves:
    """Each token's vector less the mean, at length 1. A special token, or one of a script not `used`, gets zeros."""
    texts = spellings(tokeniser)
    first = [at for at, text in texts.items() if scripts(text) <= used][:OTHER_TOKENS]
    read = sorted(texts.keys() & {*first, *shared})
    vectors = teacher([texts[at] for at in read], "tokens").astype(np.float32)
    rows = np.zeros((id_count(tokeniser), vectors.shape[1]), np.float16)
    rows[read] = unit(vectors - vectors.mean(axis=0))
    return rows


@dataclass(frozen=True, eq=False)
class TeacherOutput:
    tokeniser: str
    tokens: Halves  # a row per token
    sample: EncodedSentences

    @classmethod
    def of(cls, teacher: Teacher, sample: Mapping[str, int]) -> "TeacherOutput":
        """`sample` has each sentence with the number of its document."""
        if not (sentences := list(sample)):
            raise InputError("The domain text has no sentence for the teacher to read. Give texts with words.")
        counts = Counter(itertools.chain(*map(tokenise, sentences)))
        check_scripts(teacher.tokeniser, counts, "teacher")
        sources = first_sources(sentences, np.array([*sample.values()]))
        tokeniser = _tokeniser_for(teacher, sentences, sources)
        shared = _shared_tokens(tokeniser, sentences, sources)
        tokens = _tokens_alone(teacher, tokeniser, shared, main_scripts(counts))
        return cls(tokeniser, tokens, EncodedSentences.of(teacher, sample))

    def only(self, kept: NDArray[np.bool_]) -> "TeacherOutput":
        sentences = list(itertools.compress(self.sample.sentences, kept))
        return replace(self, sample=EncodedSentences(sentences, self.sample.documents[kept], self.sample.vectors[kept]))

    def save(self, path: Path) -> None:
        arrays: Arrays = {
            "tokeniser": to_bytes(self.tokeniser),
            "tokens": self.tokens,
            "sentences": to_lines(self.sample.sentences),
            "documents": self.sample.documents,
            "vectors": self.sample.vectors,
        }
        np.savez(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "TeacherOutput":
        with np.load(path) as arrays:
            sample = EncodedSentences(from_lines(arrays["sentences"]), arrays["documents"], arrays["vectors"])
            return cls(from_bytes(arrays["tokeniser"]), arrays["tokens"], sample)
