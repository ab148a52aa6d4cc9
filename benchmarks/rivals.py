"""The cheap rivals, and the tuned head that every encoder gets. They use none of our code."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.case import Case, Line, Part
from benchmarks.scoring import scored, timed

Encode = Callable[[list[str]], NDArray[Any]]

FOLDS, PENALTIES = 3, [1, 3, 10, 30, 100, 300, 1000, 3000]
CHARACTERS = ((2, 5), (1, 3))  # the lengths of n-grams; the short ones suit Chinese


def class_names(train: Part) -> NDArray[Any]:
    return np.char.replace(np.unique(train.labels), "_", " ")


def with_names(train: Part) -> Part:
    """Our classifiers read the classes' names, so a rival gets each name as one more example."""
    return Part.of([*train.texts, *class_names(train).tolist()], [*train.labels, *np.unique(train.labels)])


def _search(model: Any, grid: dict[str, Any], scoring: str, rows: Any, labels: NDArray[Any]) -> GridSearchCV:
    smallest_class = np.unique(labels, return_counts=True)[1].min()
    folds = StratifiedKFold(min(FOLDS, smallest_class), shuffle=True, random_state=0)
    return GridSearchCV(model, grid, scoring=scoring, cv=folds).fit(rows, labels)


def train_tfidf(train: Part) -> Pipeline:
    """Words, word pairs and character n-grams with a linear SVM. Cross-validation chooses their lengths and C."""
    found = []
    for lengths in CHARACTERS:
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        terms = make_union(words, TfidfVectorizer(analyzer="char_wb", ngram_range=lengths, sublinear_tf=True))
        svm = LinearSVC(class_weight="balanced", random_state=0)
        search = _search(svm, {"C": [1, 0.3, 0.1]}, "f1_macro", terms.fit_transform(train.texts), train.labels)
        found.append((search.best_score_, make_pipeline(terms, search.best_estimator_)))
    return max(found, key=lambda scored_model: scored_model[0])[1]


def train_head(train: Part, encode: Encode) -> Pipeline:
    """Logistic regression on the vectors, less their mean and at length 1. Its C has the least cross-validated loss."""
    known: dict[str, NDArray[Any]] = {}

    def encoded(texts: Any) -> NDArray[Any]:
        """Scoring asks for labels and then for probabilities, and a transformer should read each text once."""
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, encode(new), strict=True))
        return np.array([known[text] for text in texts], np.float32)

    logistic = LogisticRegression(class_weight="balanced", max_iter=1000)
    head = make_pipeline(Normalizer(), StandardScaler(with_std=False), Normalizer(), logistic)
    search = _search(head, {"logisticregression__C": PENALTIES}, "neg_log_loss", encoded(train.texts), train.labels)
    return make_pipeline(FunctionTransformer(encoded), search.best_estimator_)


def wordllama_vectors() -> Encode:
    import wordllama

    # Its wheel holds the tokeniser in the layout of its cache, and would otherwise download it again.
    return wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent, disable_download=True).embed


def tfidf(case: Case) -> list[Line]:
    return [scored("tfidf", *timed(lambda: train_tfidf(with_names(case.train))), case.data)]


def wordllama(case: Case) -> list[Line]:
    return [scored("wordllama", *timed(lambda: train_head(with_names(case.train), wordllama_vectors())), case.data)]
