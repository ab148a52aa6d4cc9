"""The jobs of benchmarks/Snakefile: python -m benchmarks JOB ARGUMENT ...

The variable DATA names the folder of the archives, so that no recorded command holds a path.
"""

import importlib
import logging
import os
import pickle
import resource
import sys
from pathlib import Path

import pandas as pd

from benchmarks import plan, readers
from benchmarks.case import Case
from domainvec.errors import plain_errors
from domainvec.read.files.download import download
from domainvec.saving import staging
from domainvec.study import trace

DATA = os.environ.get("DATA", "data")


def fetch(url: str, path: str) -> None:
    download(url, None, Path(path), path)


def read(dataset: str, output: str) -> None:
    with staging(Path(output)) as new:
        new.write_bytes(pickle.dumps(readers.read(DATA, **plan.reading(dataset))))
        new.replace(output)


def vectors(texts: str, teacher: str, output: str) -> None:
    from benchmarks.vectors import fit

    fit(pickle.loads(Path(texts).read_bytes()), teacher, Path(output))


def measure(name: str) -> None:
    """Write a line for each model that the row's method gives. Its `seconds` are CPU time."""
    row = plan.ROWS[name]
    origin = {"code": row.code, "commit": trace.commit(), "cpu": trace.cpu()}
    method = plan.METHODS[row.method]
    module, function = method["call"].split(".")
    call = getattr(importlib.import_module(f"benchmarks.{module}"), function)
    if row.is_study:
        lines = call(row.dataset, DATA, int(os.environ.get("CORES", "1")))
    else:
        texts = pickle.loads(plan.texts_file(row.dataset).read_bytes())
        lines = call(Case(texts, row.labels, row.draw, row.teacher, row.vectors), **method.get("settings", {}))
    key = {"dataset": row.dataset, "method": row.method, "labels": row.labels, "draw": row.draw}
    table = pd.DataFrame([key | line for line in lines]).round(4)
    peak_mb = round(
        resource.getrusage(resource.RUSAGE_CHILDREN if row.is_study else resource.RUSAGE_SELF).ru_maxrss / 1e3
    )
    table = table.assign(peak_mb=peak_mb, **origin, command=f"python -m benchmarks measure {name}")
    with staging(row.file) as new:
        table.to_csv(new, index=False)
        new.replace(row.file)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("domainvec").setLevel(logging.INFO)
    job, *arguments = sys.argv[1:]
    with plain_errors():
        {"download": fetch, "read": read, "vectors": vectors, "measure": measure}[job](*arguments)
