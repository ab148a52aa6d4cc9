"""The answers in the exports of annotation tools."""

import pytest

from domainvec.read.files.columns import Column
from domainvec.read.files.file import File
from domainvec.read.files.rows import rows
from domainvec.settings import Source

REJECTED = b'{"text": "The ferry sails", "label": "late", "route": "north", "answer": "reject"}\n'


@pytest.mark.parametrize(("column", "label", "holds"), [("label", "late", False), ("route", "north", None)])
def test_prodigys_rejection_is_about_its_own_label_and_no_other_column(column, label, holds):
    file = File.of("a.jsonl", REJECTED, Source(path="a.jsonl"))
    [row] = rows(file, {"text": Column("text", ""), "label": Column(column, "")})
    assert (row.values["label"], row.holds) == (label, holds)
