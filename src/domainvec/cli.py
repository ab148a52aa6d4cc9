"""The `domainvec` command: init, run, neighbors, predict, evaluate, suggest, search."""

import argparse
import io
import logging
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TextIO

import domainvec
from domainvec.data.spreadsheets import as_text
from domainvec.errors import InputError, PrintableFormatter, plain_errors
from domainvec.model.requirements import missing
from domainvec.running.commands import TARGETS, init, run


def _output() -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    return sys.stdout


def neighbors(options: argparse.Namespace) -> None:
    from domainvec.evaluation.neighbors import SURVEY
    from domainvec.report.layout import terminal
    from domainvec.report.tables import table3

    found = domainvec.neighbors(options.results, options.word, options.count)
    cell = SURVEY.read(options.results.expanduser() / "neighbors.json")["cell"]
    print(terminal(table3(cell, {options.word: found})).removeprefix("Table 3: "))


def predict(options: argparse.Namespace) -> None:
    from domainvec.model.classifier import Model
    from domainvec.running.predict import check_apart, read_records, write_predictions

    check_apart(options.file, sys.stdout)
    found = read_records(options.file, options.text or "text", options.encoding, options.keep)
    write_predictions(
        Model.load(options.model.expanduser()), found, options.keep, options.all, _output(), options.jsonl
    )


def suggest(options: argparse.Namespace) -> None:
    from domainvec.running.predict import check_apart, write_table
    from domainvec.running.suggest import suggestions

    check_apart(options.file, sys.stdout)
    column = options.text or "text"
    texts = suggestions(options.results.expanduser(), options.file, column, options.encoding, options.count)
    write_table([["text", "label"], *([as_text(text), ""] for text in texts)], _output())


def search(options: argparse.Namespace) -> None:
    from domainvec.running.search import write_hits

    write_hits(options.results.expanduser(), " ".join(options.query), options.count, _output())


def score(options: argparse.Namespace) -> None:
    from domainvec.data.files.texts import check_file
    from domainvec.running.predict import check_apart, evaluate
    from domainvec.study import Source

    check_file(options.file, options.encoding)
    check_apart(options.file, sys.stdout)
    text, label = options.text or "text", options.label or "label"
    source = Source(path=options.file, text=text, label=label, encoding=options.encoding)
    try:
        print(evaluate(options.model.expanduser(), source))
    except InputError as error:  # the readers speak of a study's keys, which here are flags
        raise InputError(re.sub(r"task\.(text|label)\b(?: in the study)?", r"--\1", str(error))) from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "domainvec", description="Text vectors, classifiers and search from your own text."
    )
    parser.add_argument("--version", action="version", version=version("domainvec"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("init", help="write a study.yaml and a Slurm profile to edit").set_defaults(action=init)
    commands.add_parser(
        "run",
        help="run a study, or the demo",
        usage="domainvec run [study.yaml] [TARGET ...] [Snakemake's options]",
        description=f"Run a study, or else the demo, on all cores. Targets: {', '.join(TARGETS)}, or a file. "
        "--verbose shows all that Snakemake says.",
    )

    command = commands.add_parser("neighbors", help="show a word in the spaces of Table 3")
    command.add_argument("results", type=Path, help="results/NAME")
    command.add_argument("word")
    command.add_argument("--count", type=int, default=10, choices=range(1, 1001), metavar="N", help="default: 10")
    command.set_defaults(action=neighbors)

    command = commands.add_parser("predict", help="label sentences, and print text,label,probability")
    command.add_argument("model", type=Path, help="results/NAME/best")
    command.add_argument("file", help="a sentence per line, or a table; - reads lines from standard input")
    command.add_argument("--keep", action="append", default=[], metavar="COLUMN", help="copy a column; may be repeated")
    command.add_argument("--all", action="store_true", help="add each class's probability, as p_CLASS")
    command.add_argument("--jsonl", action="store_true", help="print JSON Lines, in which ids and texts are unchanged")
    command.set_defaults(action=predict)

    scoring = commands.add_parser("evaluate", help="score a model on new labelled sentences")
    scoring.add_argument("model", type=Path, help="results/NAME/best")
    scoring.add_argument("file", help="labelled sentences, as a study's task has them")
    scoring.add_argument("--label", action="append", metavar="COLUMN", help="default: label; may be repeated")
    scoring.set_defaults(action=score)

    asking = commands.add_parser("suggest", help="choose the texts to label next, and print text,label")
    asking.add_argument("results", type=Path, help="results/NAME")
    asking.add_argument("file", help="the texts to choose from: a text per line, a table, or a folder of such files")
    asking.add_argument("--count", type=int, default=50, metavar="N", help="default: 50")
    asking.set_defaults(action=suggest)
    for reader in (command, scoring, asking):
        reader.add_argument("--text", action="append", metavar="COLUMN", help="default: text; may be repeated")
        reader.add_argument("--encoding", help="otherwise a file's is detected, and standard input is UTF-8")

    command = commands.add_parser("search", help="search a study's documents, and print id,score,place,passage")
    command.add_argument("results", type=Path, help="results/NAME, or a saved index")
    command.add_argument("query", nargs="+")
    command.add_argument("--count", type=int, default=10, metavar="N", help="default: 10")
    command.set_defaults(action=search)
    return parser


@contextmanager
def _packages_named() -> Iterator[None]:
    """A server's install lacks most packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(missing(str(error.name).partition(".")[0])) from None


def main() -> None:
    if logging.lastResort:
        logging.lastResort.setFormatter(PrintableFormatter())
    with plain_errors(), _packages_named():
        if sys.argv[1:2] == ["run"] and not {"-h", "--help"} & set(sys.argv):
            run(sys.argv[2:])
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly in `| head`
        options = _parser().parse_args()
        options.action(options)
