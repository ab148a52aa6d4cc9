"""The sentence encoder that is distilled. Its vectors are kept in the user's cache, so that no text is read twice."""

import hashlib
import json
import tempfile
import uuid
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray
from tqdm.auto import tqdm

from domainvec.data.files.base_model import no_teacher
from domainvec.data.files.hub import ORIGIN_FILE, TOKENISER
from domainvec.data.progress import Progress
from domainvec.model.arrays import Matrix, unit
from domainvec.model.spelling import parse_tokeniser
from domainvec.model.tokeniser import OPTIONAL, TERMINAL_CODE
from domainvec.model.transformer import Transformer, is_e5, is_sentence_encoder
from domainvec.stored import sha256

Halves = NDArray[np.float16]

TEXTS_PER_FILE = 1024  # a kill loses no more than these
TOKENS_ON_CPU, TOKENS_ON_GPU = 2048, 16_384  # of a batch
FEW_TEXTS = 4


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class Reader(Transformer):
    """An encoder for a long pass."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        """In bfloat16, where the processor has instructions for that. The vectors move by a cosine of under 0.001."""
        import torch

        super().__init__(folder, device)
        self.at_once = TOKENS_ON_CPU if device == "cpu" else TOKENS_ON_GPU
        if (
            device == "cpu"
            and hasattr(torch.cpu, "get_capabilities")
            and torch.cpu.get_capabilities().get("avx512_bf16")
        ):
            self.model.to(torch.bfloat16)

    def _encode(self, texts: list[str]) -> Matrix:
        """In batches of a like number of tokens. sentence-transformers sorts by letters, and so pads far more."""
        if len(texts) <= FEW_TEXTS:
            return super()._encode(texts)
        lengths = np.array([*map(self._length, texts)])
        left, vectors = np.argsort(-lengths, kind="stable"), np.empty((len(texts), self._dim), np.float32)
        while len(left):
            batch, left = np.split(left, [max(self.at_once // max(lengths[left[0]], 1), 1)])
            vectors[batch] = self.model.encode(
                [texts[at] for at in batch], batch_size=len(batch), show_progress_bar=False
            )
        return unit(vectors)


class Teacher:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        found = [*folder.glob(TOKENISER), *folder.glob(f"0_*/{TOKENISER}")]
        if not (found and is_sentence_encoder(folder)):
            raise no_teacher(folder)
        self.folder, self.device, self._tokeniser_file = folder, device, found[0]

    @cached_property
    def tokeniser(self) -> str:
        """As a tokenizer.json, with no padding and no limit on the length. Like ours, it skips what is optional."""
        description = json.loads(parse_tokeniser(self._tokeniser_file.read_text(encoding="utf-8")).to_str())
        skip = {"type": "Replace", "pattern": {"Regex": f"{TERMINAL_CODE.pattern}|{OPTIONAL.pattern}"}, "content": ""}
        steps = [skip, description["normalizer"]] if description["normalizer"] else [skip]
        description["normalizer"] = {"type": "Sequence", "normalizers": steps}
        return json.dumps(description, ensure_ascii=False, separators=(",", ":"))

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.folder, self.device)

    @cached_property
    def _cache(self) -> Path:
        """Named by the content of the model, wherever that lies."""
        files = sorted([*self.folder.glob("*"), *self.folder.glob("[0-9]*_*/*")])
        facts = [sha256(f) for f in files if f.suffix in (".json", ".safetensors") and f.name != ORIGIN_FILE]
        name = hashlib.sha256(repr((facts, is_e5(self.folder))).encode()).hexdigest()[:24]
        return Path(platformdirs.user_cache_dir("domainvec"), "teachers", name)

    def _kept(self, wanted: set[bytes]) -> dict[bytes, Halves]:
        found: dict[bytes, Halves] = {}
        for file in sorted(self._cache.glob("*.npz")):
            with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(file) as stored:
                if not wanted.isdisjoint(keys := [key.tobytes() for key in stored["keys"]]):
                    found |= {key: row for key, row in zip(keys, stored["vectors"], strict=True) if key in wanted}
        return found

    def _keep(self, keys: list[bytes], vectors: Halves) -> None:
        """Where the cache cannot be written, the teacher simply reads again next time."""
        with suppress(OSError):
            self._cache.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._cache) as scratch:
                file = Path(scratch, f"{uuid.uuid4().hex}.npz")
                np.savez(file, keys=np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), -1), vectors=vectors)
                file.replace(self._cache / file.name)

    def __call__(self, texts: Sequence[str], unit: str = "sentences") -> Halves:
        """A row of length 1 for each text. The model is loaded only if one of them is new to it."""
        keys = {text: _key(text) for text in texts}
        found = self._kept(set(keys.values()))
        new = sorted((text for text, key in keys.items() if key not in found), key=len)
        # Each file gets texts of every length, so that the time left is right from the start.
        count, progress = -(-len(new) // TEXTS_PER_FILE), Progress(f"{unit} read by the teacher", len(new))
        with tqdm(desc="The teacher reads", total=len(new), unit=f" {unit}", disable=None if new else True) as bar:
            for part in (new[first::count] for first in range(count)):
                names, vectors = [keys[text] for text in part], self.reader(part).astype(np.float16)
                self._keep(names, vectors)
                found |= zip(names, vectors, strict=True)
                progress.add(len(part))
                bar.update(len(part))
        return np.array([found[keys[text]] for text in texts])
