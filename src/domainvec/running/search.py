"""The command `search`."""

import shutil
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import regex

from domainvec.core.tokeniser import TOKEN
from domainvec.errors import InputError, printable, whole_number
from domainvec.read.spreadsheets import as_text, write_table
from domainvec.search.index import CARD, MAX_COUNT, Index

WIDEST, LINES = 120, 3  # characters of a line, and the lines of a hit
BOLD, PLAIN = "\x1b[1m", "\x1b[0m"


def _excerpt(passage: str, matched: Callable[[str], set[str]], width: int) -> str:
    """The lines in which most of the query's terms stand, with their words in bold."""

    def marked(word: regex.Match[str]) -> str:
        return f"{BOLD}{word[0]}{PLAIN}" if matched(word[0]) else word[0]

    def worth(start: int) -> tuple[int, int]:
        """Between excerpts with as many terms, the one with a match in its middle line wins."""
        return len(set().union(*found[start : start + LINES])), len(found[min(start + LINES // 2, len(found) - 1)])

    lines = textwrap.wrap(printable(passage), width, break_on_hyphens=False)
    found = [matched(line) for line in lines]
    start = max(range(max(len(lines) - LINES, 0) + 1), key=worth)
    shown = "\n   ".join(TOKEN.sub(marked, line) for line in lines[start : start + LINES])
    return (" … " if start else "   ") + shown.replace("\xad", "") + (" …" if start + LINES < len(lines) else "")


def write_hits(results: Path, query: str, count: int, stream: TextIO) -> None:
    """A terminal gets excerpts, and a file or a pipe gets CSV. `results` is a study's folder, or an index itself."""
    if not query.strip():
        raise InputError("The query is empty. Give the words to search for, in quotes.")
    folder = results if (results / CARD).is_file() else results / "index"
    if not (folder / CARD).is_file():
        raise InputError(f"{results} has no index. Give results/NAME, after: domainvec run study.yaml index")
    index = Index.load(folder)
    hits = index.search(query, whole_number("count", count, 1, MAX_COUNT))
    if not hits:
        print("No hits: the index knows no word of the query, or lacks a phrase that it quotes.", file=sys.stderr)
    if not stream.isatty():
        rows = ([as_text(str(hit.id)), f"{hit.score:.6f}", as_text(hit.place), as_text(hit.passage)] for hit in hits)
        write_table([["id", "score", "place", "passage"], *rows], stream)
        return
    terms = set(index.keywords.query_terms(query))
    width = max(min(shutil.get_terminal_size().columns, WIDEST) - 5, 20)
    for rank, hit in enumerate(hits, 1):
        print(printable(f"{rank}. {hit.id}  score {hit.score:.3f}  ({hit.place})"), file=stream)
        excerpt = _excerpt(hit.passage, lambda text: terms.intersection(index.keywords.terms_of(text)), width)
        print(excerpt, end="\n\n", file=stream)
