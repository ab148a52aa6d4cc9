"""Three collections with queries and judgements: SciFact, Cranfield and MED."""

import csv
import io
import re
from ast import literal_eval
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.archives import ARCHIVES, archive_path
from domainvec.read.files.file import File
from domainvec.read.files.walk import read_files
from domainvec.settings import Source

SCIFACT, CLASSICS = "scifact", "cranfield_med"
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


class Collection(NamedTuple):
    documents: dict[str, str]  # by id, as the queries
    queries: dict[str, str]
    grades: dict[str, dict[str, int]]  # by query and document


def missing(data_dir: str) -> list[str]:
    """What to download, and where to."""
    files = {archive_path(data_dir, name): ARCHIVES[name].url for name in (SCIFACT, CLASSICS)}
    return [f"download {url} to {path}" for path, url in files.items() if not path.is_file()]


def _member(data_dir: str, archive: str, name: str) -> str:
    def whole(file: File) -> Iterator[str]:
        yield file.text.read()

    path = archive_path(data_dir, archive)
    return next(read_files(Source(path=str(path), members=f"*{name}", encoding="utf-8"), lambda _: whole, name))


def scifact(data_dir: str, claims: str = "validation") -> Collection:
    """BEIR's test queries are the validation claims. An abstract is a printed array of sentences."""

    def rows(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(_member(data_dir, SCIFACT, name))))

    documents = {
        row["doc_id"]: " ".join([row["title"], *map(literal_eval, _STRING.findall(row["abstract"]))])
        for row in rows("corpus_train.csv")
    }
    asked = rows(f"claims_{claims}.csv")
    grades = {row["id"]: dict.fromkeys(re.findall(r"\d+", row["cited_doc_ids"]), 1) for row in asked}
    return Collection(documents, {row["id"]: row["claim"] for row in asked}, grades)


def _smart(data_dir: str, *names: str) -> Collection:
    """A record starts with .I, and its text with .W. Records are numbered by position."""

    def texts(content: str) -> dict[str, str]:
        records = re.split(r"^\.I .*\n", content, flags=re.MULTILINE)[1:]
        return {str(at): " ".join(record.partition(".W")[2].split()) for at, record in enumerate(records, 1)}

    documents, queries, judgements = (_member(data_dir, CLASSICS, name) for name in names)
    grades: dict[str, dict[str, int]] = {}
    for query, document, grade in map(str.split, judgements.strip().splitlines()):
        if int(grade) > 0:
            grades.setdefault(query, {})[document] = 1
    return Collection(texts(documents), texts(queries), grades)


def cranfield(data_dir: str) -> Collection:
    return _smart(data_dir, "cran.all.1400", "cran.qry", "cranqrel")


def med(data_dir: str) -> Collection:
    return _smart(data_dir, "MED.ALL", "MED.QRY", "MED.REL")


COLLECTIONS = {"scifact": scifact, "cranfield": cranfield, "med": med}
