"""Read files as the passages of an index."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from domainvec.read.files.documents import Document, documents
from domainvec.search.passages import Passage, Passages
from domainvec.settings import Source


def _pages(document: Document, prefix: str) -> Iterator[Passage]:
    name, place = document.id.removeprefix(prefix), document.place.removeprefix(prefix)
    if document.unit == "page":
        for number, page in enumerate(document.content.split("\n"), 1):
            yield Passage(name, f"{place}, page {number}", page)
    else:
        yield Passage(name, place, document.plain())


def read_passages(sources: Iterable[Source], data_dir: str = ".", whole_files: bool = False) -> Passages:
    """Files are named as the study names them, without its `data_dir`."""
    prefix = f"{Path(data_dir).expanduser()}/"
    found = (document for source in sources for document in documents(source, whole_files=whole_files))
    wholes = itertools.groupby(found, lambda document: (document.id, document.place))  # a long line comes in pieces
    return Passages.of([page for piece in pieces for page in _pages(piece, prefix)] for _, pieces in wholes)
