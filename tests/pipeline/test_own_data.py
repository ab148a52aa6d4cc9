"""Studies with pretrained vectors, a spreadsheet, rivals, or no labels."""

import json

import pandas as pd
from gensim.models import KeyedVectors

from domainvec.vectors.export import write_word2vec
from support import world
from support.project import Project, planned


def test_pretrained_vectors_of_another_width_and_a_spreadsheet_reach_table_1(tmp_path):
    write_word2vec(world.space(0, dim=12), tmp_path / "général vectors.txt")
    pd.DataFrame(world.labelled(), columns=["Sentence", "Label"]).to_excel(tmp_path / "labels.xlsx")
    project = Project(
        tmp_path,
        general=None,
        general_vectors="général vectors.txt",
        task={"path": "labels.xlsx", "text": "sentence"},
        rivals=["svd"],
        runs=1,
        word2vec={"engine": "numba"},
    )
    output = project.run()
    assert planned(output)["pretrained"] == planned(output)["train"] == 1
    assert "GENERAL (12 dims)" in output and "Rival: SVD" in output
    assert "FUSION is left out" in output and "FUSION is left out" in project.read("tables/table2.md")
    cells = {path.stem: json.loads(path.read_text()) for path in project.results.glob("cells/*")}
    widths = {"domain-d8": 8, "general-d12": 12, "concat-d8": 20, "interpol-d8-l0.5": 8, "svd-d8": 8}
    assert {name: cell["width"] for name, cell in cells.items()} == widths
    assert cells["general-d12"]["coverage"]["tokens"] < cells["domain-d8"]["coverage"]["tokens"] == 1
    assert "interpol>general" in project.read("tables/claims.csv")


def test_a_study_without_labels_gives_vectors_and_table_3(tmp_path):
    write_word2vec(world.space(0, dim=12), tmp_path / "mine.bin")
    project = Project(tmp_path, task=None, domain=None, domain_vectors="mine.bin", export_general_words=2)
    output = project.run("all", "results/tiny/vectors/interpol-d12-l0.4.bin")
    assert "nothing was evaluated" in output
    best = project.results / "best/vectors.bin"
    assert best.read_bytes() == (project.results / "vectors/interpol-d12-l0.4.bin").read_bytes()
    assert KeyedVectors.load_word2vec_format(best, binary=True).vectors.shape == (100 + 2, 12)
    assert {path.stem for path in project.results.glob("tables/*")} == {"table3"}
