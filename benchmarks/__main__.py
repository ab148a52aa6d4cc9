"""Print a table of ratios: python -m benchmarks DATA_DIR [cnn] [skipgram] [quality] [scaling]"""

import logging
import sys
import tempfile
from pathlib import Path

from benchmarks.data import Data
from benchmarks.quality import quality
from benchmarks.scaling import scaling
from benchmarks.speed import cnn, skipgram

SECTIONS = {section.__name__: section for section in (cnn, skipgram, quality, scaling)}

if __name__ == "__main__":
    data_dir, *chosen = sys.argv[1:]
    if set(chosen) - set(SECTIONS):
        sys.exit(f"The benchmarks are: {', '.join(SECTIONS)}.")
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        data = Data(data_dir, Path(scratch))
        print(f"Data: {data.name}\n\n| measure | baseline | ours | ratio or gap |\n|---|---|---|---|", flush=True)
        for name in chosen or SECTIONS:
            for row in SECTIONS[name](data):
                print(f"| {' | '.join(row)} |", flush=True)
