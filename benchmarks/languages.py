"""The export in Chinese, Thai and German, against a tuned character TF-IDF.

python -m benchmarks.languages DATA_DIR OUT.csv [LANGUAGE ...]
"""

import csv
import io
import itertools
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import domainvec

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MANY, FEW, DRAWS, HELD_OUT = 6000, 200, 5, 3000
GRAMS = [("char", (1, 2)), ("char", (1, 3)), ("char", (1, 4)), ("char", (1, 5)), ("char_wb", (2, 5))]
HEADS = [LogisticRegression(C=c, class_weight="balanced", solver="newton-cg") for c in (0.3, 1, 3, 10, 30)]
HEADS += [LinearSVC(C=c, class_weight="balanced", random_state=0) for c in (0.1, 0.3, 1)]


class Part(NamedTuple):
    texts: NDArray[Any]
    labels: NDArray[Any]

    def take(self, rows: NDArray[np.intp]) -> "Part":
        return Part(self.texts[rows], self.labels[rows])


def _member(data: Path, archive: str, name: str) -> str:
    with tarfile.open(data / f"benchmark/{archive}.tar.xz") as files:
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


def chinese(data: Path) -> tuple[Part, Part]:
    rows = csv.DictReader(io.StringIO(_member(data, "chinese-reviews", "waimai_10k.csv")))
    return _held_out(_part([(row["review"], row["label"]) for row in rows]))


def thai(data: Path) -> tuple[Part, Part]:
    files = {label: _member(data, "wisesight", f"{label}.txt") for label in ("pos", "neu", "neg", "q")}
    return _held_out(_part([(line, label) for label, content in files.items() for line in content.split("\n")]))


def german(data: Path) -> tuple[Part, Part]:
    def part(name: str) -> Part:
        lines = _member(data, "germeval-2018", f"germeval2018.{name}.txt").strip().split("\n")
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


def draws(train: Part) -> list[Part]:
    """Of a few labels, with the classes in their true shares."""
    rows = np.arange(len(train.texts))
    drawn = (train_test_split(rows, train_size=FEW, stratify=train.labels, random_state=n)[0] for n in range(DRAWS))
    return [*map(train.take, drawn)]


def exported(vectors: Any, train: Part, test: Part) -> tuple[float, float]:
    """The score of the saved model, and its megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        domainvec.TextClassifier(vectors).fit(*train).save(folder := Path(scratch, "best"))
        return macro_f1(domainvec.load(folder), test), sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def rows(name: str, data: Path) -> Iterator[list[Any]]:
    """The unlabelled text is that of the training part."""
    train, test = LANGUAGES[name](data)
    vectors = domainvec.DomainVectors(base_model=MODEL).fit(train.texts)
    for parts in (draws(train), [train]):
        scores, sizes = zip(*(exported(vectors, part, test) for part in parts), strict=True)
        rival = np.mean([macro_f1(tuned_tfidf(part), test) for part in parts])
        yield [name, len(parts[0].texts), "blend", f"{np.mean(scores):.4f}", f"{max(sizes):.1f}"]
        yield [name, len(parts[0].texts), "character_tfidf", f"{rival:.4f}", ""]


if __name__ == "__main__":
    data_dir, out, *chosen = sys.argv[1:]
    with Path(out).open("w", buffering=1, encoding="utf-8", newline="") as stream:
        table = csv.writer(stream, lineterminator="\n")
        table.writerow(["dataset", "labels", "method", "score", "megabytes"])
        for language in chosen or LANGUAGES:
            table.writerows(rows(language, Path(data_dir)))
