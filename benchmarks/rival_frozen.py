"""The teacher itself, untuned and in 8 bits, under a logistic head."""

from benchmarks.case import Case, Line
from benchmarks.rivals import train_head, with_names
from benchmarks.scoring import scored, timed
from domainvec.encode.hub import model_folder
from domainvec.encode.teacher import Teacher


def frozen(case: Case) -> list[Line]:
    """The teacher caches its vectors, so the time is that of the head and of the texts that are new to it."""
    teacher = Teacher(model_folder(case.teacher, None))
    return [scored("frozen", *timed(lambda: train_head(with_names(case.train), teacher)), case.data)]
