"""Read the token table and the tokeniser of a base model. Nothing else of it is loaded, and none of it runs."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from safetensors import SafetensorError, safe_open

from domainvec.core.pieces import Pieces, id_count, parse_tokeniser, word_prefix
from domainvec.encode.hub import TOKENISER, WEIGHTS, Place, origin, teacher_of
from domainvec.errors import REPLAN, InputError
from domainvec.stored import FileFormat, sha256

# The model families have these names for their table. `embeddings` alone is model2vec's.
_TABLE = re.compile(
    r"(.*\.)?(word_embeddings|tok_embeddings|embed_tokens|embed_in|wte|shared)\.weight|embeddings|embedding\.weight"
)
# Other families have other names. Their table is the tallest embedding that is not one of places or types.
_EMBEDDING = re.compile(r"(?!.*(pos|type|seg|patch|rel))(.*emb.*|(.*\.)?w)\.weight")


class TableCard(TypedDict):
    name: str
    revision: str | None
    sha256: str  # the digest of the file that holds the table
    pieces: int
    dim: int


TABLE = FileFormat[TableCard]()


def table_key(shapes: Mapping[str, Sequence[int]], model: object) -> str:
    for key, shape in shapes.items():
        if _TABLE.fullmatch(key) and len(shape) == 2:
            return key
    if others := [key for key, shape in shapes.items() if _EMBEDDING.fullmatch(key) and len(shape) == 2]:
        return max(others, key=lambda key: shapes[key][0])
    raise InputError(f"The model {model} has no token table among its weights. Choose a text model as base_model.")


def _find(folder: Path) -> tuple[Path, str, int]:
    """The file that holds the table, its key there, and its width."""
    files = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("0_*/model*.safetensors"))
    if not files or not files[0].with_name(TOKENISER).is_file():
        raise InputError(f"{folder} needs both {WEIGHTS} and {TOKENISER} to be a base_model. Pickles are not read.")
    places, shapes = {}, {}
    for file in files:
        try:
            with safe_open(file, "np") as tensors:
                for key in tensors.keys():  # noqa: SIM118 (it is no dict)
                    places[key], shapes[key] = file, tensors.get_slice(key).get_shape()
        except SafetensorError as error:
            raise InputError(f"{file} is truncated or damaged ({error}). Copy or download it again.") from None
    key = table_key(shapes, folder)
    return places[key], key, shapes[key][1]


def table_width(model: Place) -> int | None:
    """The width of the model's table, or None if the model has yet to be downloaded."""
    folder = model.at_hand()
    return _find(folder)[2] if folder else None


def check_plan(model: Place, teacher: str | None, width: int) -> None:
    """Stop a study whose plan took a model, before its download, for a sentence encoder or a wider table than it is."""
    if (teacher and not teacher_of(model, teacher, model.revision, fetch=False)) or (table_width(model) or 0) < width:
        raise InputError(REPLAN)


def _table(file: Path, key: str) -> Any:
    with safe_open(file, "np") as tensors:
        names, kind = tensors.keys(), tensors.get_slice(key).get_dtype()
    with safe_open(file, "pt" if kind == "BF16" else "np") as tensors:  # NumPy has no bfloat16

        def read(name: str) -> Any:
            return tensors.get_tensor(name).float().numpy() if kind == "BF16" else tensors.get_tensor(name)

        table = read(key).astype(np.float32)
        # model2vec can let pieces share a row, and keeps each piece's weight apart.
        if key == "embeddings" and "mapping" in names:
            table = table[read("mapping").astype(np.intp)]
        if key == "embeddings" and "weights" in names:
            table *= read("weights").astype(np.float32)[:, None]
    return table


def read_table(folder: Path) -> Pieces:
    file, key, _ = _find(folder)
    try:
        description = file.with_name(TOKENISER).read_text(encoding="utf-8")
        tokeniser = parse_tokeniser(description)
    except InputError:  # the library is at fault, and not the file
        raise
    except Exception as error:  # tokenizers raises the plain class
        raise InputError(
            f"{file.with_name(TOKENISER)} is not a tokeniser ({error}). Copy or download it again."
        ) from None
    table, size = _table(file, key), id_count(description)
    if size > len(table) or not np.isfinite(table).all():
        raise InputError(f"The table in {file} does not give each of its tokeniser's {size:,} pieces a row of numbers.")
    special = {token["id"] for token in json.loads(description).get("added_tokens", []) if token["special"]}
    ordinary = [
        at for piece, at in tokeniser.get_vocab().items() if at not in special and not piece.startswith("[unused")
    ]
    table = table[:size] - table[sorted(ordinary)].mean(axis=0)
    return Pieces(description, word_prefix(description), table, np.zeros(table.shape[1], np.float32))


def import_table(model: Path, target: Path) -> None:
    pieces = read_table(model)
    target.mkdir()
    np.savez(target / "pieces.npz", allow_pickle=False, **pieces.arrays())
    card: TableCard = {
        **origin(model),
        "sha256": sha256(_find(model)[0]),
        "pieces": len(pieces.table),
        "dim": pieces.table.shape[1],
    }
    TABLE.write(target / "card.json", card)


def load_table(folder: str | Path) -> Pieces:
    return Pieces.of(np.load(Path(folder, "pieces.npz")))
