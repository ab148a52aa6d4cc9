"""What one dim of the replication's grid costs, estimated from the other benchmarks."""

from collections.abc import Iterator

import yaml

from benchmarks.cnn import against_conv1d, scoring_dev
from benchmarks.data import REPLICATION, Data
from benchmarks.skipgram import words_per_second
from benchmarks.studies import job_seconds
from benchmarks.timing import Row, faster
from domainvec.paper.cnn import default_epochs
from domainvec.settings import load_study
from domainvec.study.plan import Plan

DIM = 100


def grid(data: Data) -> Iterator[Row]:
    """Both sides get our costs for starting a job and for scoring dev."""
    study = load_study(yaml.safe_load(REPLICATION.read_text()) | {"dims": [DIM]})
    cells = [cell for cell in Plan(study).cells if cell.has_vectors]
    spaces = [cell for cell in cells if cell.passes]
    sizes = {"general": study.corpus.general_words, "domain": study.corpus.domain_words}
    words = study.word2vec.epochs * sum(sizes[role] * times for cell in spaces for role, times in cell.passes.items())
    epochs = len(cells) * study.run_count * default_epochs(len(data.task.split(0).train))

    fast, padded, _ = against_conv1d(data, DIM)
    shared = epochs * scoring_dev(data, DIM) + len(cells) * job_seconds(data.scratch)
    training = [words / speed / 60 for speed in words_per_second(data, DIM, 1)]
    judging = [(epochs * epoch + shared) / 60 for epoch in (padded, fast)]
    what = f"the replication at dim {DIM}, against gensim and padded Conv1d"
    yield faster(what, training[0] + judging[0], training[1] + judging[1], "core-minutes")
    yield faster(f"its {len(spaces)} word2vec trainings", *training, "core-minutes")
    yield faster(f"its {len(cells) * study.run_count} classifiers", *judging, "core-minutes")
