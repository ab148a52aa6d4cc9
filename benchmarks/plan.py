"""The rows that datasets.yaml and methods.yaml ask for, the digest of each one's code, and which of them are due."""

import csv
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from domainvec.errors import InputError
from domainvec.settings import FOLDS, Word2VecSettings, load_study
from domainvec.study import trace
from domainvec.study.digests import code_digest
from domainvec.study.rivals import METHODS as VECTOR_METHODS

HERE = Path(__file__).parent
ROOT = HERE.parent
REFERENCE = Path("results/reference")
ROW_FILES = REFERENCE / "benchmark/rows"
WORK = Path("results/benchmark")
ROLES = ("task", "domain", "general")
# A study's published files come from these, and not from the scripts of the exported classifier.
STUDY_SCRIPTS = ("folds", "read", "corpus", "token_table", "train", "align", "classify", "scores", "neighbors")

DEFAULTS = [FOLDS, Word2VecSettings().model_dump()]  # a digest of code leaves the settings out
DATASETS: dict[str, dict[str, Any]] = yaml.safe_load((HERE / "datasets.yaml").read_text(encoding="utf-8"))
METHODS: dict[str, dict[str, Any]] = yaml.safe_load((HERE / "methods.yaml").read_text(encoding="utf-8"))


@cache
def shipped(study: str) -> dict[str, Any]:
    return yaml.safe_load((ROOT / f"workflow/studies/{study}.yaml").read_text(encoding="utf-8"))


def study_of(dataset: str) -> tuple[str, dict[str, Any]]:
    """The name of the shipped study, and the keys to set on top of it."""
    keys = dict(DATASETS[dataset]["study"])
    return keys.pop("like", dataset), keys


def reading(dataset: str) -> dict[str, Any]:
    """The arguments of the data set's reader. Each of the `ROLES` among them is a list of sources."""
    given = dict(DATASETS[dataset]["read"])
    if like := given.pop("like", None):
        given |= {role: shipped(like)[role] for role in given.pop("roles", ["task", "domain"])}
    return given | {role: [given[role]] for role in ROLES if isinstance(given.get(role), dict)}


def archives(dataset: str) -> dict[str, str | None]:
    """The URL of each file that the data set's reader needs, by its path in the data folder."""
    return {source["path"]: source.get("url") for role in ROLES for source in reading(dataset).get(role, [])}


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


@cache
def _code(module: str) -> str:
    """Digest a module of the benchmark with all that it imports. This one only says what to measure."""
    file = HERE / f"{module}.py"
    imported = set(re.findall(r"^ *from benchmarks\.(\w+) import", file.read_text(encoding="utf-8"), re.MULTILINE))
    return _digest(code_digest(file), *map(_code, sorted(imported - {"plan"})))


@cache
def _study_code(dataset: str) -> str:
    name, keys = study_of(dataset)
    study = load_study(shipped(name) | keys).model_dump(mode="json")
    rivals = study["rivals"] or ["tfidf"]
    methods = [method for method, spec in VECTOR_METHODS.items() if not spec.rival or method in rivals]
    scripts = [code_digest(ROOT / f"scripts/{script}.py", methods) for script in STUDY_SCRIPTS]
    return _digest(study, DATASETS[dataset].get("lambda_one"), scripts)


@cache
def texts_file(dataset: str) -> Path:
    """What is kept between jobs has its digest in its name, so that no job reads what other code made."""
    return WORK / f"texts/{dataset}-{_digest(reading(dataset), _code('readers'))}.pickle"


class Row(NamedTuple):
    dataset: str
    method: str
    size: str  # few, more or all
    draw: int

    @property
    def group(self) -> str:
        return DATASETS[self.dataset]["group"]

    @property
    def labels(self) -> str:
        return "all" if self.size == "all" else str(DATASETS[self.dataset]["labels"][self.size])

    @property
    def name(self) -> str:
        return f"{self.dataset}-{self.method}-{self.labels}-{self.draw}"

    @property
    def file(self) -> Path:
        return ROW_FILES / f"{self.name}.csv"

    @property
    def is_study(self) -> bool:
        return "study" in DATASETS[self.dataset]

    @property
    def teacher(self) -> str | None:
        """A data set in another language has a teacher of its own."""
        usual = METHODS[self.method].get("teacher")
        return usual and DATASETS[self.dataset].get("teacher", usual)

    @property
    def vectors(self) -> Path | None:
        if not METHODS[self.method].get("vectors"):
            return None
        digest = _digest(texts_file(self.dataset).name, self.teacher, _code("vectors"), DEFAULTS)
        return WORK / f"vectors/{self.dataset}-{digest}"

    @property
    def code(self) -> str:
        method = METHODS[self.method]
        data = _study_code(self.dataset) if self.is_study else (self.vectors or texts_file(self.dataset)).name
        module = method["call"].partition(".")[0]
        defaults = None if module.startswith("rival") else DEFAULTS
        return _digest(method["call"], _code(module), method.get("settings"), defaults, self.teacher, data)

    @property
    def words(self) -> dict[str, set[str]]:
        """What chooses this row in ONLY, by the kind of word."""
        is_quoted = METHODS[self.method].get("readme") and (self.group, self.size) == ("sentences", "more")
        return {
            "data sets": {self.dataset, self.group, *(["readme"] if is_quoted else [])},
            "methods": {self.method},
            "sizes": {self.size, self.labels},
            "draws": {f"draw{self.draw}"},
        }


def _rows() -> Iterator[Row]:
    for dataset, data in DATASETS.items():
        for name, method in METHODS.items():
            for size in method["runs"].get(dataset) or method["runs"].get(data["group"], []):
                draws = 1 if size == "all" else method.get("draws", data.get("draws", 1))
                yield from (Row(dataset, name, size, draw) for draw in range(draws))


def _urgency(row: Row) -> tuple[bool, ...]:
    """The README's rows come first, then the others with few labels, and the studies last."""
    return row.is_study, "readme" not in row.words["data sets"], row.size == "all"


ROWS = {row.name: row for row in sorted(_rows(), key=_urgency)}


def _choice(words: list[str]) -> list[Row]:
    """Words of one kind add up, and words of different kinds narrow each other."""
    known: dict[str, set[str]] = {}
    for row in ROWS.values():
        for kind, own in row.words.items():
            known.setdefault(kind, set()).update(own)
    if unknown := set(words).difference(*known.values()):
        lists = (f"The {kind} are: {' '.join(sorted(own))}." for kind, own in known.items())
        raise InputError("\n".join([f'ONLY has the unknown word "{min(unknown)}".', *lists]))
    asked = {kind: own & set(words) for kind, own in known.items()}
    found = [row for row in ROWS.values() if all(own & row.words[kind] for kind, own in asked.items() if own)]
    if not found:
        raise InputError(f'No row is all of "{" ".join(words)}". Put a comma between choices that should add up.')
    return found


def chosen(only: str) -> list[Row]:
    """Commas separate choices, which run in their order. No word at all chooses every row."""
    choices = [choice.split() for choice in only.split(",") if choice.strip()] or [[]]
    return list(dict.fromkeys(row for words in choices for row in _choice(words)))


def due(rows: Iterable[Row]) -> list[Row]:
    """A row is due if other code made it. One from edited code is also due once the edit is committed."""
    is_clean = not (trace.commit() or "").endswith(trace.DIRTY)

    def is_current(row: Row) -> bool:
        if not row.file.is_file():
            return False
        line = next(csv.DictReader(row.file.read_text(encoding="utf-8").splitlines()))
        return line["code"] == row.code and not (is_clean and line["commit"].endswith(trace.DIRTY))

    return [row for row in rows if not is_current(row)]
