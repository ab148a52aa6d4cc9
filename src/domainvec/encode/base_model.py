"""Where a study's base model and its teacher lie, or will once they are downloaded."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

from domainvec.encode import hub
from domainvec.encode.hub import ORIGIN_FILE
from domainvec.errors import InputError
from domainvec.read.files.locate import DOWNLOADS, in_data_dir
from domainvec.serve.transformer import OWN_CODE, is_sentence_encoder, needs_own_code
from domainvec.settings import AUTO

log = logging.getLogger(__name__)

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class Place(NamedTuple):
    name: str
    revision: str | None
    folder: Path
    own: bool  # whether the folder is the user's, and not a download

    @property
    def missing(self) -> bool:
        return not (self.own or (self.folder / ORIGIN_FILE).is_file())

    def at_hand(self) -> Path | None:
        """A folder that holds the model, if one can be had without the network."""
        return hub.at_hand(self.name, self.revision) if self.missing else self.folder

    def cached(self, table_only: bool = False) -> Path:
        """The folder for Python, which keeps its downloads in Hugging Face's cache."""
        return self.folder if self.own else hub.cached(self.name, self.revision, table_only)


def place(name: str, revision: str | None, data_dir: str = ".", key: str = "base_model") -> Place:
    """Find where a model lies. A folder of that name wins over Hugging Face. `key` is the setting that named it."""
    folder = Path(in_data_dir(data_dir, name))
    if folder.is_dir():
        return Place(name, revision, folder, own=True)
    if folder.exists():
        raise InputError(f"{key} names the file {folder}. Give the folder that holds it.")
    if not _HUB_NAME.fullmatch(name):
        raise InputError(f'{key} is "{name}", which is neither a folder nor a name on Hugging Face.')
    stem = name.replace("/", "--") + (f"@{revision}" if revision else "")
    return Place(name, revision, DOWNLOADS / "models" / re.sub(r"[^\w.@-]", "_", stem), own=False)


def model_folder(model: str | Path, revision: str | None) -> Path:
    return place(str(model), revision).cached()


def teacher_of(
    base_model: Place | None,
    name: str | Path | None,
    revision: str | None = None,
    data_dir: str = ".",
    fetch: bool = True,
) -> Place | None:
    """The model that is named as the teacher. With `auto` it is the base model, if that can teach.

    Without `fetch`, a model that is not at hand is taken to be a sentence encoder.
    """
    if not name:
        return None
    model = base_model if name == AUTO else place(str(name), revision, data_dir, "teacher")
    if not model:
        return None
    folder = model.cached() if fetch else model.at_hand()
    if not folder:
        return model
    pools = is_sentence_encoder(folder)
    own_code = needs_own_code(folder)
    if pools and not own_code:
        return model
    way_out = "Choose one such as sentence-transformers/all-MiniLM-L6-v2, or turn the teacher off."
    if name != AUTO:
        fault = f"cannot be used: {OWN_CODE}" if own_code else "is no sentence encoder: it does not pool its tokens"
        raise InputError(f"The teacher {name} {fault}. {way_out}")
    if pools:
        log.warning(f"The base model {model.name} cannot be the teacher: {OWN_CODE}. {way_out}")
    return None
