"""Where a study's base model and its teacher lie, or will once they are downloaded."""

import re
from pathlib import Path
from typing import NamedTuple

from domainvec.data.files import hub
from domainvec.data.files.hub import ORIGIN_FILE, is_hub_name
from domainvec.data.files.locate import DOWNLOADS, in_data_dir
from domainvec.errors import InputError
from domainvec.model.transformer import is_sentence_encoder
from domainvec.study import AUTO, Study


class Place(NamedTuple):
    folder: Path
    own: bool  # the user's folder, and not a download

    @property
    def missing(self) -> bool:
        return not (self.own or (self.folder / ORIGIN_FILE).is_file())


def place(name: str, revision: str | None, data_dir: str = ".", key: str = "base_model") -> Place:
    """A folder of that name wins over Hugging Face. `key` is the setting that gave the name."""
    folder = Path(in_data_dir(data_dir, name))
    if folder.is_dir():
        return Place(folder, own=True)
    if folder.exists():
        raise InputError(f"{key} names the file {folder}. Give the folder that holds it.")
    if not is_hub_name(name):
        raise InputError(f'{key} is "{name}", which is neither a folder nor a name on Hugging Face.')
    stem = name.replace("/", "--") + (f"@{revision}" if revision else "")
    return Place(DOWNLOADS / "models" / re.sub(r"[^\w.@-]", "_", stem), own=False)


def holds_sentence_encoder(found: Place, name: str, revision: str | None) -> bool:
    """Whether the model is a sentence encoder, be it downloaded yet or not."""
    return hub.is_sentence_encoder(name, revision) if found.missing else is_sentence_encoder(found.folder)


def no_teacher(name: object) -> InputError:
    return InputError(
        f"The teacher {name} is no sentence encoder: it does not say how to make one vector of a text. "
        "Choose one such as sentence-transformers/all-MiniLM-L6-v2, or turn the teacher off."
    )


def teacher_of(study: Study) -> Place | None:
    """The model that the study names as its teacher, or else its base model, if that is a sentence encoder."""
    model = study.own_teacher or study.base_model
    if not (model and study.teacher and study.domain):
        return None
    found = place(model.name, model.revision, study.data_dir, "teacher" if study.own_teacher else "base_model")
    if holds_sentence_encoder(found, model.name, model.revision):
        return found
    if study.own_teacher:
        raise no_teacher(model.name)
    return None


def model_folder(model: str | Path, revision: str | None, key: str = "base_model", table_only: bool = False) -> Path:
    """For Python, which keeps its downloads in Hugging Face's cache."""
    found = place(str(model), revision, key=key)
    return found.folder if found.own else hub.cached(str(model), revision, table_only)


def teacher_folder(teacher: str | Path | None, base_model: str | Path | None, revision: str | None) -> Path | None:
    """As `teacher_of`, for Python."""
    if not (model := base_model if teacher == AUTO else teacher):
        return None
    revision, key = (revision, "base_model") if teacher == AUTO else (None, "teacher")
    if holds_sentence_encoder(place(str(model), revision, key=key), str(model), revision):
        return model_folder(model, revision, key)
    if teacher != AUTO:
        raise no_teacher(model)
    return None
