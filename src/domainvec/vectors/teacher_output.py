"""All that distillation takes from the teacher: its vectors of a sample of sentences, and of each token alone."""

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from domainvec.errors import InputError
from domainvec.model.arrays import Arrays, from_bytes, from_lines, to_bytes, to_lines, unit
from domainvec.model.spelling import parse_tokeniser, unknown_id
from domainvec.model.splitter import token_ids
from domainvec.model.tokeniser import fold, tokenise
from domainvec.vectors.pruning import pruned, spellings
from domainvec.vectors.scripts import LATIN, check_scripts, scripts
from domainvec.vectors.teacher import Halves, Teacher

UNSEEN_TOKENS = 32_000  # the teacher reads so many of the tokens that the sample lacks, first in its vocabulary


def _tokeniser_for(teacher: Teacher, sentences: list[str]) -> str:
    """The teacher's, if it can read the sentences. Of a multilingual one, the part that their language needs."""
    check_scripts(teacher.tokeniser, Counter(itertools.chain(*map(tokenise, sentences))), "teacher")
    holders = Counter(at for ids in token_ids(teacher.tokeniser, sentences) for at in set(ids))
    shared = [at for at, count in holders.items() if count > 1]  # so that no piece tells what one sentence said
    return pruned(teacher.tokeniser, Counter(fold(" ".join(sentences)).split()), shared)[0]


def _tokens_alone(teacher: Teacher, tokeniser: str, sentences: list[str]) -> Halves:
    """Each token's vector less the mean, at length 1. A special token, or one of a script not in use, gets zeros."""
    texts, used = spellings(tokeniser), scripts("".join(sentences)) | {LATIN}
    seen = set(itertools.chain(*token_ids(tokeniser, sentences))) & texts.keys()
    unseen = [at for at, text in texts.items() if at not in seen and scripts(text) <= used]
    read = sorted([*seen, *unseen[:UNSEEN_TOKENS]])
    vectors = teacher([texts[at] for at in read], "tokens").astype(np.float32)
    rows = np.zeros((max(parse_tokeniser(tokeniser).get_vocab().values()) + 1, vectors.shape[1]), np.float16)
    rows[read] = unit(vectors - vectors.mean(axis=0))
    return rows


@dataclass(frozen=True, eq=False)
class TeacherOutput:
    tokeniser: str
    tokens: Halves  # a row per token
    sentences: list[str]
    documents: NDArray[np.int64]  # the number of the text that each sentence is from
    vectors: Halves  # a row per sentence

    @classmethod
    def given(cls, teacher: Teacher, sample: Mapping[str, int]) -> "TeacherOutput":
        if not (sentences := list(sample)):
            raise InputError("The domain text has no sentence for the teacher to read. Give texts with words.")
        tokeniser, documents = _tokeniser_for(teacher, sentences), np.array([*sample.values()])
        return cls(tokeniser, _tokens_alone(teacher, tokeniser, sentences), sentences, documents, teacher(sentences))

    def extended(self, teacher: Teacher, sample: Mapping[str, int]) -> "TeacherOutput":
        """With the sentences of another sample."""
        known = set(self.sentences)
        if not (new := [sentence for sentence in sample if sentence not in known]):
            return self
        documents = np.append(self.documents, [self.documents.max() + 1 + sample[sentence] for sentence in new])
        vectors = np.vstack([self.vectors, teacher(new)])
        return replace(self, sentences=self.sentences + new, documents=documents, vectors=vectors)

    @cached_property
    def ids(self) -> list[list[int]]:
        return token_ids(self.tokeniser, self.sentences)

    @property
    def unknown(self) -> int | None:
        """The id of the unknown token."""
        return unknown_id(self.tokeniser)

    def save(self, path: Path) -> None:
        tokeniser, sentences = to_bytes(self.tokeniser), to_lines(self.sentences)
        arrays: Arrays = {"tokens": self.tokens, "documents": self.documents, "vectors": self.vectors}
        np.savez(path, allow_pickle=False, tokeniser=tokeniser, sentences=sentences, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "TeacherOutput":
        with np.load(path) as arrays:
            tokeniser, sentences = from_bytes(arrays["tokeniser"]), from_lines(arrays["sentences"])
            return cls(tokeniser, arrays["tokens"], sentences, arrays["documents"], arrays["vectors"])
