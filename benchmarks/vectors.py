"""A task's vectors. The fit has its own module, so that an edit to a classifier does not repeat it."""

from pathlib import Path

from benchmarks.case import Task
from domainvec.encode.domain_vectors import DomainVectors


def fit(task: Task, teacher: str, folder: Path) -> None:
    DomainVectors(teacher).fit(task.unlabelled).save_pretrained(folder)
