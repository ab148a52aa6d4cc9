"""`domainvec search`, on a pipe and in a terminal."""

import csv
import io
import re
import subprocess
import sys

import pytest

from domainvec import InputError, SearchIndex
from domainvec.running.search import write_hits
from support.searching import FILLER


def test_the_command_needs_only_what_the_index_requires(saved):
    lines = (saved / "requirements.txt").read_text().splitlines()
    assert {line.split("<")[0].split(">")[0] for line in lines if line[0] != "#"} == {
        *("numpy", "regex", "tokenizers", "bm25s", "pystemmer")
    }
    absent = ("torch", "numba", "scipy", "sklearn", "snakemake", "pandas", "pydantic", "gensim", "chardet", "tqdm")
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); from domainvec.cli import main; main()"
    output = subprocess.check_output([sys.executable, "-c", code, "search", saved, "quokka"], text=True)
    assert list(csv.reader(io.StringIO(output))) == [
        ["id", "score", "place", "passage"],
        ["'=formula", "0.500000", "position 64", "'=SUM(quokka) \x1b[2J"],
    ]


def in_a_terminal(folder, query):
    stream = io.StringIO()
    stream.isatty = lambda: True
    write_hits(folder, query, 1, stream)
    return stream.getvalue()


def test_a_terminal_marks_the_match_and_obeys_nothing_of_the_passage(saved):
    shown = in_a_terminal(saved.parent, "quokka")
    assert shown == "1. =formula  score 0.500  (position 64)\n   =SUM(\x1b[1mquokka\x1b[0m) \\x1b[2J\n\n"


def test_a_terminal_shows_three_lines_around_the_match(vectors, tmp_path):
    text = " ".join([*FILLER[:5], "Two Glaciers met in Zürich.", *FILLER[5:9]])
    SearchIndex(vectors).fit([text]).save(tmp_path / "index")
    _, *lines = in_a_terminal(tmp_path, "glacier zurich").strip().splitlines()
    assert len(lines) == 3
    assert re.findall("\x1b\\[1m(.*?)\x1b", "".join(lines)) == ["Glaciers", "Zürich"]


@pytest.mark.parametrize(("query", "words"), [(" ", "query is empty"), ("heat", "run study.yaml index")])
def test_the_command_says_what_it_lacks(tmp_path, query, words):
    with pytest.raises(InputError, match=words):
        write_hits(tmp_path, query, 3, io.StringIO())
