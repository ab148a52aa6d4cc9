"""The base model's frozen sentence vectors. This alone needs more than NumPy: the extra `encoder`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from domainvec.errors import InputError
from domainvec.model.arrays import Matrix
from domainvec.model.tokeniser import without_markup


class Encoder:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is missing, and the model needs its encoder. Copy the whole folder.")
        try:
            from sentence_transformers import SentenceTransformer
        except ModuleNotFoundError:
            raise InputError(
                "The encoder needs sentence-transformers. Install domainvec with the extra: .[encoder]"
            ) from None
        try:
            self.model = SentenceTransformer(
                str(folder), device=device, local_files_only=True, model_kwargs={"use_safetensors": True}
            )
        except (OSError, ValueError, KeyError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{folder} cannot be run as an encoder ({cause}). Choose another base_model.") from None

    def save(self, folder: Path) -> None:
        self.model.save(str(folder), create_model_card=False)

    def __call__(self, texts: Sequence[str]) -> Matrix:
        """Vectors of length 1. The model reads only the start of a long text."""
        return self.model.encode(
            [*map(without_markup, texts)], normalize_embeddings=True, show_progress_bar=False
        ).astype(np.float32)
