"""Students of a tiny teacher with random weights, which learn the made-up language's topics in seconds."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from domainvec import DomainVectors
from domainvec.classify.blend import BlendSettings
from domainvec.classify.student import train_student
from domainvec.read.labels.prepare import task_from_lists
from support import models, world

TOPICS = ["zoo", "net", "sky"]
TEXTS, LABELS = world.documents(1, TOPICS, 60, words=6), TOPICS * 20
UNLABELLED = world.documents(0, TOPICS, 240, words=8)
NEW, NEW_LABELS = world.documents(2, TOPICS, 90, words=8), TOPICS * 30
QUICK = {"runs": 1, "epochs": 4}


@cache
def _folder():
    return TemporaryDirectory()


@cache
def vectors():
    return DomainVectors(models.write_sentence_encoder(Path(_folder().name, "teacher")), dim=16).fit(UNLABELLED)


@cache
def taught():
    settings = BlendSettings(**QUICK, teacher=vectors()._teacher())
    return train_student(vectors()._fitted, task_from_lists(TEXTS, LABELS), settings, UNLABELLED)


@cache
def saved(kind):
    """The folder of the student, or of the cascade."""
    folder = Path(_folder().name, kind)
    folder.mkdir()
    getattr(taught(), kind)().save(folder)
    return folder
