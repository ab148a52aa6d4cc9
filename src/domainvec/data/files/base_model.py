"""Where a study's base model lies, or will once it is downloaded."""

import re
from pathlib import Path
from typing import NamedTuple

from domainvec.data.files import hub
from domainvec.data.files.hub import ORIGIN_FILE, is_hub_name
from domainvec.data.files.locate import DOWNLOADS, in_data_dir
from domainvec.errors import InputError
from domainvec.model.encoder import is_sentence_encoder


class Place(NamedTuple):
    folder: Path
    own: bool  # the user's folder, and not a download

    @property
    def missing(self) -> bool:
        return not (self.own or (self.folder / ORIGIN_FILE).is_file())


def place(name: str, revision: str | None, data_dir: str = ".") -> Place:
    """A folder of that name wins over Hugging Face."""
    folder = Path(in_data_dir(data_dir, name))
    if folder.is_dir():
        return Place(folder, own=True)
    if folder.exists():
        raise InputError(f"base_model names the file {folder}. Give the folder that holds it.")
    if not is_hub_name(name):
        raise InputError(f'base_model is "{name}", which is neither a folder nor a name on Hugging Face.')
    stem = name.replace("/", "--") + (f"@{revision}" if revision else "")
    return Place(DOWNLOADS / "models" / re.sub(r"[^\w.@-]", "_", stem), own=False)


def holds_sentence_encoder(found: Place, name: str, revision: str | None) -> bool:
    """Whether the model is a sentence encoder, be it downloaded yet or not."""
    return hub.is_sentence_encoder(name, revision) if found.missing else is_sentence_encoder(found.folder)
