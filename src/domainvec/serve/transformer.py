"""A sentence encoder's frozen vectors. Running one needs sentence-transformers; telling one from its files does not."""

import itertools
import json
import logging
import math
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from domainvec.core.arrays import Batch, Matrix, like_lengths, unit
from domainvec.core.pieces import parse_tokeniser
from domainvec.core.tokeniser import readable
from domainvec.errors import InputError
from domainvec.serve.graph import Graph

MODULES, CONFIG = "modules.json", "config.json"
TOKENS_ON_CPU, TOKENS_ON_GPU = 2048, 16_384  # a batch holds so many at most
OWN_CODE = "it needs code of its own, which domainvec never runs"
# E5 was trained with a prefix on every text, but its repositories say so only in prose.
_E5 = re.compile(r"(?<![a-z\d])e5[-_](small|base|large)(?!.*instruct)", re.IGNORECASE)


def _settings(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _stages(folder: Path) -> list[str]:
    """The class of each stage that the model lists."""
    try:
        return [str(stage["type"]) for stage in json.loads((folder / MODULES).read_bytes())]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def is_sentence_encoder(folder: Path) -> bool:
    """Whether the model says how to make one vector of a text."""
    return any(stage.endswith((".Pooling", ".StaticEmbedding")) for stage in _stages(folder))


def needs_own_code(folder: Path) -> bool:
    """Whether the model names a class that neither sentence-transformers nor transformers has."""
    if not all(stage.startswith("sentence_transformers.") for stage in _stages(folder)):
        return True
    own_class = _settings(folder / CONFIG).get("auto_map", {}).get("AutoModel")
    if not own_class:
        return False
    import transformers

    # A model may still point to its own class after transformers has gained one of that name, which then serves.
    return own_class.rpartition(".")[2] not in dir(transformers)


def is_e5(folder: Path) -> bool:
    """Whether the model is an E5, by the name of its download, of its cached snapshot, or else of its folder."""
    folder = folder.absolute()
    home = folder.parents[1] if folder.parent.name == "snapshots" else folder
    return bool(_E5.search(str(_settings(folder / "origin.json").get("name", home.name))))


def _choose_prompt(model: Any, e5: bool) -> None:
    """Make a prompt the default where the model expects one on every text. It is then saved with the model."""
    if e5 and not any(model.prompts.values()):
        model.prompts |= {"query": "query: ", "document": "passage: "}
    # A model with a prompt for queries alone reads other texts bare.
    if not model.default_prompt_name and (model.prompts.get("document") or model.prompts.get("passage")):
        names = ("classification", "Classification", "query", "document", "passage")
        model.default_prompt_name = next(name for name in names if model.prompts.get(name))


@contextmanager
def _quietly() -> Iterator[None]:
    from transformers.utils import logging as bars

    shown = bars.is_progress_bar_enabled()
    levels = {logger: logger.level for logger in map(logging.getLogger, ("transformers", "sentence_transformers"))}
    if shown:
        bars.disable_progress_bar()
    for logger in levels:
        logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        if shown:
            bars.enable_progress_bar()
        for logger, level in levels.items():
            logger.setLevel(level)


def _cannot_run(folder: Path, cause: str) -> InputError:
    return InputError(
        f"{folder} cannot be run as an encoder ({cause}). "
        "Choose a sentence encoder, such as sentence-transformers/all-MiniLM-L6-v2."
    )


class Transformer:
    """A model with its own pooling, prompt and length. One that declares no pooling gives the mean of its tokens.

    Args:
        folder: The model.
        device: Where torch runs it.

    Attributes:
        max_tokens: How many tokens it reads at once, with its prompt and special tokens.
        tokeniser: The content of its tokenizer.json.
        graph: If it is set, it reads in the place of torch.
    """

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is missing, and the model needs its encoder. Copy the whole folder.")
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise InputError(
                f"The encoder needs sentence-transformers ({error}). Run: pip install sentence-transformers"
            ) from None
        if needs_own_code(folder):
            raise _cannot_run(folder, OWN_CODE)
        try:
            with _quietly():
                self.model = SentenceTransformer(
                    str(folder),
                    device=device,
                    local_files_only=True,
                    trust_remote_code=False,
                    model_kwargs={"use_safetensors": True},
                )
                for weights in self.model.parameters():  # a weight could stay mapped to a file that may change
                    weights.data = weights.data.clone()
                # Some models are saved in half precision. Most processors and older GPUs only emulate that, and newer
                # GPUs would run it with cuDNN's attention, under which tunings diverge.
                self.model.float()
                self._prepare(folder)
                trial = self.model.encode(["a", "a b"], show_progress_bar=False)  # some models fail only on a batch
            tokeniser = getattr(self.model.tokenizer, "backend_tokenizer", self.model.tokenizer)
            self.tokeniser: str = tokeniser.to_str()
            self._tokeniser = parse_tokeniser(self.tokeniser)  # a copy that cuts nothing off
        except Exception as error:  # each architecture fails with classes of its own
            raise _cannot_run(folder, re.split(r"\n|\. ", str(error).strip())[0]) from None
        limit = self.model.max_seq_length
        if limit in (None, math.inf):  # a static model, which only its tokeniser can limit
            limit = (tokeniser.truncation or {}).get("max_length", sys.maxsize)
        self.max_tokens: int = min(limit, sys.maxsize)
        self.tokens_at_once = TOKENS_ON_CPU if device == "cpu" else TOKENS_ON_GPU
        self.is_static = any(stage.endswith(".StaticEmbedding") for stage in _stages(folder))
        self.graph: Graph | None = None
        self._dim = trial.shape[1]

    def _prepare(self, folder: Path) -> None:
        _choose_prompt(self.model, is_e5(folder))

    def ids(self, texts: Sequence[str], prompt: str) -> list[list[int]]:
        """Each text's tokens, with the prompt and the special ones. None is cut off."""
        return [found.ids for found in self._tokeniser.encode_batch_fast([prompt + text for text in texts])]

    def save(self, folder: Path) -> None:
        with _quietly():
            self.model.save(str(folder), create_model_card=False)
        for weights in folder.rglob("*.safetensors"):  # safetensors writes a file for its owner alone
            shutil.copymode(folder / MODULES, weights)

    def prompt(self, *names: str) -> str:
        """The first that the model has of these prompts, or else its default."""
        found = (self.model.prompts.get(name) for name in (*names, self.model.default_prompt_name or ""))
        return next(filter(None, found), "")

    def _length(self, text: str) -> int:
        return len(self._tokeniser.encode(text))

    def _encode(self, texts: list[str], prompt: str) -> Matrix:
        if self.graph:
            return unit(self.graph(Batch.of([ids[: self.max_tokens] or [0] for ids in self.ids(texts, prompt)])))
        lengths = np.array([min(self._length(prompt + text), self.max_tokens) for text in texts])
        vectors = np.empty((len(texts), self._dim), np.float32)
        # sentence-transformers would group the texts by their letters, and so pad far more.
        for group in like_lengths(lengths, self.tokens_at_once):
            vectors[group] = self.model.encode(
                [texts[at] for at in group], prompt=prompt or None, batch_size=len(group), show_progress_bar=False
            )
        return unit(vectors)

    def _parts(self, text: str, prompt: str) -> list[str]:
        """Parts of like length that the model can read, cut between words where there are any."""
        if self._length(prompt + text) <= self.max_tokens:
            return [text]
        tokens = self._tokeniser.encode(text, add_special_tokens=False)
        words, offsets = tokens.word_ids, tokens.offsets
        room = max(1, int(0.9 * (self.max_tokens - self._length(prompt))))  # with a margin, for cuts that move
        count = max(2, math.ceil(len(words) / room))
        cuts = {0, len(text)}
        for at in (len(words) * part // count for part in range(1, count) if words):
            start = next((n for n in range(at, max(0, at - room // 10 - 1), -1) if words[n] != words[n - 1]), at)
            cuts.add(offsets[start][0])
        if len(cuts) == 2:
            return [text]
        pieces = [text[start:end].strip() for start, end in itertools.pairwise(sorted(cuts))]
        return [part for piece in pieces for part in self._parts(piece, prompt)]

    def _read(self, texts: Sequence[str], prompt: str) -> Matrix:
        if not texts:
            return np.empty((0, self._dim), np.float32)
        parts = [self._parts(readable(text), prompt) for text in texts]
        starts = np.cumsum([0, *map(len, parts[:-1])])
        sums = np.add.reduceat(self._encode([*itertools.chain(*parts)], prompt), starts)
        return unit(sums)

    def __call__(self, texts: Sequence[str]) -> Matrix:
        """A row of length 1 for each text."""
        return self._read(texts, self.prompt())

    def queries(self, texts: Sequence[str]) -> Matrix:
        """A row of length 1 for each query of a search."""
        return self._read(texts, self.prompt("query"))

    def passages(self, texts: Sequence[str]) -> Matrix:
        """A row of length 1 for each passage that is searched."""
        return self._read(texts, self.prompt("document", "passage"))
