"""The student in torch: a table of tokens, a gated unit over three neighbours, a convolution, and a linear head."""

from typing import Any, NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from domainvec.classify.student_graph import GAP, StudentWeights
from domainvec.core.arrays import Batch, Matrix
from domainvec.core.layers import Head

WIDTH, FILTERS = 32, 64
RATE, PROJECTION_RATE, ROW_RATE = 1.5e-2, 4e-3, 0.1
TOKEN_DROPOUT, ROW_DROPOUT = 0.05, 0.3


class Step(NamedTuple):
    batch: Batch
    targets: Matrix  # logits
    rate: float  # from 1 down to 0


def _windows(rows: Tensor, gap: int) -> Tensor:
    """Set each token's row between those of the tokens `gap` places before and after it."""
    framed = functional.pad(rows, (0, 0, gap, gap))
    return torch.cat([framed[:, : -2 * gap], rows, framed[:, 2 * gap :]], dim=2)


class StudentNetwork(pl.LightningModule):
    """A token's row is its fixed features through one projection for all, plus a part of its own.

    So a token that the pool lacks still gets a useful row. Only the tokens that are `shared` have a part of their own,
    and only they teach the projection.
    """

    features: Tensor
    shared: Tensor
    own: Tensor
    squares: Tensor

    def __init__(self, features: Matrix, shared: NDArray[np.bool_], classes: int, multilabel: bool) -> None:
        super().__init__()
        self.multilabel = multilabel
        self.register_buffer("features", torch.from_numpy(features), persistent=False)
        self.register_buffer("shared", torch.from_numpy(shared), persistent=False)
        self.register_buffer("own", torch.zeros(len(features), WIDTH))
        self.register_buffer("squares", torch.zeros(len(features), WIDTH))  # Adagrad's sums, for `own`
        self.projection = nn.Parameter(torch.eye(features.shape[1], WIDTH))
        self.gate = nn.Linear(3 * WIDTH, 2 * WIDTH)
        self.convolution = nn.Linear(3 * WIDTH, FILTERS)
        self.head = nn.Linear(2 * FILTERS + WIDTH, classes)
        groups = [[*self.gate.parameters(), *self.convolution.parameters(), *self.head.parameters()], [self.projection]]
        self.optimiser = torch.optim.Adam([{"params": group} for group in groups], fused=True)
        self.automatic_optimization = False

    def forward(self, rows: Tensor, batch: Batch) -> Tensor:
        """The ids of `batch` are positions in `rows`, and the position after the last stands for zeros."""
        inside = np.arange(max(batch.lengths.max(), 1)) < batch.lengths[:, None]
        ids = np.full(inside.shape, len(rows))
        ids[inside] = batch.ids
        tokens = functional.embedding(torch.from_numpy(ids).to(self.device), functional.pad(rows, (0, 0, 0, 1)))
        mask = torch.from_numpy(inside).to(self.device)[..., None]
        lengths = mask.sum(dim=1).clamp(min=1)
        states = tokens + functional.glu(self.gate(_windows(tokens, 1))) * mask
        found = torch.relu(self.convolution(_windows(states, GAP))) * mask
        pooled = [found.max(dim=1).values, found.sum(dim=1) / lengths, states.sum(dim=1) / lengths]
        return self.head(torch.cat(pooled, dim=1))

    def _loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        if self.multilabel:
            return functional.binary_cross_entropy_with_logits(logits, targets.sigmoid()) * targets.shape[1]
        return functional.cross_entropy(logits, targets.softmax(dim=1))

    def training_step(self, step: Step, _: int) -> None:
        distinct, ids = np.unique(step.batch.ids, return_inverse=True)
        ids[(torch.rand(len(ids)) < TOKEN_DROPOUT).numpy()] = len(distinct)
        used = torch.from_numpy(distinct).to(self.device)
        shared = self.shared[used, None]
        projected = self.features[used] @ self.projection
        own = self.own[used].requires_grad_()
        has_own = shared & (torch.rand(len(used), 1) >= ROW_DROPOUT).to(self.device)
        rows = torch.where(shared, projected, projected.detach()) + own * has_own

        self.optimiser.zero_grad()
        logits = self(rows, Batch(ids, step.batch.lengths))
        self._loss(logits, torch.from_numpy(step.targets).to(self.device)).backward()
        for group, rate in zip(self.optimiser.param_groups, (RATE, PROJECTION_RATE), strict=True):
            group["lr"] = rate * step.rate
        self.optimiser.step()
        assert own.grad is not None
        self.squares[used] += own.grad**2
        self.own[used] -= ROW_RATE * step.rate * own.grad / (self.squares[used].sqrt() + 1e-5)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch

    def configure_optimizers(self) -> None:
        return None

    def table(self) -> Matrix:
        return (self.features @ self.projection + self.own).detach().cpu().numpy()

    def weights(self) -> StudentWeights:
        layers = self.gate, self.convolution, self.head
        heads = (Head(layer.weight.numpy(force=True).T, layer.bias.numpy(force=True)) for layer in layers)
        return StudentWeights(self.table(), *heads)
