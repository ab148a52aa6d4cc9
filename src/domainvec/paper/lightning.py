"""Lightning's loop, as every network here is trained: quietly, on one device, and never set up by Slurm's variables."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from domainvec import process
from domainvec.core.checkpoint import Checkpoint
from domainvec.progress import Progress, shown

log = logging.getLogger(__name__)

WORKSPACE = "CUBLAS_WORKSPACE_CONFIG"


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Import Lightning and silence its advice, which is not for our users. A caller's own settings come back."""
    with warnings.catch_warnings():
        process.import_lightning()
        levels = {name: logging.getLogger(name).level for name in ("pytorch_lightning", "lightning_fabric")}
        for name in levels:
            logging.getLogger(name).setLevel(logging.ERROR)
            warnings.filterwarnings("ignore", module=name)
        try:
            yield
        finally:
            for name, level in levels.items():
                logging.getLogger(name).setLevel(level)


@contextmanager
def _keeping_settings(device: str) -> Iterator[None]:
    """Lightning chooses a GPU, and makes it repeatable, by settings of the whole process. The caller's come back."""
    import torch

    is_deterministic = torch.are_deterministic_algorithms_enabled()
    only_warns = torch.is_deterministic_algorithms_warn_only_enabled()
    benchmark = torch.backends.cudnn.benchmark
    workspace = os.environ.get(WORKSPACE)
    try:
        with torch.cuda.device(device):
            yield
    finally:
        torch.use_deterministic_algorithms(is_deterministic, warn_only=only_warns)
        torch.backends.cudnn.benchmark = benchmark
        os.environ.pop(WORKSPACE, None)
        if workspace is not None:
            os.environ[WORKSPACE] = workspace


def train(model: Any, batches: Any, epochs: int, device: str, **callbacks: Any) -> None:
    """Run Lightning's loop. `callbacks` are functions under the names of Lightning's hooks."""
    kind, _, number = device.partition(":")
    with quiet_lightning(), _keeping_settings(device) if kind == "cuda" else nullcontext():
        import pytorch_lightning as pl
        from pytorch_lightning.plugins.environments import LightningEnvironment

        trainer = pl.Trainer(
            max_epochs=epochs,
            accelerator=kind,
            devices=[int(number)] if number else 1,
            plugins=[LightningEnvironment()],
            callbacks=[pl.callbacks.LambdaCallback(**callbacks)],
            deterministic="warn" if kind == "cuda" else None,
            barebones=True,
        )
        try:
            trainer.fit(model, batches)
        except SystemExit as error:
            if isinstance(error.__context__, KeyboardInterrupt):  # Lightning would end the caller's program
                raise KeyboardInterrupt from None
            raise


def take_steps(
    network: Any, step_of: Callable[[int], Any], count: int, seed: int, device: str, name: str, checkpoints: Path | None
) -> None:
    """Train a network that has an `optimiser`. From a checkpoint, it reaches the weights that it would have reached."""
    import torch

    done = 0
    checkpoint = Checkpoint(checkpoints, f"{name}.pt")
    network.to(device).train()
    if file := checkpoint.found():
        done, weights, moments = torch.load(file, weights_only=True)
        network.load_state_dict(weights)
        network.optimiser.load_state_dict(moments)
        log.info(f"Resuming after step {done:,}")
    progress = Progress(f"steps of {name}", count - done)

    def steps() -> Iterator[Any]:
        yield from map(step_of, range(done, count))

    def before(trainer: Any, *_: Any) -> None:
        # This seed is for dropout. torch.manual_seed reaches every GPU, which a training on the CPU must leave alone.
        reseed = torch.default_generator.manual_seed if device == "cpu" else torch.manual_seed
        reseed(seed + done + progress.done)

    def write(path: Path) -> None:
        torch.save((done + progress.done, network.state_dict(), network.optimiser.state_dict()), path)

    def after(*_: Any) -> None:
        progress.add()
        checkpoint.save_if_due(write, is_last=progress.done == progress.total)

    if done < count:
        with torch.random.fork_rng(None if device.startswith("cuda") else []), shown(progress):
            train(network, steps(), 1, device, on_train_batch_start=before, on_train_batch_end=after)
