"""A made-up language with topics, and small corpora, tasks and spaces in it."""

import csv

import numpy as np

from domainvec.paper.cell import Cell
from domainvec.paper.method import Parts
from domainvec.paper.recipe import Recipe
from domainvec.read.labels.task import Task
from domainvec.read.space import Space
from domainvec.read.text.cleaning import Steps, clean
from domainvec.read.text.corpus import Corpus
from domainvec.read.text.reading import read_corpus
from domainvec.settings import Source

TOPICS = {topic: [topic + a + b for a in "bdkm" for b in "aeiou"] for topic in ("zoo", "net", "sky", "law", "art")}
COMMON = ["the", "of", "and", "bug"]


def text(random, topic, words):
    return " ".join(random.choice(TOPICS[topic] + COMMON, words))


def documents(seed, topics, count, words=30):
    random = np.random.default_rng(seed)
    return [text(random, topics[at % len(topics)], words) + "." for at in range(count)]


def labelled(count=150, seed=3):
    """A third are about "net". One label in ten is wrong, so that scores differ between runs and models."""
    random = np.random.default_rng(seed)
    rows = []
    for at in range(count):
        about_net = at % 3 == 0
        sentence = f"{text(random, 'net' if about_net else 'zoo', 4)} {text(random, 'sky', 4)}"
        rows.append((sentence, "yes" if about_net != (random.random() < 0.1) else "no"))
    return rows


def write_csv(path, rows, header=("text", "label"), encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, **dialect).writerows([header, *rows])
    return path


def write_inputs(folder):
    (folder / "general.txt").write_text("\n".join(documents(1, ["zoo", "net", "sky", "law"], 600)))
    (folder / "domain.txt").write_text("\n".join(documents(2, ["zoo", "net", "sky", "art"], 300)))
    write_csv(folder / "labelled.csv", labelled())


def read(folder, lines):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "text.txt").write_text("\n".join(lines), encoding="utf-8")
    read_corpus([Source(path=str(folder / "text.txt"), format="lines")], folder / "read")
    return Corpus(folder / "read")


def stored(folder, lines, training=(), task=(), **steps):
    clean(read(folder, lines), Steps(**steps), folder / "stored", training, task)
    return Corpus(folder / "stored")


def texts_of(corpus):
    return [" ".join(corpus.words[at] for at in document) for document in corpus]


def task(rows, split="random"):
    classes = sorted({label for _, label in rows})
    card = {"classes": dict.fromkeys(classes), "positive": "yes" if len(classes) == 2 else None, "split": split}
    labels = np.array([classes.index(label) for _, label in rows])
    return Task([sentence for sentence, _ in rows], labels, np.arange(len(rows)) % 10, card)


def recipe(cell, spaces=None, fit=None, **settings):
    cell = Cell.parse(cell)
    return Recipe(cell, Parts(cell.point, spaces or {}, fit or {}, settings))


def space(seed, dim=8, noise=1.0):
    """Words lie around the centre of their topic."""
    random = np.random.default_rng(seed)
    rows = [random.normal(size=dim) + noise * random.normal(size=(len(words), dim)) for words in TOPICS.values()]
    return Space([word for words in TOPICS.values() for word in words], np.vstack(rows).astype(np.float32))
