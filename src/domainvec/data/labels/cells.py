"""What the label of a row says, however a file or a caller writes it: none, one, several, or one for each annotator."""

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from domainvec.data.files.columns import Row, as_string, key
from domainvec.data.files.records import Answers, chosen
from domainvec.data.labels.classes import NO, YES, first_joined, joiner, spelling, split_at
from domainvec.errors import InputError

NO_LABEL = "have no label"
NO_ANNOTATION = "have no annotation, or only discarded ones"
MINUS_ONE = "have the label -1, which stands for none"
# How R, databases, pandas and spreadsheets write a missing value. "None" and "N/A" are often classes.
GAPS = {"", "NA", "NULL", "Null", "null", r"\N", "<NA>", "NaN", "nan", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"}
ANNOTATORS = ("annotator", "rater", "coder", "labeler", "labeller", "worker")
MOST_ANNOTATORS = 10  # a longer list that repeats its labels has one for each token
_FLAGS = dict.fromkeys((*YES, "x", "y", "t", "checked"), True) | dict.fromkeys((*NO, "n", "f", "unchecked"), False)
_ITEM = re.compile(r"""(?<![^\s,])('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+\.?\d*|True|False)(?![^\s,])""")


@dataclass
class Answer:
    """What one row, or one annotator in it, says of a text."""

    file: str
    row: Row
    cell: Any  # a string, a list, or a value for each name
    annotator: str = ""
    unlabelled: str | None = None  # why it is no example
    labels: tuple[str, ...] = ()
    says_none: bool = False  # by a 0 for each label


def usable(answers: Sequence[Answer]) -> list[Answer]:
    return [answer for answer in answers if not answer.unlabelled]


def is_gap(value: Any) -> bool:
    return as_string(value) in GAPS


def are_indicators(lists: Collection[Collection[Any]]) -> bool:
    """Whether each list has a 0 or 1 for each label."""
    sizes = {len(values) for values in lists}
    marks = {as_string(value) for values in lists for value in values}
    return len(sizes) == 1 and min(sizes) > 1 and set(map(spelling, marks)) <= {"0", "1", "true", "false"}


def several_labels(place: str, shown: str) -> str:
    return f'{place} has several labels, "{shown[:80]}". Set task.multilabel: true'


def _parsed(cell: str) -> Any:
    """The list or object in a cell, as Python, NumPy and JSON write one."""
    if not re.fullmatch(r"\[.*\]|\{.*\}", cell, re.DOTALL):
        return cell
    written = re.sub(r"np\.\w+\((.*?)\)(?=[,\]])", r"\1", cell)
    written = re.sub(r"(?<=[\[\s,:])(true|false)(?=[,\]}])", lambda word: word[0].title(), written)
    if not _ITEM.sub("", written[1:-1]).replace(",", "").strip():  # NumPy writes no commas
        written = f"[{','.join(_ITEM.findall(written[1:-1]))}]"
    try:
        value = ast.literal_eval(written)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell
    return value if isinstance(value, list | dict) else cell


def _plain(place: str, cell: Any) -> Any:
    """With strings for its values."""

    def one(value: Any) -> str:
        if isinstance(value, list | tuple | dict | bytes):
            raise InputError(f"{place} has a {type(value).__name__} as its label. Give one string or number.")
        return as_string(value).encode(errors="replace").decode()  # JSON can spell half of an emoji

    if isinstance(cell, dict) and len(cell) == 1:
        cell = chosen(cell) or cell
    if isinstance(cell, dict):
        return {one(name): one(value) for name, value in cell.items()}
    return [one(name) for item in cell for name in chosen(item) or [item]] if isinstance(cell, list) else one(cell)


def _named(cell: Any, names: Sequence[str]) -> Any:
    if isinstance(cell, list):
        return [_named(number, names) for number in cell]
    return names[int(cell)] if cell.isdecimal() and int(cell) < len(names) else cell


def _by_annotator(answer: Answer, cells: Collection[Any]) -> list[Answer]:
    place = answer.row.place
    found = [replace(answer, cell=_plain(place, cell), annotator=f"{place} {at}") for at, cell in enumerate(cells)]
    return [one for one in found if not is_gap(one.cell)] or [replace(answer, unlabelled=NO_ANNOTATION)]


def _answers(file: str, row: Row, multilabel: bool | None) -> list[Answer]:
    cell = row.values.get("label", "") if row.label is None else row.label
    answer = Answer(file, row, cell, row.values.get("annotator", ""), row.unlabelled)
    if answer.annotator and key(row.values.get("status")) == "discarded":
        answer.unlabelled = NO_ANNOTATION
    if answer.unlabelled:
        return [answer]
    if isinstance(cell, Answers):
        return _by_annotator(answer, cell)
    cell = _plain(row.place, _parsed(cell) if isinstance(cell, str) and multilabel is not False else cell)
    answer.cell = _named(cell, row.classes) if row.classes and not isinstance(cell, dict) else cell
    return [answer]


def _flag(value: str) -> bool | None:
    """Yes or no, also from a score. None for anything else."""
    return float(value) >= 0.5 if re.fullmatch(r"0?\.\d+|\d(\.\d+)?e-\d+", value) else _FLAGS.get(spelling(value))


def _filled(cell: list[str] | dict[str, str]) -> list[str]:
    return [value for value in (cell.values() if isinstance(cell, dict) else cell) if value not in GAPS]


def _are_votes(answers: Sequence[Answer], flags: bool, multilabel: bool | None) -> bool:
    """Whether the values of a row are those of several annotators."""
    cells = [answer.cell for answer in answers]
    by_column = all(isinstance(cell, dict) for cell in cells)
    if by_column and all(re.search(rf"({'|'.join(ANNOTATORS)})(?![a-z])", key(name)) for name in cells[0]):
        return True
    if flags:
        return multilabel is False and any(sum(bool(_flag(value)) for value in _filled(cell)) > 1 for cell in cells)
    several = [values for values in map(_filled, cells) if len(values) > 1]
    repeats = sum(len(set(map(spelling, values))) < len(values) for values in several) > len(several) / 2
    is_usual = repeats and len(several) > len(cells) / 2
    if is_usual and not by_column and (multilabel or max(map(len, several)) > MOST_ANNOTATORS):
        raise InputError(
            f"{answers[0].file} has lists that repeat a label, as tags of tokens do. "
            "Give each text's labels once, or lists of one length that hold only 0 and 1."
        )
    return (repeats and not multilabel) or (by_column and multilabel is False)


def _unpack(answer: Answer, flags: bool, says_none: bool) -> None:
    """`says_none`: the task has a way to say that no label holds, so an empty cell does not say so."""
    cell = answer.cell
    if isinstance(cell, str):
        if cell in GAPS:
            answer.cell, answer.unlabelled = [], NO_LABEL if cell or says_none else None
    elif isinstance(cell, list) or not flags:
        answer.cell = _filled(cell)
    elif odd := next((value for value in _filled(cell) if _flag(value) is None), None):
        raise InputError(f'{answer.row.place} has "{odd}" in a column of 0 and 1. Correct it.')
    else:
        answer.cell = [name for name, value in cell.items() if _flag(value)]
        answer.says_none = bool(_filled(cell)) and not answer.cell
        answer.unlabelled = NO_LABEL if says_none and not _filled(cell) else None


def _unpacked(answers: list[Answer], multilabel: bool | None) -> list[Answer]:
    """Turn a value for each label into a list, and a value for each annotator into as many answers."""
    lists = [answer for answer in usable(answers) if isinstance(answer.cell, list) and _filled(answer.cell)]
    if are_indicators([answer.cell for answer in lists]):
        for answer in lists:
            answer.cell = {str(at): value for at, value in enumerate(answer.cell)}
    several = [answer for answer in usable(answers) if not isinstance(answer.cell, str)]
    marks = [_flag(value) for answer in several if isinstance(answer.cell, dict) for value in _filled(answer.cell)]
    flags = marks.count(None) < len(marks) / 10
    if several and _are_votes(several, flags, multilabel):
        votes = {id(answer): _by_annotator(answer, _filled(answer.cell)) for answer in several}
        answers, flags = [one for answer in answers for one in votes.get(id(answer), [answer])], False
    says_none = False in marks if flags else any(answer.cell == [] for answer in several)
    for answer in usable(answers):
        _unpack(answer, flags, says_none)
    return answers


def _split(answers: Sequence[Answer], multilabel: bool | None) -> None:
    """Make a list of each cell that is still a string."""
    plain = [answer for answer in answers if isinstance(answer.cell, str)]
    places = {answer.cell: answer.row.place for answer in reversed(plain)}
    if multilabel is None and (cell := first_joined(list(reversed(places)))):
        raise InputError(f"{several_labels(places[cell], cell)}, or false if that is the name of one class.")
    bare = {cell: re.sub(r"^[\[{]([^\[\]{}]*)[\]}]$", r"\1", cell) if multilabel else cell for cell in places}
    mark = joiner(bare.values()) if multilabel else None
    for answer in plain:
        answer.cell = split_at(mark, bare[answer.cell])


def read_answers(found: Sequence[tuple[str, Row]], multilabel: bool | None) -> list[Answer]:
    """Each with its labels, or with why it has none. `multilabel` is None where the study does not say."""
    answers = _unpacked([answer for file, row in found for answer in _answers(file, row, multilabel)], multilabel)
    _split(usable(answers), multilabel)
    for answer in usable(answers):
        if answer.row.classes is not None and [*map(spelling, answer.cell)] == ["-1"]:
            answer.unlabelled = MINUS_ONE
        answer.labels = tuple({spelling(label): label for label in answer.cell}.values())
    return answers
