"""Read queries, and the judgements of which documents answer them: as BEIR, TREC or SMART has them, or as a table."""

import csv
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.read.files.columns import HEADER_WITHIN, KEPT, Column, Row, key
from domainvec.read.files.documents import COLLECTIONS, id_column, text_column
from domainvec.read.files.file import File
from domainvec.read.files.locate import SourceCard, describe
from domainvec.read.files.rows import TABLES, rows
from domainvec.read.files.walk import Reader, read_files
from domainvec.search.passages import Passages
from domainvec.settings import Source
from domainvec.stored import FileFormat

log = logging.getLogger(__name__)

Names = Mapping[str, Sequence[str]]  # a header may call each column by any of these


def _spellings(*names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.replace("_", joint) for name in names for joint in ("_", "-", " ", "")))


QUERY_IDS = _spellings("query_id", "q_id", "topic_id")
QUERIES: Names = {"text": ("text", "query", "question"), "id": (*QUERY_IDS, "id", "_id")}
# The readers of tables find their way by the field "text", so that one is the query.
JUDGEMENTS: Names = {
    "text": (*QUERY_IDS, "query", "topic"),
    "document": (*_spellings("document_id", "doc_id", "corpus_id", "doc_no"), "document", "doc"),
    "grade": ("grade", "score", "relevance", "relevant", "rel", "label", "judgement", "judgment", "rating"),
}
OTHER = Column("other", "", required=False, pattern=re.compile(".+"))  # it may hold the grades under another name
OPTIONAL = ("id", "grade")
WORDS, MAX_GRADE = {"true": 1, "yes": 1, "false": 0, "no": 0}, 100
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_SMART_LINE = re.compile(r"(\d+)\s+(?!Q?0\s)(\S+)\s+0\s+0[.0]*")  # it has two zeros and no grade
_TREC_LINE = re.compile(r"(\S+)\s+Q?0\s+(.+?)\s+([+-]?\d+)")  # the document's id may hold spaces


class Judged(TypedDict):
    queries: dict[str, str]  # the text of each query that has a relevant document, by its id
    grades: dict[str, dict[str, int]]  # by query and document
    warnings: list[str]
    sources: dict[str, list[SourceCard]]  # by the study's key


JUDGED = FileFormat[Judged]()


def _header(file: File, line: str, names: Names) -> set[str]:
    """Give a line's cells if it names the columns. The query "question, answer and more" does not, nor does a word."""
    cells = {key(cell) for cell in re.split(r'[,;\t|"]', line)} - {""}
    named = {field for field in names if not cells.isdisjoint(map(key, names[field]))}
    in_columns = file.format == "csv" or ("\t" in line and "," not in line) or len(cells) == 1
    is_first = file.format == "csv" or (file.opening(1000).lstrip().startswith(line) and not re.search(r"\d", line))
    return cells if "text" in named and (len(named) > 1 or (in_columns and is_first)) else set()


def _with_header(file: File, names: Names) -> Iterator[Row] | None:
    """Read a file as a table. Give None if it is a file of lines, with no column named near its top."""
    top: set[str] = set()
    if file.format in ("text", "csv", "tsv") and not file.opening(1000).lstrip().startswith(("{", "[")):
        lines = file.opening(100_000).strip().splitlines()[:HEADER_WITHIN]
        if not (top := next(filter(None, (_header(file, line, names) for line in lines)), set())):
            return None
    columns = {}
    for field, known in names.items():
        name = next((name for name in known if name in top), known[0])
        setting = f'Name that column "{known[0]}".'
        columns[field] = Column(name, setting, field not in OPTIONAL or name in top, tuple(known))
    return rows(file, columns | ({"other": OTHER} if "grade" in names else {}))


def _query_line(line: str) -> dict[str, str]:
    """Quotes mark a phrase, unless a spreadsheet put them around a cell: for a separator or quote in it, or always."""
    cells = [cell.strip() for cell in line.split("\t", 1)]
    quotes_all = len(cells) == 2 and cells[0].startswith('"')
    for at, cell in enumerate(cells):
        if (quoted := _QUOTED_CELL.fullmatch(cell)) and (quotes_all or re.search(r'[,;\t"]', quoted[1])):
            cells[at] = quoted[1].replace('""', '"')
    return dict(zip(QUERIES, reversed(cells), strict=False))


def _queries(file: File) -> Iterator[Row]:
    """Without a header, a line is a query, after its id and a tab if it has one."""
    if file.format in COLLECTIONS:
        return COLLECTIONS[file.format](file)
    if file.source.text != "text" or file.source.id:
        text = text_column(file)._replace(aliases=tuple(QUERIES["text"]) if file.source.text == "text" else ())
        return rows(file, {"text": text, "id": id_column(file, QUERIES["id"])})
    if (found := _with_header(file, QUERIES)) is not None:
        return found
    if file.format == "csv" or (file.format == "tsv" and re.match(r'\s*"?\d+"?[,;]', file.opening(100))):
        raise InputError(f"{file.name} has no column of queries. Give it a header row with the columns id and text.")
    return (Row(f"{file.name}, line {number}", _query_line(line)) for number, line in file.lines())


def _cells(line: str) -> list[str]:
    """Spaces separate the cells only where nothing else does."""
    if found := _SMART_LINE.fullmatch(line) or _TREC_LINE.fullmatch(line):
        return list(found.groups())
    separator = next((mark for mark in "\t;," if mark in line), " ")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator)) if cell.strip()]


def _qrels(file: File) -> Iterator[Row]:
    """A line has TREC's four columns. It may lack the second, which means nothing, and then the grade as well."""
    for number, line in file.lines():
        if line.lstrip().startswith("#") or not (cells := _cells(line.strip())):
            continue
        if not 2 <= len(cells) <= 4:
            raise InputError(
                f"{file.name}, line {number} is no judgement. Give lines as TREC does (query 0 document grade), "
                "or a table with the columns query, document and grade."
            )
        used = [cells[0], *cells[2:]] if len(cells) == 4 else cells
        yield Row(f"{file.name}, line {number}", dict(zip(JUDGEMENTS, used, strict=False)))


def _judgements(file: File) -> Iterator[Row]:
    return _with_header(file, JUDGEMENTS) or _qrels(file)


def _rows(sources: Sequence[Source], reader: Reader[Row], wanted: str) -> Iterator[Row]:
    for source in sources:
        found = read_files(
            source, lambda file: reader if file.format in ("text", *TABLES, *COLLECTIONS) else None, wanted
        )
        yield from (row for row in found if any(row.values.values()))


def _grade(row: Row) -> int:
    """A negative grade, as some collections have, means not relevant."""
    if "grade" not in row.values and (others := [field for field in row.values if field.startswith(KEPT)]):
        name = others[0].removeprefix(KEPT)
        raise InputError(
            f'{row.place} has no grade, but a column "{name}". Name that "grade" if it is one, or remove it.'
        )
    given = row.values.get("grade", "1").lower()
    if given not in WORDS and not (re.fullmatch(r"[+-]?\d+([.,]0*)?", given)):
        raise InputError(f'{row.place} has the grade "{given}". Give a whole number, with 0 for not relevant.')
    if (grade := WORDS[given] if given in WORDS else int(re.split("[.,]", given)[0])) > MAX_GRADE:
        raise InputError(f"{row.place} has the grade {grade}, over the limit of {MAX_GRADE}. Check its columns.")
    return max(grade, 0)


def read_queries(sources: Sequence[Source]) -> dict[str, Row]:
    """Find each query by its id. Queries without ids are numbered from 1."""
    found: dict[str, Row] = {}
    for number, row in enumerate((row for row in _rows(sources, _queries, "queries") if row.values["text"]), 1):
        first = found.setdefault(name := row.values.get("id", str(number)), row)
        if not name:
            raise InputError(f"{row.place} has no id. Give each query its own.")
        if first.values["text"] != row.values["text"]:
            raise InputError(f'{row.place} has the id "{name}", and so has {first.place}. Give each query its own.')
    return found


def read_grades(sources: Sequence[Source]) -> dict[tuple[str, str], tuple[int, str]]:
    """Find the grade and the place of each judgement, by its query and its document."""
    found: dict[tuple[str, str], tuple[int, str]] = {}
    for row in _rows(sources, _judgements, "judgements"):
        if not all(pair := (row.values["text"], row.values["document"])):
            raise InputError(f"{row.place} lacks the id of its query or of its document. Add it, or remove the row.")
        grade, place = found.setdefault(pair, (_grade(row), row.place))
        if grade != _grade(row):
            raise InputError(f"{row.place} and {place} give one query and document two grades. Keep one of them.")
    return found


def _missing(kind: str, named: Sequence[tuple[str, str]], known: Mapping[str, object], outcome: str) -> list[str]:
    """A few ids that name nothing are usual in public collections. If most do, the ids are not the right ones."""
    if not (missing := [(name, place) for name, place in named if name not in known]):
        return []
    name, place = missing[0]
    fault = f'{len(missing):,} of {len(named):,} judgements name a {kind} that is missing or blank, such as "{name}"'
    if len(missing) >= len(named) / 2:
        raise InputError(
            f'{fault} in {place}. A {kind} here has an id such as "{next(iter(known), "")}". '
            "Correct the judgements, or set the source's id key to the column that they mean."
        )
    return [f"{fault}. {outcome}"]


def _check_apart(queries: Sequence[Row], passages: Passages) -> None:
    """A folder that holds a whole collection holds its queries too."""
    texts = {" ".join(row.values["text"].split()): row.place for row in queries}
    for passage in passages:
        if (place := texts.get(passage.text)) and place.endswith(passage.place):
            raise InputError(f"{place} is both a query and a document. Keep the queries out of the study's domain.")


def _spelled(name: str, known: Mapping[str, object]) -> str:
    """pandas writes the id 7 as 7.0 once its column has had a gap, and old collections write it as 07 or 007."""
    number = name.removesuffix(".0")
    spellings = (
        (name, number, f"{number}.0", number.lstrip("0"), number.zfill(3)) if number.isdecimal() else (name, number)
    )
    return next((spelling for spelling in spellings if spelling in known), name)


def _by_position(asked: dict[str, Row], named: set[str]) -> bool:
    """Cranfield's judgements count the queries from 1, whatever their own numbers are."""
    positions = set(map(str, range(1, len(asked) + 1)))
    return named == positions and all(map(str.isdecimal, asked)) and {name.lstrip("0") for name in asked} != named


def judged(queries: Sequence[Source], judgements: Sequence[Source], passages: Passages) -> Judged:
    sources = {"queries": [*map(describe, queries)], "judgements": [*map(describe, judgements)]}
    asked, documents = read_queries(queries), dict.fromkeys(str(passage.id) for passage in passages)
    _check_apart(list(asked.values()), passages)
    graded = read_grades(judgements)
    warnings = []
    if _by_position(asked, {query.lstrip("0") for query, _ in graded}):
        asked = {str(number): row for number, row in enumerate(asked.values(), 1)}
        warnings.append(f"The judgements name the queries 1 to {len(asked):,}, so these are numbered by position.")
    relevant = [
        (_spelled(query, asked), _spelled(document, documents), grade, place)
        for (query, document), (grade, place) in graded.items()
        if grade
    ]
    if not relevant:
        raise InputError("No judgement calls a document relevant. A relevant one needs a grade of 1 or more.")
    warnings += _missing("query", [(query, place) for query, *_, place in relevant], asked, "They are left out.")
    relevant = [row for row in relevant if row[0] in asked]
    named = [(document, place) for _, document, _, place in relevant]
    warnings += _missing("document", named, documents, "They count as missed, for every method.")
    for warning in warnings:
        log.warning(warning)
    grades: dict[str, dict[str, int]] = {}
    for query, document, grade, _ in relevant:
        grades.setdefault(query, {})[document] = grade
    texts = {name: asked[name].values["text"] for name in grades}
    return {"queries": texts, "grades": grades, "warnings": warnings, "sources": sources}
