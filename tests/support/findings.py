"""A finished study whose models' probabilities are planted, so that nothing is trained."""

import numpy as np
from lxml import html

from domainvec.paper.cell import Cell
from domainvec.paper.findings import Findings
from domainvec.paper.judging import key
from domainvec.paper.measures import MEASURES, f1
from domainvec.paper.scores import Scores
from domainvec.read.labels.task import Task
from domainvec.settings import load_study
from domainvec.study.answer import answer
from domainvec.study.page import Report
from domainvec.study.plan import Plan

SPLIT = "The rows were split by lot."
SURVEY = {"cell": "domain-d8", "words": {}, "shifted": []}
THREE_LINES = {"name": "mine", "base_model": "model", "domain": "notes.txt", "task": "labelled.csv"}


def task_of(labels, texts=None, folds=None, **card):
    """`labels` are numbers, or rows of 0 and 1. The classes are "no" and "yes", or else c0, c1, …"""
    labels = np.array(labels)
    counts = labels.sum(axis=0) if labels.ndim == 2 else np.bincount(labels)
    binary = labels.ndim == 1 and len(counts) == 2
    names = ["no", "yes"] if binary else [f"c{number}" for number in range(len(counts))]
    card = {
        "sources": [],
        "classes": dict(zip(names, counts.tolist(), strict=True)),
        "positive": "yes" if binary else None,
        "measure": "Scores are F1.",
        "split": "random",
        "folds": SPLIT,
        "repeated_across_folds": 0,
        "multilabel": labels.ndim == 2,
    } | card
    folds = np.arange(len(labels)) % 10 if folds is None else np.array(folds)
    return Task(texts or [f"Sentence {at}." for at in range(len(labels))], labels, folds, card)


def drawn(classes=2, count=1000):
    return np.random.default_rng(0).integers(classes, size=count)


def model(labels, accuracy, seed=0):
    """Probabilities whose likeliest class is the label in about that share of the rows, and else the next class."""
    classes, wrong = labels.max() + 1, np.random.default_rng([seed, 1]).random(len(labels)) >= accuracy
    return 0.7 * np.eye(classes)[(labels + wrong) % classes] + 0.3 / classes


def _card(name, task, rows, runs, coverage):
    said = (rows >= 0.5).astype(int) if task.multilabel else rows.argmax(axis=1)
    cards = [{"run": run} for run in range(runs)]
    for run, card in enumerate(cards):
        _, dev, test = task.split(run)
        for measure in MEASURES:
            for part, at in (("dev", dev), ("test", test)):
                card[f"{part}_{measure}"] = f1(task.labels[at], said[at], len(task.classes), task.positive)
            card[measure] = {"test_predictions": " ".join(map(str, said[test].ravel()))}
            card[measure] |= {"thresholds": []} if task.multilabel else {}
    return {"cell": name, "coverage": coverage, "classes": task.classes, "runs": cards}


def findings(task, blend, others=None, runs=10, shares=("cnn", "tfidf"), unlisted=(), vectors=True, **coverage):
    """`blend` and each of `others` have a row per sentence. The cells in `unlisted` stay out of scores.csv."""
    coverage = {"tokens": 1, "words": 1, "lacking": []} | coverage
    models = {"tfidf": blend, "blend": blend} | ({"domain-d8": blend} if vectors else {}) | (others or {})
    cards = {Cell.parse(name): _card(name, task, rows, runs, coverage) for name, rows in models.items()}
    scores = Scores.collect({cell: card for cell, card in cards.items() if str(cell) not in unlisted}, {})
    probabilities = {key(run, "tuned_f1", "test"): blend[task.split(run).test] for run in range(runs)}
    return Findings(scores, cards, task, 1, probabilities, shares)


def facts_of(card, **keys):
    """The provenance of a study of three lines, or of one with these keys as well."""
    study = load_study({name: value for name, value in (THREE_LINES | keys).items() if value is not None})
    return {
        **{name: {} for name in ("versions", "corpora", "pretrained", "stages")},
        **dict.fromkeys(("overlap", "vocabulary", "demo", "platform", "commit", "cpu", "command")),
        "config": study.model_dump(mode="json"),
        "task": card,
        "left_out": Plan(study).left_out,
    }


def report_of(found, **keys):
    return Report(answer(found), facts_of(found.task.card, **keys), SURVEY, found)


def page_of(found, **keys):
    return html.fromstring(report_of(found, **keys).page())
