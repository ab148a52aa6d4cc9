"""The command `suggest`."""

from collections.abc import Iterator
from pathlib import Path

from domainvec.data.files.documents import READERS
from domainvec.data.files.file import File
from domainvec.data.files.texts import records
from domainvec.data.labels.cells import is_gap
from domainvec.data.labels.task import Task
from domainvec.data.text.sentences import sentences
from domainvec.errors import InputError
from domainvec.evaluation.suggesting import suggest
from domainvec.model import classifier, static_encoder
from domainvec.vectors.fitted import Fitted


def _sentences(file: File) -> Iterator[tuple[str, list[str]]]:
    """Of a PDF, a web page or the like."""
    return ((sentence, []) for document in READERS[file.format](file) for sentence in sentences(document.plain()))


def suggestions(results: Path, path: str, column: str | list[str], encoding: str | None, count: int) -> list[str]:
    """Texts of a file that have a label neither there nor in the study's task."""
    encoder, best, card = results / "encoder", results / "best", results / "work/task.json"
    if not (encoder / static_encoder.CARD).is_file():
        raise InputError(f"{results} has no folder encoder. Run the study, and give its results/NAME.")
    rows = list(
        records(path, column, encoding, labels=True, others=lambda f: _sentences if f.format in READERS else None)
    )
    texts, labelled = (
        [text for text, _ in rows],
        [text for text, label in rows if not all(is_gap(cell) or cell == "[]" for cell in label)],
    )
    model = classifier.Model.load(best) if (best / classifier.CARD).is_file() else None
    if model and card.is_file():
        task = Task.load(results / "task.csv", card)
        model.recall(task.texts)
        labelled += task.texts
    return [texts[at] for at in suggest(texts, count, lambda: Fitted.load(encoder), model, labelled)]
