"""Join the published rows into one table: python -m tools.join OUTPUT"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks import plan

FIRST = ["dataset", "method", "labels", "draw", "model", "score", "seconds"]
LAST = ["code", "commit", "cpu", "command"]


def join(output: Path) -> None:
    """The file of a row that the benchmark no longer has is removed."""
    planned = [row.file for row in plan.ROWS.values()]
    for retired in set(plan.ROW_FILES.glob("*.csv")) - set(planned):
        retired.unlink()
    rows = [pd.read_csv(file, dtype=str) for file in sorted(planned) if file.is_file()]
    table = pd.concat([pd.DataFrame(columns=FIRST + LAST), *rows])
    table[FIRST + sorted(set(table) - {*FIRST, *LAST}) + LAST].to_csv(output, index=False)


if __name__ == "__main__":
    join(Path(sys.argv[1]))
