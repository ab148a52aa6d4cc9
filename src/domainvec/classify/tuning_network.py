"""The teacher's transformer in torch: its fixed lower layers, its upper ones, and a head to tune them with."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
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
TUNED_LAYERS = 6  # the upper ones


class Step(NamedTuple):
    windows: list[Numbers]  # one of each text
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


@contextmanager
def _arithmetic(device: torch.device) -> Iterator[None]:
    """Work in bfloat16 where the device has that."""
    # Under cuDNN's attention tunings diverge, and the other fused kernels add up their gradients in no fixed order.
    with sdpa_kernel(SDPBackend.MATH), torch.autocast(device.type, torch.bfloat16, has_bfloat16(device)):
        yield


def _groups(rows: Sequence[Numbers], device: torch.device) -> list[Numbers]:
    return [*like_lengths(np.array([*map(len, rows)]), TOKENS_AT_ONCE.get(device.type, 512))]


def vectors_of(body: nn.Module, rows: Sequence[Numbers]) -> Tensor:
    """Give a vector of length 1 for each row of ids."""
    device = next(body.parameters()).device
    groups = _groups(rows, device)
    with _arithmetic(device):
        found = [body(*padded([rows[at] for at in group], device)) for group in groups]
    return functional.normalize(torch.cat(found).float())[np.concatenate(groups).argsort()]


def read(body: nn.Module, batch: Batch) -> Matrix:
    with torch.no_grad():
        return vectors_of(body.eval(), batch.rows()).cpu().numpy()


def _layers(body: Pooled) -> nn.ModuleList:
    """Find the transformer's stack of layers, which is its list of modules with the most weights."""
    lists = [module for module in body.modules() if isinstance(module, nn.ModuleList)]
    return max(lists, key=lambda own: sum(one.numel() for one in own.parameters()), default=nn.ModuleList())


class _ReachedError(Exception):
    """This ends a pass through the transformer early, and carries the output of the last layer that ran."""


class _Recalled(nn.Module):
    """This stands in for the lower layers, and gives an output that they gave before."""

    output: Any = None

    def forward(self, *_: Any, **__: Any) -> Any:
        return self.output


class LowerLayers:
    """The layers that are never tuned. They see no label, so they read a window once for every epoch and tuning."""

    def __init__(self, public: Pooled, probes: Batch) -> None:
        self.public = public.eval()
        self.count = max(len(_layers(public)) - TUNED_LAYERS, 0)
        self.states: dict[bytes, Tensor] = {}  # by a window's ids
        self.in_tuple = False
        self.recalls = self.count > 0
        if self.recalls:
            self.recalls = self._recalls_rightly(probes)

    def _recalls_rightly(self, probes: Batch) -> bool:
        """Try it, since the layers of some architectures pass on more than the tokens' states."""
        with suppress(Exception):  # each architecture fails with classes of its own
            return bool(np.abs(UpperLayers(self).read(probes) - read(self.public, probes)).max() < 1e-3)
        return False

    def read(self, windows: Iterable[Numbers]) -> None:
        """Keep the states of the windows that are new."""
        new = {window.tobytes(): window for window in windows if window.tobytes() not in self.states}
        if not (self.recalls and new):
            return

        def stop(_: nn.Module, __: Any, output: Any) -> None:
            raise _ReachedError(output)

        rows = list(new.values())
        device = next(self.public.parameters()).device
        with _layers(self.public)[self.count - 1].register_forward_hook(stop), torch.no_grad(), _arithmetic(device):
            for group in _groups(rows, device):
                try:
                    self.public(*padded([rows[at] for at in group], device))
                except _ReachedError as reached:
                    [output] = reached.args
                self.in_tuple = isinstance(output, tuple)
                for at, states in zip(group, output[0] if self.in_tuple else output, strict=True):
                    self.states[rows[at].tobytes()] = states[: len(rows[at])].to("cpu", copy=True)


class UpperLayers(nn.Module):
    """A copy of the transformer in which only the upper layers learn."""

    def __init__(self, lower: LowerLayers) -> None:
        super().__init__()
        self.lower = lower
        self.recalled = _Recalled()
        table = lower.public.model[0].auto_model.get_input_embeddings()
        fixed = {id(module): module for module in (table, *_layers(lower.public)[: lower.count])}
        self.body = copy.deepcopy(lower.public, fixed)  # the copy shares what never changes
        layers = _layers(self.body)
        self.body.requires_grad_(False)
        layers[lower.count :].requires_grad_(True)
        if lower.recalls:
            for at in range(lower.count):
                layers[at] = self.recalled

    def read(self, batch: Batch) -> Matrix:
        self.lower.read(batch.rows())
        return read(self, batch)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The lower layers must have read these windows."""
        if self.lower.recalls:
            rows = zip(ids.cpu().numpy(), mask.sum(dim=1).tolist(), strict=True)
            each = [self.lower.states[row[:length].tobytes()] for row, length in rows]
            states = nn.utils.rnn.pad_sequence(each, batch_first=True).to(ids.device)
            self.recalled.output = (states,) if self.lower.in_tuple else states
        return self.body(ids, mask)


class TuningNetwork(pl.LightningModule):
    """A class's logit is the cosine of its vector with the text's, less the labelled texts' mean."""

    centre: Tensor
    priors: Tensor

    def __init__(self, upper: UpperLayers, centre: Matrix, classes: Matrix, priors: Matrix, scale: float) -> None:
        """`priors` are added to the logits in training only, so that the head takes all classes to be of one size."""
        super().__init__()
        self.upper = upper
        self.register_buffer("centre", torch.tensor(centre))
        self.register_buffer("priors", torch.tensor(priors))
        self.classes = nn.Parameter(torch.tensor(classes))
        self.scale = scale
        self.learned = {name: weights for name, weights in self.named_parameters() if weights.requires_grad}
        self.optimiser = torch.optim.AdamW(self.learned.values(), fused=True)

    def training_step(self, step: Step, _: int) -> Tensor:
        self.optimiser.param_groups[0]["lr"] = step.rate
        self.upper.eval()  # dropout would take a quarter of the time, and in so short a training it gained nothing
        vectors = vectors_of(self.upper, step.windows)
        cosines = functional.normalize(vectors - self.centre) @ functional.normalize(self.classes).T
        logits = self.scale * cosines + self.priors
        labels, weights = (torch.from_numpy(array).to(self.device) for array in (step.labels, step.weights))
        if labels.ndim == 2:
            losses = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="none").sum(dim=1)
        else:
            losses = functional.cross_entropy(logits, labels, reduction="none")
        return (losses * weights).mean()

    def arrays(self) -> dict[str, Matrix]:
        return {name: weights.detach().cpu().numpy().copy() for name, weights in self.learned.items()}

    def move_back(self, before: dict[str, Matrix], share: float) -> None:
        """Undo a share of each weight's change."""
        for name, weights in self.learned.items():
            weights.data.lerp_(torch.from_numpy(before[name]).to(weights.device), share)

    def on_before_optimizer_step(self, _: Any) -> None:
        nn.utils.clip_grad_norm_(self.learned.values(), 1)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.optimiser
