"""Random inputs for the CNN, over a vocabulary of 300 and with three classes."""

import numpy as np

from domainvec.core.texts import Batch, Sentences
from domainvec.kernels.cnn_cpu import Step


def table(dim, seed=0):
    return np.random.default_rng(seed).normal(0, 0.5, (300, dim)).astype(np.float32)


def network(form, dim, seed=0):
    import torch

    torch.manual_seed(seed)
    return form(table(dim, seed), 3)


def step(lengths, multilabel=False, seed=0):
    random, count = np.random.default_rng(seed), len(lengths)
    labels = random.integers(2, size=(count, 3)) if multilabel else random.integers(3, size=count)
    dropout = random.choice(np.array([0, 2], np.float32), (count, 300))
    return Step(Batch(random.integers(300, size=sum(lengths)), np.array(lengths)), labels, dropout)


def task(count, multilabel=False):
    """A sentence has a label if it has that label's word."""
    random = np.random.default_rng(0)
    labels = random.integers(2, size=(count, 3)) if multilabel else random.integers(3, size=count)
    words = [np.flatnonzero(label) if multilabel else [label] for label in labels]
    return Sentences(random.permutation([*own, *random.integers(3, 40, 5)]).tolist() for own in words), labels
