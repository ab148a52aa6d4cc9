"""Open a saved classifier, as the class that its card's format asks for."""

from pathlib import Path

from domainvec.errors import InputError
from domainvec.serve.blend_model import BLEND_FORMAT, read_blend
from domainvec.serve.classifier import CARD, Classifier
from domainvec.serve.old_formats import read_old_blend
from domainvec.serve.student_model import read_student
from domainvec.serve.transformer import Transformer
from domainvec.stored import read_whole, version_of


def _read(folder: Path) -> Classifier:
    if not (folder / CARD).is_file():
        raise InputError(f"{folder} has no {CARD}. Give results/NAME/best of a finished study with a task.")
    version = version_of(folder / CARD)
    if version < BLEND_FORMAT.version:
        return read_old_blend(folder)
    return read_blend(folder, Transformer) if version == BLEND_FORMAT.version else read_student(folder)


def load_classifier(folder: Path) -> Classifier:
    """Read a saved classifier into memory, so that it outlives its folder."""
    return read_whole(folder / CARD, _read)
