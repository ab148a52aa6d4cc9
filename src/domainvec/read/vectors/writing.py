"""Write a space in word2vec's formats, which gensim and most other tools load."""

import re
from pathlib import Path

from domainvec.errors import InputError
from domainvec.read.vectors.space import Space
from domainvec.saving import save_file


def write_word2vec(space: Space, path: Path) -> None:
    """The file is binary if its name ends in .bin, and else text. Nine digits give back every float32."""
    numbers = " ".join(["%.9g"] * space.dim)
    with path.open("wb") as stream:
        stream.write(f"{len(space.words)} {space.dim}\n".encode())
        for word, row in zip(space.words, space.matrix, strict=True):
            values = row.astype("<f4").tobytes() if path.suffix == ".bin" else (numbers % tuple(row.tolist())).encode()
            stream.write(word.encode() + b" " + values + b"\n")


def save_word2vec(space: Space, path: Path) -> None:
    """Write the file whole or not at all. It may replace only other word vectors."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file, or use save_pretrained.")
    if path.is_file():
        with path.open("rb") as stream:
            if not re.fullmatch(rb"(\d+ \d+\n)?", stream.readline(100)):
                raise InputError(
                    f"{path} holds something other than word vectors, so nothing is saved. Choose another name."
                )
    save_file(path, lambda new: write_word2vec(space, new))
