"""The teacher, and its cached vectors of a sample of the domain text."""

import hashlib
import io
import itertools
import json
import math
import re
import uuid
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Batch, Numbers, from_bytes, from_lines, to_bytes, to_lines, unit
from domainvec.core.pieces import id_count, parse_tokeniser, word_prefix
from domainvec.core.sharing import shared_ids, shared_words
from domainvec.core.tokeniser import OPTIONAL, SCRIPTS, TERMINAL_CODE, fold, tokenise
from domainvec.encode.hub import ORIGIN_FILE, TOKENISER
from domainvec.encode.pruning import pruned, spellings
from domainvec.encode.scripts import check_scripts, main_scripts, scripts
from domainvec.errors import InputError
from domainvec.progress import Progress, shown
from domainvec.read.text.copies import first_sources
from domainvec.serve.splitter import readable, token_ids
from domainvec.serve.transformer import Transformer, is_e5
from domainvec.stored import sha256

Halves = NDArray[np.float16]

TEXTS_PER_FILE = 1024  # a kill loses no more than these

OTHER_TOKENS = 32_000  # beside the tokens that documents share, the teacher reads so many, first in its vocabulary
NEAREST = 40
ROWS_AT_ONCE = 1000


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _check_device(device: str) -> None:
    import torch

    try:
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # each kind of device fails with a class of its own
        cause = re.split(r"\n|\. ", str(error).strip())[0]
        raise InputError(f'device is {device!r}, which PyTorch cannot use here ({cause}). Set it to "cpu".') from None


def _replace(pattern: str, content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


# These steps give the first word of a text, and of a line, the space that the other words have before them.
_ONE_SPACE_BEFORE_EACH_WORD: list[dict[str, Any]] = [
    _replace(r"\s+", " "),
    {"type": "Strip", "strip_left": True, "strip_right": True},
    {"type": "Prepend", "prepend": " "},
    _replace(rf"\A (?=[{SCRIPTS}])", ""),  # the words of these scripts have none
]


def _read_cached(file: Path, wanted: set[bytes]) -> dict[bytes, Halves]:
    """The wanted vectors in a file. Each array is read to its end, since only then does zipfile check its sum."""
    with zipfile.ZipFile(file) as archive:
        keys = [key.tobytes() for key in np.load(io.BytesIO(archive.read("keys.npy")))]
        if wanted.isdisjoint(keys):
            return {}
        vectors = np.load(io.BytesIO(archive.read("vectors.npy")))
    return {key: row for key, row in zip(keys, vectors, strict=True) if key in wanted}


def _kept(folder: Path, wanted: set[bytes]) -> dict[bytes, Halves]:
    found: dict[bytes, Halves] = {}
    for file in sorted(folder.glob("*.npz")):
        with suppress(Exception):  # damage raises many classes, and the teacher simply reads those texts again
            found |= _read_cached(file, wanted)
    return found


def _keep(folder: Path, keys: list[bytes], vectors: Halves) -> None:
    """Add a file to the cache. If it is not written whole, the teacher simply reads those texts again next time."""
    file = folder / f"{uuid.uuid4().hex}.npz"
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        file.touch(0o600)
        np.savez(file, keys=np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), -1), vectors=vectors)


class Teacher:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        found = [*folder.glob(TOKENISER), *folder.glob(f"0_*/{TOKENISER}")]
        if not found:
            raise InputError(f"The teacher {folder} has no {TOKENISER}. Choose another, or turn the teacher off.")
        if device != "cpu":
            _check_device(device)
        self.folder = folder
        self.device = device
        self._tokeniser_file = found[0]

    @cached_property
    def tokeniser(self) -> str:
        """The tokeniser for our tables, as a tokenizer.json with no padding and no limit on the length.

        Like ours, it skips what is optional, and gives a word the same tokens wherever the word stands.
        """
        original = self._tokeniser_file.read_text(encoding="utf-8")
        description = json.loads(parse_tokeniser(original).to_str())
        steps = [_replace(f"{TERMINAL_CODE.pattern}|{OPTIONAL.pattern}", "")]
        if word_prefix(original):
            steps += _ONE_SPACE_BEFORE_EACH_WORD
            for token in description["added_tokens"]:
                token["normalized"] = False  # some are runs of spaces, which those steps would leave empty
        if description["normalizer"]:
            steps.append(description["normalizer"])
        description["normalizer"] = {"type": "Sequence", "normalizers": steps}
        return json.dumps(description, ensure_ascii=False, separators=(",", ":"))

    @cached_property
    def transformer(self) -> Transformer:
        """The model is loaded only once a text is new to the cache. On a CPU it reads in 8 bits, where it can."""
        from domainvec.encode.quantising import quantised

        transformer = Transformer(self.folder, self.device)
        if self.device == "cpu" and not transformer.is_static:
            transformer.graph = quantised(transformer)
        return transformer

    @cached_property
    def _cache(self) -> Path:
        """The cache's folder is named by the content of the model, so a copy of the model finds it too."""
        files = sorted([*self.folder.glob("*"), *self.folder.glob("[0-9]*_*/*")])
        suffixes = ".json", ".safetensors", ".jinja"
        facts = [sha256(file) for file in files if file.suffix in suffixes and file.name != ORIGIN_FILE]
        name = hashlib.sha256(repr((facts, is_e5(self.folder))).encode()).hexdigest()[:24]
        return Path(platformdirs.user_cache_dir("domainvec"), "teachers", name)

    def _cached(self, wanted: set[bytes]) -> tuple[Path, dict[bytes, Halves]]:
        """The cache's folder for this kind of device and this precision, and the wanted vectors that it holds."""
        if self.device == "cpu":
            folder = self._cache / "cpu-int8"
            found = _kept(folder, wanted)
            if len(found) == len(wanted) or self.transformer.graph:
                return folder, found
        folder = self._cache / f"{str(self.device).partition(':')[0]}-float32"
        return folder, _kept(folder, wanted)

    def __call__(self, texts: Sequence[str], unit: str = "sentences") -> Halves:
        """A row of length 1 for each text. It reads only those that are new to it."""
        texts = [*map(readable, texts)]
        keys = {text: _key(text) for text in texts}
        folder, found = self._cached(set(keys.values()))
        new = sorted((text for text, key in keys.items() if key not in found), key=len)
        # Each file gets texts of every length, so that the time left is right from the start.
        count = math.ceil(len(new) / TEXTS_PER_FILE)
        with shown(Progress(f"{unit} read by the teacher", len(new))) as progress:
            for part in (new[first::count] for first in range(count)):
                names = [keys[text] for text in part]
                vectors = self.transformer(part).astype(np.float16)
                _keep(folder, names, vectors)
                found |= zip(names, vectors, strict=True)
                progress.add(len(part))
        return np.array([found[keys[text]] for text in texts])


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
