"""The `domainvec` command: init, run, neighbors, predict, evaluate, suggest, search."""

import argparse
import io
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

import domainvec
from domainvec.errors import InputError, PrintableFormatter, plain_errors
from domainvec.running.commands import TARGETS, init, run
from domainvec.serve.requirements import missing


def _output() -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    return sys.stdout


def _path(given: str) -> Path:
    return Path(given).expanduser()


def _encoding(given: str) -> str:
    try:
        "a".encode(given)  # This also refuses a codec that is not for text, such as base64.
    except LookupError:
        raise InputError(f'There is no encoding "{given}". Try utf-8 or cp1252.') from None
    return given


def _source(options: argparse.Namespace, **keys: Any) -> Any:
    from domainvec.read.files.given_texts import given_source
    from domainvec.running.predict import check_apart

    check_apart(options.file, sys.stdout)
    return given_source(options.file, text=options.text or "text", encoding=options.encoding, **keys)


def neighbors(options: argparse.Namespace) -> None:
    from domainvec.paper.layout import terminal
    from domainvec.paper.neighbors import SURVEY
    from domainvec.paper.tables import table3

    found = domainvec.neighbors(options.results, options.word, options.count)
    cell = SURVEY.read(options.results / "neighbors.json")["cell"]
    print(terminal(table3(cell, {options.word: found}, number="")))


def predict(options: argparse.Namespace) -> None:
    from domainvec.running.predict import Columns, PredictionWriter, check_apart
    from domainvec.serve.loading import load_classifier

    check_apart(options.file, sys.stdout)
    columns = Columns(options.keep, options.all, options.explain)
    writer = PredictionWriter(load_classifier(options.model), _output(), columns, options.jsonl, options.cutoff)
    writer.write_file(options.file, options.text or "text", options.encoding)


def suggest(options: argparse.Namespace) -> None:
    from domainvec.running.suggest import write_suggestions

    source = _source(options)
    write_suggestions(
        options.results, source, options.count, _output(), options.labels, options.documents, options.keep
    )


def search(options: argparse.Namespace) -> None:
    from domainvec.running.search import write_hits

    write_hits(options.results, " ".join(options.query), options.count, _output())


def evaluate(options: argparse.Namespace) -> None:
    from domainvec.running.evaluate import evaluate

    source = _source(options, label=options.label or "label")
    print(evaluate(options.model, source, options.precision, options.against))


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
    command.add_argument("results", type=_path, help="results/NAME")
    command.add_argument("word")
    command.add_argument("--count", type=int, default=10, choices=range(1, 1001), metavar="N", help="default: 10")
    command.set_defaults(action=neighbors)

    command = commands.add_parser("predict", help="label sentences, and print text,label,probability")
    command.add_argument("model", type=_path, help="results/NAME/best")
    command.add_argument("file", help="a sentence per line, or a table; - reads lines from standard input")
    command.add_argument("--all", action="store_true", help="add each class's probability, as p_CLASS")
    command.add_argument("--jsonl", action="store_true", help="print JSON Lines, in which ids and texts are unchanged")
    command.add_argument("--cutoff", type=float, default=0, metavar="P", help="give no label below this probability")
    command.add_argument("--explain", action="store_true", help="add the words that speak most for the label")
    command.set_defaults(action=predict)

    scoring = commands.add_parser("evaluate", help="score a model on new labelled sentences")
    scoring.add_argument("model", type=_path, help="results/NAME/best")
    scoring.add_argument("file", help="labelled sentences, as a study's task has them")
    scoring.add_argument("--label", action="append", metavar="COLUMN", help="default: label; may be repeated")
    scoring.add_argument(
        "--precision", type=float, metavar="SHARE", help="find the cutoff that promises it, such as 0.95"
    )
    scoring.add_argument("--against", type=_path, metavar="OTHER", help="compare with another model, such as the last")
    scoring.set_defaults(action=evaluate)

    asking = commands.add_parser("suggest", help="choose the texts to label next, and print text,label,place")
    asking.add_argument("results", type=_path, help="results/NAME")
    asking.add_argument("file", help="the texts to choose from: a file, a table, or a folder of them")
    asking.add_argument("--count", type=int, default=50, metavar="N", help="default: 50")
    asking.add_argument("--labels", nargs="+", default=[], metavar="FILE", help="fit a quick model to these labels")
    asking.add_argument("--documents", action="store_true", help="offer whole files, not their lines or sentences")
    asking.set_defaults(action=suggest)
    for writer in (command, asking):
        writer.add_argument(
            "--keep", action="append", default=[], metavar="COLUMN", help="copy a column; may be repeated"
        )
    for reader in (command, scoring, asking):
        reader.add_argument("--text", action="append", metavar="COLUMN", help="default: text; may be repeated")
        reader.add_argument("--encoding", type=_encoding, help="by default a file's is detected, and a pipe is UTF-8")

    command = commands.add_parser("search", help="search a study's documents, and print id,score,place,passage")
    command.add_argument("results", type=_path, help="results/NAME, or a saved index")
    command.add_argument("query", nargs="+")
    command.add_argument("--count", type=int, default=10, metavar="N", help="default: 10")
    command.set_defaults(action=search)
    return parser


@contextmanager
def _packages_named() -> Iterator[None]:
    """Say which package to install when an import fails, since a server's install lacks most of them."""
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
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly in `| head`.
        options = _parser().parse_args()
        options.action(options)
