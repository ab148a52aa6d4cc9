"""On a pipe, one line in is one line out, whatever its bytes."""

import csv
import json
import subprocess
import sys

import pytest

from support.project import ROOT

COMMAND = [
    sys.executable,
    "-c",
    "from domainvec.cli import main; main()",
    "predict",
    ROOT / "tests/formats/2/best",
    "-",
]
ODD = {
    "breaks": [b"\r", b"\x0c", "\x85".encode(), "\u2028".encode()],
    "bad bytes": [b"\xff", b"\xe2\x82", b"\x00"],
}


def piped(lines, *options):
    """The lines that come back, as the most eager of readers would split them, and the warnings."""
    done = subprocess.run([*COMMAND, *options], input=b"".join(lines), capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().splitlines(), done.stderr.decode()


@pytest.mark.parametrize("kind", ODD)
def test_each_line_gets_one_line_of_csv(kind):
    lines = [b"netba " + odd + b" netbe\n" for odd in ODD[kind]]
    answers, warnings = piped([*lines, b"zooba zoobe\r\n"])
    assert [row["label"] for row in csv.DictReader(answers)] == ["net"] * len(lines) + ["zoo"]
    assert len(answers) == len(lines) + 2 and warnings.count("--encoding") == (kind == "bad bytes")


@pytest.mark.parametrize("kind", ODD)
def test_each_line_gets_one_line_of_json_with_its_text(kind):
    texts = [b"netba " + odd + b" netbe" for odd in ODD[kind]]
    answers, _ = piped([text + b"\n" for text in texts], "--jsonl")
    assert [json.loads(line)["text"] for line in answers] == [text.decode(errors="replace") for text in texts]


@pytest.mark.parametrize("odd", [b"\r", b"\xff"], ids=str)
def test_each_record_gets_one_answer_under_its_id(odd):
    lines = [b'{"id": "a", "text": "netba ' + odd + b' netbe"}\n', b'{"id": "b", "text": "zooba zoobe"}\n']
    answers, _ = piped(lines, "--jsonl", "--keep", "id", "--encoding", "utf-8")
    assert [(row["id"], row["label"]) for row in map(json.loads, answers)] == [("a", "net"), ("b", "zoo")]


def test_a_letter_that_two_reads_divide_stays_whole():
    text = "netba " + "€" * 20_000
    answers, warnings = piped([text.encode()], "--jsonl")
    assert json.loads(answers[0])["text"] == text and not warnings
