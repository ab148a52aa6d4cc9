"""The teacher's transformer with a head, as a Lightning module."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from domainvec.core.arrays import Batch, Matrix, Numbers, like_lengths
from domainvec.core.decision import Labels
from domainvec.encode.quantising import Pooled

TOKENS_AT_ONCE = {"cpu": 512, "cuda": 16_384}


class Step(NamedTuple):
    windows: list[list[Numbers]]  # a list for each text
    labels: Labels
    weights: Matrix
    rate: float


def padded(rows: Sequence[Numbers], device: torch.device) -> tuple[Tensor, Tensor]:
    """The ids, and the mask that is 1 for each."""
    lengths = np.array([*map(len, rows)])
    mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(rows)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask.astype(np.int64)).to(device)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16. Where it is emulated, it is slower than single precision."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu" and hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return False


def vectors_of(body: Pooled, rows: Sequence[Numbers]) -> Tensor:
    """A vector of length 1 for each row of ids. It is worked out in bfloat16 where the device has that."""
    device = next(body.parameters()).device
    groups = [*like_lengths(np.array([*map(len, rows)]), TOKENS_AT_ONCE.get(device.type, 512))]
    # Under cuDNN's attention tunings diverge, and the other fused kernels add up their gradients in no fixed order.
    with sdpa_kernel(SDPBackend.MATH), torch.autocast(device.type, torch.bfloat16, has_bfloat16(device)):
        found = [body(*padded([rows[at] for at in group], device)) for group in groups]
    return functional.normalize(torch.cat(found).float())[np.concatenate(groups).argsort()]


def read(body: Pooled, batch: Batch) -> Matrix:
    with torch.no_grad():
        return vectors_of(body.eval(), batch.rows()).cpu().numpy()


class TuningNetwork(pl.LightningModule):
    """A class's logit is the cosine of its vector with the text's, less the labelled texts' mean."""

    centre: Tensor
    priors: Tensor

    def __init__(self, body: Pooled, centre: Matrix, classes: Matrix, priors: Matrix, scale: float) -> None:
        """`priors` are added to the logits in training only, so that the head takes all classes to be of one size."""
        super().__init__()
        self.body = body
        self.register_buffer("centre", torch.tensor(centre))
        self.register_buffer("priors", torch.tensor(priors))
        self.classes = nn.Parameter(torch.tensor(classes))
        self.scale = scale
        for layer in body.modules():
            if isinstance(layer, nn.Embedding):
                layer.requires_grad_(False)
        self.learned = {name: weights for name, weights in self.named_parameters() if weights.requires_grad}
        self.optimiser = torch.optim.AdamW(self.learned.values(), fused=True)

    def training_step(self, step: Step, _: int) -> Tensor:
        self.optimiser.param_groups[0]["lr"] = step.rate
        self.body.eval()  # dropout would take a quarter of the time, and in so short a training it gained nothing
        vectors = vectors_of(self.body, [window for own in step.windows for window in own])
        means = torch.stack([own.mean(dim=0) for own in vectors.split([*map(len, step.windows)])])
        cosines = functional.normalize(means - self.centre) @ functional.normalize(self.classes).T
        logits = self.scale * cosines + self.priors
        labels, weights = (torch.from_numpy(array).to(self.device) for array in (step.labels, step.weights))
        if labels.ndim == 2:
            losses = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="none").sum(dim=1)
        else:
            losses = functional.cross_entropy(logits, labels, reduction="none")
        return (losses * weights).mean()

    def on_before_optimizer_step(self, _: Any) -> None:
        nn.utils.clip_grad_norm_(self.learned.values(), 1)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.optimiser
