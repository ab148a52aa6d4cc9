"""The commands on a stored model: in a server's small install, on a full disk, and with codes for the terminal."""

import csv
import io
import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import pyarrow.parquet
import pytest
from packaging.requirements import Requirement

import domainvec
from domainvec.errors import InputError, printable
from domainvec.paper.layout import Table, markdown, terminal
from domainvec.running.evaluate import evaluate
from domainvec.running.predict import Columns, PredictionWriter
from domainvec.serve.requirements import FOR_MODELS, serving_requirements
from domainvec.settings import Source
from domainvec.study.lock import StudyLock
from support import world
from support.project import ROOT

STORED = ROOT / "tests/formats/2"
BEST = STORED / "best"
TEXTS = ["netba netxa", "zooba zoobe"]  # the model has never seen "netxa"
FRAME = pd.DataFrame({"text": TEXTS})
RED, SPELLED = "\x1b[31m", r"\x1b[31m"
# The command, in an install that has only the standard library and the packages named in its first argument.
SERVER = """
import sys
have = {*sys.argv.pop(1).split(), "domainvec", *sys.stdlib_module_names}
have |= {"pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"} if "pydantic" in have else set()

class Absent:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in have and "_sysconfigdata" not in name and "__mypyc" not in name:
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Absent())
from domainvec.cli import main
main()
"""


def required():
    lines = serving_requirements().splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def command(*arguments, packages=None, **options):
    start = ["-c", SERVER, " ".join(packages)] if packages else ["-c", "from domainvec.cli import main; main()"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 120} | options
    return subprocess.run([sys.executable, *start, *arguments], **options)


def served(*arguments):
    return command(*arguments, packages=[need.name for need in required()])


def labels(done):
    assert done.returncode == 0, done.stderr
    return [row["label"] for row in csv.DictReader(io.StringIO(done.stdout))]


def refusal(done):
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def test_the_requirements_keep_tokenizers_below_1():
    [tokenizers] = [need for need in required() if need.name == "tokenizers"]
    assert "0.23.3" in tokenizers.specifier and "1.0.1" not in tokenizers.specifier


def test_three_packages_serve_standard_input():
    assert labels(command("predict", BEST, "-", packages=FOR_MODELS, input="\n".join(TEXTS))) == ["net", "zoo"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n".join(TEXTS)),
        ("a.csv", FRAME.to_csv()),
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
    ],
    ids=["txt", "csv", "jsonl"],
)
def test_the_requirements_serve_a_file(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert labels(served("predict", BEST, tmp_path / name)) == ["net", "zoo"]


@pytest.mark.parametrize(
    ("way", "name", "package"), [("excel", "a.xlsx", "python-calamine"), ("parquet", "a.parquet", "pyarrow")]
)
def test_a_format_whose_library_is_absent_names_the_package(tmp_path, way, name, package):
    getattr(FRAME, f"to_{way}")(tmp_path / name)
    assert f"pip install '{package}" in refusal(served("predict", BEST, tmp_path / name))


def test_a_file_names_both_packages_that_files_need():
    line = refusal(command("predict", BEST, ROOT / "LICENSE", packages=FOR_MODELS))
    assert "'chardet" in line and "'pydantic" in line


def test_a_server_that_is_asked_to_run_a_study_names_the_whole_install():
    assert "without --no-deps" in refusal(served("run"))


@pytest.mark.parametrize("given", ["in/a.txt", "in", "in/*.txt", "link.txt", "-"])
def test_predict_refuses_to_append_to_its_own_input(tmp_path, given):
    file = tmp_path / "in/a.txt"
    file.parent.mkdir()
    file.write_text("netba\n")
    (tmp_path / "link.txt").hardlink_to(file)
    with file.open("a") as output, file.open() as source:
        done = command("predict", BEST, given, stdin=source, stdout=output, cwd=tmp_path)
    assert "which is being read" in refusal(done) and file.read_text() == "netba\n"


def test_predict_appends_to_another_file(tmp_path):
    (tmp_path / "a.txt").write_text("netba\n")
    with (tmp_path / "b.txt").open("a") as output:
        command("predict", BEST, tmp_path / "a.txt", stdout=output, check=True)
    assert (tmp_path / "b.txt").read_text().startswith("text,label,probability\nnetba,net,")


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [(["predict", BEST, "-"], 1), (["predict", BEST, "-"], 2000), (["neighbors", STORED, "netba"], 0), (["init"], 0)],
    ids=["a short prediction", "a long one", "neighbors", "init"],
)
def test_a_full_disk_gets_one_line(tmp_path, monkeypatch, arguments, lines):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)  # so that a short output fails only at the end
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert "disk is full" in refusal(command(*arguments, input="netba\n" * lines, stdout=full, cwd=tmp_path))


@pytest.mark.parametrize("code", ["\x1b", "\r", "\b", "\a", "\x7f", "\x9b", "\u202e"], ids=ascii)
def test_a_code_for_the_terminal_is_spelled_out(code):
    assert printable(f"é{code}\tλ\n") == f"é{ascii(code)[1:-1]}\tλ\n"


@pytest.fixture
def coloured(tmp_path):
    """The stored model, with an escape code in the name of a class."""
    folder = shutil.copytree(BEST, tmp_path / "best")
    card = json.loads((folder / "model.json").read_bytes())
    card["classes"] = [name.replace("net", f"{RED}net") for name in card["classes"]]
    (folder / "model.json").write_text(json.dumps(card))
    return folder


def test_predict_spells_out_codes_on_a_terminal(coloured):
    screen, device = pty.openpty()
    with os.fdopen(device, "w") as stream:
        PredictionWriter(domainvec.load(coloured), stream, Columns([RED], every_class=True)).write([(RED, [RED])])
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as stream:  # a terminal ends with an error
        while part := stream.read(1000):
            shown += part
    assert b"\x1b" not in shown and f"p_{SPELLED}net" in shown.decode() and f"{SPELLED},{SPELLED}," in shown.decode()


def test_predict_writes_labels_to_a_file_as_they_are(coloured):
    PredictionWriter(domainvec.load(coloured), stream := io.StringIO(), Columns()).write([("netba netbe", [])])
    assert f",{RED}net," in stream.getvalue()


IDS = ["-aB3", "@desk", "007", "'=1"]


def test_json_lines_give_ids_and_texts_as_they_stand():
    records = [(text, [name]) for name, text in zip(IDS, [*TEXTS, "=1 zooba zoobe", ""], strict=True)]
    stream = io.StringIO()
    PredictionWriter(domainvec.load(BEST), stream, Columns(["id"], every_class=True), jsonl=True).write(records)
    rows = list(map(json.loads, stream.getvalue().splitlines()))
    assert [(row["text"], [row["id"]]) for row in rows] == records
    assert [row["label"] for row in rows] == ["net", "zoo", "zoo", None]
    assert rows[0]["probability"] == rows[0]["p_net"] > rows[0]["p_zoo"]


def test_predict_joins_the_columns_that_text_names(tmp_path):
    path = world.write_csv(tmp_path / "a.csv", [("@1", "zooba", "zoobe")], ("id", "a", "b"))
    row = json.loads(served("predict", BEST, path, "--text", "a", "--text", "b", "--keep", "id", "--jsonl").stdout)
    assert (row["id"], row["text"], row["label"]) == ("@1", "zooba\nzoobe", "zoo")


def test_a_model_of_class_numbers_is_scored_on_a_file_that_names_them(tmp_path):
    folder = shutil.copytree(BEST, tmp_path / "best")
    card = json.loads((folder / "model.json").read_bytes())
    (folder / "model.json").write_text(json.dumps(card).replace('"net"', '"0"').replace('"zoo"', '"1"'))
    facts = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["wires", "animals"]}}}}
    table = pyarrow.table({"text": TEXTS, "label": [0, 1]}, metadata={"huggingface": json.dumps(facts)})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert "Accuracy: 1.000" in evaluate(folder, Source(path=str(tmp_path / "a.parquet")))


def test_evaluate_spells_out_codes(coloured, tmp_path):
    rows = zip(world.documents(1, ["net", "zoo"], 20), [f"{RED}net", "zoo"] * 10, strict=True)
    done = command("evaluate", coloured, world.write_csv(tmp_path / "a.csv", rows))
    assert "\x1b" not in done.stdout and f"{SPELLED}net" in done.stdout


def test_a_warning_spells_out_codes(tmp_path):
    (tmp_path / f"{RED}.txt").write_bytes("Die Straße führt über die Brücke".encode("cp1252"))
    assert f"{SPELLED}.txt is not UTF-8" in command("predict", BEST, tmp_path).stderr


def test_an_error_spells_out_codes():
    assert str(InputError(f"no label {RED}")) == f"no label {SPELLED}"


@pytest.mark.parametrize("form", [terminal, markdown])
def test_a_table_spells_out_codes(form):
    text = form(Table(RED, [RED], [[[RED]]]))
    assert "\x1b" not in text and text.count("x1b") == 3


def test_the_summary_of_a_run_spells_out_codes(tmp_path, capsys):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/summary.txt").write_text(f'F1 of "{RED}"')
    StudyLock(tmp_path).show()
    assert f'F1 of "{SPELLED}"' in capsys.readouterr().out
