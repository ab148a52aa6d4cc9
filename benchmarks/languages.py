"""The export in Chinese, Thai and German, against a tuned character TF-IDF.

python -m benchmarks.languages LANGUAGE ARCHIVE OUT.csv
"""

import csv
import io
import itertools
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import domainvec
from benchmarks.pieces import Part, write_piece

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MANY, FEW, DRAWS, HELD_OUT = 6000, 200, 5, 3000
GRAMS = [("char", (1, 2)), ("char", (1, 3)), ("char", (1, 4)), ("char", (1, 5)), ("char_wb", (2, 5))]
HEADS = [LogisticRegression(C=c, class_weight="balanced", solver="newton-cg") for c in (0.3, 1, 3, 10, 30)]
HEADS += [LinearSVC(C=c, class_weight="balanced", random_state=0) for c in (0.1, 0.3, 1)]


def _member(archive: Path, name: str) -> str:
    with tarfile.open(archive) as files:
        stream = files.extractfile(next(member for member in files if member.name.endswith(f"/{name}")))
        assert stream
        return stream.read().decode("utf-8-sig")


def _part(rows: list[tuple[str, str]]) -> Part:
    """Each text once."""
    labels = {text.strip(): label for text, label in rows if text.strip()}
    return Part(np.array([*labels], object), np.array([*labels.values()]))


def _held_out(whole: Part) -> tuple[Part, Part]:
    order = np.random.default_rng(0).permutation(len(whole.texts))
    return whole.take(order[HELD_OUT : HELD_OUT + MANY]), whole.take(order[:HELD_OUT])


def chinese(archive: Path) -> tuple[Part, Part]:
    rows = csv.DictReader(io.StringIO(_member(archive, "waimai_10k.csv")))
    return _held_out(_part([(row["review"], row["label"]) for row in rows]))


def thai(archive: Path) -> tuple[Part, Part]:
    files = {label: _member(archive, f"{label}.txt") for label in ("pos", "neu", "neg", "q")}
    return _held_out(_part([(line, label) for label, content in files.items() for line in content.split("\n")]))


def german(archive: Path) -> tuple[Part, Part]:
    def part(name: str) -> Part:
        lines = _member(archive, f"germeval2018.{name}.txt").strip().split("\n")
        return _part([(text, label) for text, label, _ in (line.rsplit("\t", 2) for line in lines)])

    return part("training"), part("test")


LANGUAGES = {"chinese": chinese, "thai": thai, "german": german}


def macro_f1(model: Any, test: Part) -> float:
    return float(f1_score(test.labels, model.predict(test.texts), average="macro"))


def tuned_tfidf(train: Part) -> Any:
    """With the n-grams, the linear model and its C that do best in three folds of the training texts."""
    folds, scores = list(StratifiedKFold(3, shuffle=True, random_state=0).split(*train)), {}
    for (kind, lengths), least in itertools.product(GRAMS, (1, 2) if len(train.texts) <= FEW else (2,)):
        terms = TfidfVectorizer(analyzer=kind, ngram_range=lengths, min_df=least, sublinear_tf=True)
        rows = terms.fit_transform(train.texts)
        for head in HEADS:
            said = np.empty_like(train.labels)
            for learn, check in folds:
                said[check] = head.fit(rows[learn], train.labels[learn]).predict(rows[check])
            scores[terms, head] = f1_score(train.labels, said, average="macro")
    return make_pipeline(*max(scores, key=scores.__getitem__)).fit(*train)


def exported(vectors: Any, train: Part, test: Part) -> tuple[float, float]:
    """The score of the saved model, and its megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        domainvec.TextClassifier(vectors).fit(*train).save(folder := Path(scratch, "best"))
        return macro_f1(domainvec.load(folder), test), sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def rows(name: str, archive: Path) -> Iterator[dict[str, Any]]:
    """The unlabelled text is that of the training part."""
    train, test = LANGUAGES[name](archive)
    vectors = domainvec.DomainVectors(base_model=MODEL).fit(train.texts)
    for parts in (train.draws(FEW, DRAWS), [train]):
        for draw, part in enumerate(parts):
            where = {"dataset": name, "labels": len(part.texts), "draw": draw}
            score, megabytes = exported(vectors, part, test)
            yield where | {"method": "blend", "score": score, "megabytes": round(megabytes, 1)}
            yield where | {"method": "character_tfidf", "score": macro_f1(tuned_tfidf(part), test)}


if __name__ == "__main__":
    write_piece(rows(sys.argv[1], Path(sys.argv[2])), Path(sys.argv[3]))
