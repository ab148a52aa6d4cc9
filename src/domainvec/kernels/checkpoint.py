"""The weights of an unfinished training, saved now and then so that a killed job loses only minutes."""

import hashlib
import logging
import os
import time
import zipfile
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from domainvec.core.arrays import Matrix

log = logging.getLogger(__name__)

SECONDS_BETWEEN_SAVES = 300


class Checkpoint:
    def __init__(self, folder: Path, made_from: Callable[[], Iterable[Any]], **weights: Matrix) -> None:
        """`made_from` gives bytes or arrays of all that decides the weights. A short training never asks for it."""
        self.file, self.made_from, self.weights = folder / "weights.npz", made_from, weights
        self.saved = time.monotonic()

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in self.made_from())).hexdigest()

    def restore(self) -> int:
        """Fill the weights from a checkpoint of this very training, and give the number of blocks that it had done."""
        try:
            with self.file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as saved:
                if saved["key"] != self.key or saved.zip.testzip():  # type: ignore[union-attr]
                    log.info("The checkpoint is damaged, or is of other text, settings or code. Starting anew.")
                    return 0
                for name, matrix in self.weights.items():
                    matrix[:] = saved[name]
                log.info(f"Resuming after block {saved['done']:,}")
                return int(saved["done"])
        except (FileNotFoundError, zipfile.BadZipFile):
            return 0

    def save_if_due(self, done: int) -> None:
        if time.monotonic() - self.saved < SECONDS_BETWEEN_SAVES:
            return
        partial = self.file.with_suffix(".partial")
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as stream:
                np.savez(stream, key=self.key, done=done, **self.weights)  # type: ignore[arg-type]
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(self.file)
        except OSError as error:
            log.warning(f"No checkpoint was saved in {self.file.parent}: {error.strerror}. The training goes on.")
            if partial.exists():
                partial.unlink()
        self.saved = time.monotonic()
