"""Users' text in CSV files. It must stay text in a spreadsheet, and come back from one unharmed."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from domainvec.errors import printable

BOM = "\ufeff"  # without it, Excel reads UTF-8 in the computer's own code page
# Excel may have read UTF-8 in one of these code pages, of Windows and of the Mac.
CODE_PAGES = (*(f"cp{number}" for number in (*range(1250, 1259), 874, 932, 936, 949, 950)), "mac_roman")
SAMPLE = 500  # so many texts of a file are checked for damage

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_ASCII = re.compile(r"[\x00-\x7f]+")
_UNDEFINED = re.compile(r"[\x80-\x9f\ufffd]")  # a byte becomes one of these if a code page has no letter for it
_QUESTION = re.compile(r"(?<=[A-Za-z]) ?\?[?!]*(?!\S)")
_GAP_IN_WORD = re.compile(r"[?\ufffd][a-z]")


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_text(value: str) -> str:
    """Undo `as_text`."""
    return value[1:] if value.startswith("'") and _FORMULA.match(value) else value


def write_table(lines: Iterable[Sequence[str]], stream: TextIO) -> None:
    if stream.isatty():  # a file or a pipe gets the text as it is
        lines = ([*map(printable, line)] for line in lines)
    csv.writer(stream, lineterminator="\n").writerows(lines)


def _is_garbled(text: str) -> bool:
    """Whether a text is UTF-8 that was read in a code page, as "Ã©" is of "é"."""
    foreign = len(_ASCII.sub("", text))
    if foreign < 2:
        return False
    plain = len(text) - foreign
    parts = _UNDEFINED.split(text)
    for page in CODE_PAGES:
        content = b"\x90".join(part.encode(page, "ignore") for part in parts)
        valid = len(content.decode("utf-8", "ignore").encode()) - plain
        if valid >= 0.7 * max(len(content) - plain, foreign):
            return True
    return False


def _has_lost_letters(text: str) -> bool:
    """Whether a text was saved in a code page that lacks its letters, which puts a question mark for each."""
    if "?" not in text and "\ufffd" not in text:
        return False
    words = " ".join(word for word in text.split() if "/" not in word and "=" not in word)  # a link has its own
    words = _QUESTION.sub("", words)
    marks = words.count("?") + words.count("\ufffd")
    return marks >= max(len(words) / 3, 3) or bool(_GAP_IN_WORD.search(words))


def damage(texts: Sequence[str]) -> str | None:
    """Say what a spreadsheet did to a file's texts, if anything. Texts from the web have a few such marks anyway."""
    filled = [text for text in texts if text]
    sample = filled[:: len(filled) // SAMPLE + 1]
    least = max(len(sample) / 5, 2)
    foreign = [text for text in sample if not text.isascii()]
    garbled = list(filter(_is_garbled, foreign))
    if len(garbled) >= least and len(garbled) > 0.6 * len(foreign):
        return f'garbled, as in "{garbled[0][:60]}"'
    lost = list(filter(_has_lost_letters, sample))
    return f'with question marks for letters, as in "{lost[0][:60]}"' if len(lost) >= least else None
