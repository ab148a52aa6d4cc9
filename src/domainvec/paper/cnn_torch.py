"""Kim's (2014) CNN over static vectors, as Lightning modules: a plain form, and a fast one for the CPU."""

import itertools
from collections.abc import Iterator
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn import functional

from domainvec.core.arrays import Batch, Matrix
from domainvec.core.layers import FILTERS, WIDTHS, Weights
from domainvec.kernels.cnn_cpu import DECAYS, EPSILON, LEARNING_RATE, Descent, Step

STEPS_PER_TURN = 10


def _taps(filters: Tensor) -> tuple[Tensor, ...]:
    """Split the filters by width, each part as (tap, filter, dim)."""
    return filters.view(sum(WIDTHS), FILTERS, -1).split(list(WIDTHS))


def plain_pool(table: Tensor, filters: Tensor, batch: Batch) -> Tensor:
    """Run `conv1d` over a batch that is padded to its longest sentence, and take each filter's max."""
    ids, lengths = (torch.from_numpy(array).to(table.device) for array in batch)
    inside = torch.arange(max(int(batch.lengths.max()), 1), device=table.device) < lengths[:, None]
    padded = table.new_zeros(*inside.shape, table.shape[1])
    padded[inside] = table[ids]
    pooled = []
    for width, taps in zip(WIDTHS, _taps(filters), strict=True):
        scores = functional.conv1d(padded.transpose(1, 2), taps.permute(1, 2, 0), padding=width - 1)
        beyond = torch.arange(scores.shape[2], device=table.device) >= lengths[:, None] + width - 1
        pooled.append(scores.masked_fill(beyond[:, None], -torch.inf).max(dim=2).values)
    return torch.cat(pooled, dim=1)


class KimCNN(pl.LightningModule):
    """The CNN in torch's own layers. It defines the model, and is the form that a GPU runs."""

    table: Tensor

    def __init__(self, table: Matrix, classes: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.from_numpy(table), persistent=False)
        convolutions = [nn.Conv1d(table.shape[1], FILTERS, width) for width in WIDTHS]  # for their initial values
        self.filters = nn.Parameter(torch.cat([c.weight.detach().permute(2, 0, 1) for c in convolutions]).flatten(0, 1))
        self.bias = nn.Parameter(torch.cat([c.bias.detach() for c in convolutions if c.bias is not None]))
        self.output = nn.Linear(len(WIDTHS) * FILTERS, classes)

    def forward(self, batch: Batch, dropout: Tensor | float = 1.0) -> Tensor:
        # Bias and ReLU keep the order of the windows, so they can follow the max.
        return self.output(torch.relu(plain_pool(self.table, self.filters, batch) + self.bias) * dropout)

    def training_step(self, step: Step, _: int) -> Tensor | None:
        labels, dropout = (torch.from_numpy(array).to(self.table.device) for array in (step.labels, step.dropout))
        logits = self(step.batch, dropout)
        if labels.ndim == 2:
            return functional.binary_cross_entropy_with_logits(logits, labels.float())
        return functional.cross_entropy(logits, labels)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # it holds NumPy arrays, which Lightning would search for tensors on every step

    def configure_optimizers(self) -> torch.optim.Optimizer | None:
        return torch.optim.Adam(self.parameters(), LEARNING_RATE, DECAYS, EPSILON, fused=True)

    def weights(self) -> Weights:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}


class FastCNN(KimCNN):
    """The CNN for the CPU. `Descent` takes the steps of `KimCNN`, in the parameters' own memory."""

    def __init__(self, table: Matrix, classes: int) -> None:
        super().__init__(table, classes)
        self.automatic_optimization = False
        self.descent = Descent(table, {name: value.numpy() for name, value in self.state_dict().items()})

    def training_step(self, dataloader_iter: Iterator[tuple[Step, int, int]]) -> None:  # type: ignore[override]
        """A turn of Lightning's loop costs a quarter of a step, so each turn takes several."""
        for step, *_ in itertools.islice(dataloader_iter, STEPS_PER_TURN):
            self.descent.take(step)

    def configure_optimizers(self) -> None:
        return None
