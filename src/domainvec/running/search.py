"""The command `search`."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from domainvec.data.spreadsheets import as_text
from domainvec.errors import InputError, printable
from domainvec.model.index import CARD, Hit, Index
from domainvec.running.predict import write_table

WIDEST = 120  # characters of a line


def find_hits(results: Path, query: str, count: int) -> list[Hit]:
    """`results` is a study's folder, or an index itself."""
    if not query.strip():
        raise InputError("The query is empty. Give the words to search for, in quotes.")
    folder = results if (results / CARD).is_file() else results / "index"
    if not (folder / CARD).is_file():
        raise InputError(f"{results} has no index. Give results/NAME, after: domainvec run study.yaml index")
    return list(Index.load(folder).search(query, count))


def write_hits(hits: Sequence[Hit], stream: TextIO) -> None:
    """Paragraphs for a terminal, and CSV for a file or a pipe."""
    if not hits:
        print("No hits: the index knows no word of the query.", file=sys.stderr)
    if not stream.isatty():
        rows = ([as_text(str(hit.id)), f"{hit.score:.6f}", as_text(hit.place), as_text(hit.passage)] for hit in hits)
        write_table([["id", "score", "place", "passage"], *rows], stream)
        return
    width = min(shutil.get_terminal_size().columns, WIDEST)
    for rank, hit in enumerate(hits, 1):
        passage = textwrap.fill(printable(hit.passage), width, initial_indent="   ", subsequent_indent="   ")
        print(printable(f"{rank}. {hit.id}  score {hit.score:.3f}  ({hit.place})"), passage, "", sep="\n", file=stream)
