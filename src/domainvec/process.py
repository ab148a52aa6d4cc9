"""What a job may do to its process, and a library may not do to its caller's: take a GPU, and start and end quickly."""

import atexit
import gc
import importlib
import logging
import sys
from dataclasses import dataclass
from typing import Any

log = logging.getLogger(__name__)


@dataclass
class _Role:
    is_job: bool = False
    wants_gpu: bool = False


_role = _Role()


def asks_for_gpu(resources: Any) -> bool:
    """Tell whether a job's resources hold a GPU, in any of the three ways that Snakemake's Slurm plugin has."""
    name, *rest = str(resources.get("gres") or "").split(":")  # such as gpu, gpu:2 or gpu:a100:1
    has_gres = name == "gpu" and rest[-1:] != ["0"]
    return has_gres or bool(resources.get("gpu") or resources.get("gpu_model"))


def become_job(wants_gpu: bool) -> None:
    _role.is_job = True
    _role.wants_gpu = wants_gpu
    atexit.register(gc.freeze)  # or Python would search every object for garbage as it ends


def device() -> str:
    """Choose the CPU, unless this process is a job that asks for a GPU."""
    if not _role.wants_gpu:
        return "cpu"
    import torch

    if not torch.cuda.is_available():
        log.warning("This job asks for a GPU, but PyTorch finds no CUDA GPU. It runs on the CPU.")
        _role.wants_gpu = False
    return "cuda" if _role.wants_gpu else "cpu"


def import_lightning() -> None:
    if _role.is_job and "pytorch_lightning" not in sys.modules:
        gc.disable()  # what imports make lives to the end, so the collector would search it in vain
        importlib.import_module("pytorch_lightning")
        gc.freeze()
        gc.enable()
    importlib.import_module("pytorch_lightning")
