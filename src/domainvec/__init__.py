"""Fast text vectors, classifiers and search, learned from your own text.

The public Python interface is what `__all__` lists; see docs/python.md.
These import their dependencies when called, since the Snakefile imports this package and must stay quick.
"""

import importlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from domainvec.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from domainvec.classify.text_classifier import TextClassifier
    from domainvec.encode.domain_vectors import DomainVectors
    from domainvec.search.search_index import SearchIndex

__all__ = [
    "DomainVectors",
    "InputError",
    "SearchIndex",
    "TextClassifier",
    "load",
    "neighbors",
    "predict",
    "run",
    "tokenise",
]

# ONNX Runtime would report to Microsoft, from a thread that also hangs a forked child. It reads this variable once,
# when it is imported, and other libraries may import it before our own modules do.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
_ESTIMATORS = {
    "DomainVectors": "encode.domain_vectors",
    "SearchIndex": "search.search_index",
    "TextClassifier": "classify.text_classifier",
}


def __getattr__(name: str) -> Any:
    if name in _ESTIMATORS:
        return getattr(importlib.import_module(f"{__name__}.{_ESTIMATORS[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def tokenise(text: str) -> list[str]:
    """Split text into the lowercase words under which vectors are stored.

    Args:
        text: In any script.

    Returns:
        Its words and punctuation marks, in order.

    >>> tokenise("EBITDA fell; see cmd.exe")
    ['ebitda', 'fell', ';', 'see', 'cmd.exe']
    """
    from domainvec.core import tokeniser

    return tokeniser.tokenise(text)


def load(folder: str | Path) -> Any:
    """Open a saved classifier, encoder or index. It needs no library that trains.

    Args:
        folder: A study's `best`, `encoder` or `index`, or what an estimator's `save` or `save_pretrained` wrote.

    Returns:
        A classifier with `predict`, `predict_proba`, `cutoff`, `explain` and `classes_`, an encoder with `transform`,
        or an index with `search`, `add`, `remove` and `save`.

    >>> model = load("results/clinic/best")
    >>> model.predict(["Chest pain since noon."]), model.predict_proba(["Chest pain since noon."]), model.classes_
    """
    from domainvec.serve.loading import load_classifier
    from domainvec.serve.static_encoder import CARD, StaticEncoder

    folder = Path(folder).expanduser()
    if (folder / "index.json").is_file():
        from domainvec.search.index import Index  # only an index needs a stemmer
        from domainvec.search.searcher import Searcher

        return Searcher(Index.load(folder), folder)
    return StaticEncoder.load(folder) if (folder / CARD).is_file() else load_classifier(folder)


def predict(model: str | Path, texts: Iterable[str]) -> Iterator[tuple[str, Any, float]]:
    """Label texts lazily. Each call loads the model, so for many calls use `load`.

    Args:
        model: A study's folder `best`, or what `TextClassifier.save` wrote.
        texts: Any iterable, such as an open file.

    Returns:
        For each text, the tuple (text, label, the probability of that label).

    >>> for text, label, probability in predict("results/clinic/best", open("notes.txt")):
    ...     print(label)
    """
    from domainvec.serve.loading import load_classifier

    return (row[:3] for row in load_classifier(Path(model).expanduser()).stream(texts))


def neighbors(results: str | Path, word: str, count: int = 10) -> dict[str, list[tuple[str, float]]]:
    """Find the words nearest to a word, in each space of a study's Table 3.

    Args:
        results: The folder of a finished study, with its `work` folder.
        word: The word to look up.
        count: How many neighbours to give for each space.

    Returns:
        A list of (word, cosine) under the name of each method. It is empty where the space lacks the word.

    >>> neighbors("results/clinic", "discharge", count=3)["adapted"]
    """
    from domainvec.paper.neighbors import look_up
    from domainvec.study import rivals  # noqa: F401 (Table 3 may show ADAPTED)

    return look_up(Path(results).expanduser(), word, count)


def run(study: Mapping[str, Any] | str | Path, *, cores: int | None = None, quiet: bool = False) -> "pd.DataFrame":
    """Run a study. Finished jobs are not repeated.

    Args:
        study: Its file, or its keys. Among the keys, a pandas DataFrame can stand for a table's path, as in
            `"task": frame` or `"task": {"path": frame, "text": "body"}`.
        cores: How many to use. By default all.
        quiet: Print nothing while it runs.

    Returns:
        The rows of `scores.csv`, or no rows if nothing was scored. `attrs["answer"]` holds the answer in words, and
        `attrs["results"]` the folder.

    >>> scores = run({"name": "clinic", "general": "wiki.txt", "domain": "notes/", "task": "labelled.csv"})
    >>> print(scores.attrs["answer"])
    """
    from domainvec.running import studies

    return studies.run(study, cores, quiet)
