"""All that distillation takes from the teacher: its vectors of a sample of sentences, and of each token alone."""

import itertools
import json
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from domainvec.errors import InputError
from domainvec.model.arrays import Arrays, from_bytes, from_lines, to_bytes, to_lines, unit
from domainvec.model.spelling import parse_tokeniser
from domainvec.model.static_encoder import token_ids
from domainvec.vectors.teacher import Halves, Teacher

UNSEEN_TOKENS = 32_000  # the teacher reads so many of the tokens that the sample lacks, first in its vocabulary


def _scripts(characters: Iterable[str]) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for letter in set(characters) if letter.isalpha()}


def _tokens_alone(teacher: Teacher, sentences: list[str]) -> Halves:
    """Each token's vector less the mean, at length 1. A special token, or one of a script not in use, gets zeros."""
    tokeniser, scripts = parse_tokeniser(teacher.tokeniser), _scripts("".join(sentences))
    vocabulary = tokeniser.get_vocab()
    ids = sorted(at for piece, at in vocabulary.items() if not piece.startswith("[unused"))
    spelled = zip(ids, tokeniser.decode_batch([[at] for at in ids]), strict=True)
    texts = {at: bare for at, text in spelled if (bare := text.strip().removeprefix("##"))}
    seen = set(itertools.chain(*token_ids(teacher.tokeniser, sentences))) & texts.keys()
    unseen = [at for at, text in texts.items() if at not in seen and _scripts(text) <= scripts]
    read = sorted([*seen, *unseen[:UNSEEN_TOKENS]])
    vectors = teacher([texts[at] for at in read], "tokens").astype(np.float32)
    rows = np.zeros((max(vocabulary.values()) + 1, vectors.shape[1]), np.float16)
    rows[read] = unit(vectors - vectors.mean(axis=0))
    return rows


@dataclass(frozen=True, eq=False)
class Lesson:
    tokeniser: str
    tokens: Halves  # a row per token
    sentences: list[str]
    documents: NDArray[np.int64]  # the number of the text that each sentence is from
    vectors: Halves  # a row per sentence

    @classmethod
    def given(cls, teacher: Teacher, sample: Mapping[str, int]) -> "Lesson":
        if not (sentences := list(sample)):
            raise InputError("The domain text has no sentence for the teacher to read. Give texts with words.")
        documents = np.array([*sample.values()])
        return cls(teacher.tokeniser, _tokens_alone(teacher, sentences), sentences, documents, teacher(sentences))

    def extended(self, teacher: Teacher, sample: Mapping[str, int]) -> "Lesson":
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

    @cached_property
    def unknown(self) -> int | None:
        """The id of the unknown token."""
        model = json.loads(self.tokeniser)["model"]
        return model.get("unk_id", parse_tokeniser(self.tokeniser).get_vocab().get(model.get("unk_token")))

    def save(self, path: Path) -> None:
        tokeniser, sentences = to_bytes(self.tokeniser), to_lines(self.sentences)
        arrays: Arrays = {"tokens": self.tokens, "documents": self.documents, "vectors": self.vectors}
        np.savez(path, allow_pickle=False, tokeniser=tokeniser, sentences=sentences, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Lesson":
        with np.load(path) as arrays:
            tokeniser, sentences = from_bytes(arrays["tokeniser"]), from_lines(arrays["sentences"])
            return cls(tokeniser, arrays["tokens"], sentences, arrays["documents"], arrays["vectors"])
