"""The readers of tables, by format. Each gives the wanted columns of every row, as text."""

from collections.abc import Callable, Iterator

from domainvec.data.files.columns import Columns, Row
from domainvec.data.files.delimited import delimited
from domainvec.data.files.file import File
from domainvec.data.files.records import json_records, parquet
from domainvec.data.files.tagged import BIO_TAG, tagged_sentences
from domainvec.data.files.workbooks import workbook
from domainvec.errors import InputError


def _bio(file: File, columns: Columns) -> Iterator[Row]:
    """A sentence is relevant if any of its tags is not O."""
    for sentence in tagged_sentences(file.lines()):
        values = {"text": " ".join(token.word for token in sentence)}
        if "label" in columns:
            tags = [(token.line, token.tag) for token in sentence if token.tag]
            for line, tag in tags:
                if not BIO_TAG.fullmatch(tag):
                    raise InputError(f'{file.name}, line {line} ends in "{tag}". Give a tag such as O or B-Entity.')
            values["label"] = "relevant" if any(tag.upper() != "O" for _, tag in tags) else "irrelevant"
        yield Row(f"{file.name}, line {sentence[0].line}", values)


TABLES: dict[str | None, Callable[[File, Columns], Iterator[Row]]] = {
    "csv": delimited,
    "tsv": delimited,
    "xlsx": workbook,
    "jsonl": json_records,
    "parquet": parquet,
    "bio": _bio,
}


def rows(file: File, columns: Columns) -> Iterator[Row]:
    """A text file is taken for a table too, since spreadsheets and many data sets save theirs as .txt."""
    if file.format in TABLES:
        return TABLES[file.format](file, columns)
    is_json = file.opening(1000).lstrip().startswith(('{"', "[{", "[\n"))
    return json_records(file, columns) if is_json else delimited(file, columns)


def is_table(file: File) -> bool:
    """By its format, or by keys that only a table has."""
    source = file.source
    return file.format in TABLES or (file.format == "text" and bool(source.separator or source.text.isdecimal()))
