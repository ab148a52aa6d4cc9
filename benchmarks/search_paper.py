"""The paper's methods as searchers, judged by a study's own rule: python -m benchmarks.search_paper --help"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.domains.studies import PAPER, shipped
from benchmarks.judged import COLLECTIONS, Collection
from benchmarks.pieces import write_piece
from benchmarks.studies import run


def settings(data_dir: str) -> dict[str, Any]:
    """The general text, the dim and the word2vec of the six domains."""
    study = shipped("security", str(Path(data_dir).absolute()))
    kept = {key: study[key] for key in ("data_dir", "general", "dims", "repeats", "word2vec", "deterministic")}
    return kept | {"corpus": {"general_words": study["corpus"]["general_words"]}}


def scores(name: str, collection: Collection, study: dict[str, Any], folder: Path) -> Iterator[dict[str, Any]]:
    """The collections take turns in one folder, so that the general text is read and trained on once."""
    folder.mkdir(parents=True, exist_ok=True)
    grades = [(query, *judged) for query, own in collection.grades.items() for judged in own.items()]
    tables = {
        "domain": pd.DataFrame(collection.documents.items(), columns=["id", "text"]),
        "queries": pd.DataFrame(collection.queries.items(), columns=["id", "text"]),
        "judgements": pd.DataFrame(grades, columns=["query", "document", "grade"]),
    }
    files = {key: str((folder / f"{name}-{key}.csv").absolute()) for key in tables}
    for key, table in tables.items():
        table.to_csv(files[key], index=False)
    (folder / "study.yaml").write_text(yaml.safe_dump({**study, "name": "search", **files}))
    run(folder, "study.yaml", found := "results/search/search.csv")
    for row in pd.read_csv(folder / found).itertuples():
        if row.method in PAPER:
            yield {"dataset": name, "method": row.method, "score": row.ndcg10, "recall100": row.recall100}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data_dir")
    parser.add_argument("folder", type=Path, help="where the study runs")
    parser.add_argument("output", type=Path)
    given = parser.parse_args()
    study = settings(given.data_dir)
    each = (scores(name, read(given.data_dir), study, given.folder) for name, read in COLLECTIONS.items())
    write_piece([row for rows in each for row in rows], given.output)
