"""Tell the rows that `domainvec suggest` chose, by the column `place` that it writes."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from domainvec.errors import InputError
from domainvec.read.files.columns import Column
from domainvec.read.files.file import HEAD_BYTES, File
from domainvec.read.files.locate import paths
from domainvec.read.files.rows import rows
from domainvec.read.labels.labelled import Example
from domainvec.settings import Source

SAVED_AS = (".csv", ".tsv", ".xlsx", ".ods")  # by `suggest`, or by a spreadsheet after it
MANY = 0.1  # of the test sentences; fewer hardly move a score
# "notes.txt, line 7", or a whole file's name or path. A table of the user's own may have towns there.
_PLACE = re.compile(r", [a-z]+ \d+$|\.[A-Za-z]\w{1,4}$|^\S{2,}/\S+$")


def _suggested_rows(source: Source, files: Collection[str]) -> Iterator[str]:
    """Where each stands, in those of the source's files."""
    columns = {"text": Column(source.text, ""), "place": Column("place", "")}
    for path in paths(str(source.path)):
        if str(path) in files and path.suffix.lower() in SAVED_AS:
            # The error is that of a table without the column.
            with path.open("rb", 0) as stream, suppress(InputError):
                found = rows(File(str(path), io.BufferedReader(stream, HEAD_BYTES), source), columns)
                yield from (row.place for row in found if _PLACE.search(row.values["place"]))


def many_were_suggested(sources: Sequence[Source], tested: Sequence[Example]) -> bool:
    files = {example.file for example in tested}
    places = {place for source in sources for place in _suggested_rows(source, files)}
    return sum(example.place in places for example in tested) > MANY * len(tested)
