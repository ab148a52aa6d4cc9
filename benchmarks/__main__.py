"""Print a table of ratios: python -m benchmarks DATA_DIR [SECTION ...]"""

import importlib
import logging
import platform
import sys
import tempfile
import time
from pathlib import Path

import torch

from benchmarks.data import Data

# Each is a function of that name in this module. It is imported when it runs, so that a short one starts quickly.
SECTIONS = {
    "cnn": "cnn",
    "skipgram": "skipgram",
    "job": "studies",
    "predict": "serving",
    "transform": "serving",
    "teacher": "serving",
    "fit": "serving",
    "demo": "studies",
    "study": "studies",
    "grid": "grid",
    "quality": "quality",
    "scaling": "scaling",
    "search": "search",
    "search_speed": "search_speed",
    "search_changes": "search_speed",
}


def _processor() -> str:
    """With the instructions that decide how fast a transformer runs."""
    facts = torch.cpu.get_capabilities()
    found = [name for name in ("avx2", "avx512_vnni", "avx512_bf16", "amx_int8") if facts.get(name)]
    return ", ".join([facts.get("cpu_name") or platform.machine(), *found])


if __name__ == "__main__":
    data_dir, *chosen = sys.argv[1:]
    if set(chosen) - set(SECTIONS):
        sys.exit(f"The benchmarks are: {', '.join(SECTIONS)}.")
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        data, took = Data(data_dir, Path(scratch)), []
        print(f"Data: {data.name}\nProcessor: {_processor()}\n")
        print("| measure | baseline | ours | ratio or gap |\n|---|---|---|---|", flush=True)
        for name in chosen or SECTIONS:
            start = time.monotonic()
            for row in getattr(importlib.import_module(f"benchmarks.{SECTIONS[name]}"), name)(data):
                print(f"| {' | '.join(row)} |", flush=True)
            took.append(f"{name} {time.monotonic() - start:.0f} s")
        print(f"\nThe sections took: {', '.join(took)}.")
