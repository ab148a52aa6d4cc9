"""Studies with pretrained vectors, a spreadsheet, rivals, or no labels."""

import json

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from sklearn.metrics import f1_score

from domainvec.read.space import write_word2vec
from support import world
from support.project import Project, planned


@pytest.mark.long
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
    assert "FUSION is left out" in output and not list(project.results.glob("tables/table2.*"))
    cells = {path.stem: json.loads(path.read_text()) for path in project.results.glob("cells/*.json")}
    del cells["blend"]
    widths = {"domain-d8": 8, "general-d12": 12, "concat-d8": 20, "interpol-d8-l0.5": 8, "svd-d8": 8, "tfidf": None}
    assert {name: cell["width"] for name, cell in cells.items()} == widths
    assert cells["general-d12"]["coverage"]["tokens"] < cells["domain-d8"]["coverage"]["tokens"] == 1
    assert "tfidf" not in project.read("scores.csv")  # it is only the blend's member here
    assert "interpol>general" in project.read("tables/claims.csv")


@pytest.mark.long
def test_a_study_without_labels_gives_vectors_and_table_3(tmp_path):
    write_word2vec(world.space(0, dim=12), tmp_path / "mine.bin")
    project = Project(tmp_path, task=None, domain=None, domain_vectors="mine.bin", export_general_words=2)
    output = project.run("all", "results/tiny/vectors/interpol-d12-l0.4.bin")
    assert "nothing was evaluated" in output
    best = project.results / "best/vectors.bin"
    assert best.read_bytes() == (project.results / "vectors/interpol-d12-l0.4.bin").read_bytes()
    assert KeyedVectors.load_word2vec_format(best, binary=True).vectors.shape == (100 + 2, 12)
    assert {path.stem for path in project.results.glob("tables/*")} == {"table3"}
    assert "INTERPOL (dim" in project.read("report.html") and "Nearest neighbours" in project.read("report.html")


SMALL = {"lambdas": [0], "repeats": [], "classifier": {"epochs": 6}}


@pytest.mark.long
def test_a_study_of_only_domain_text_and_several_labels_to_a_sentence_reaches_predict(tmp_path):
    task = {"path": "tags.csv", "multilabel": True}
    project = Project(tmp_path, general=None, task=task, neighbors=None, runs=1, classifier={"epochs": 10})
    held = [[["zoo"], ["net"], ["sky"], ["net", "zoo"], ["net", "sky"]][n % 5] for n in range(300)]
    random = np.random.default_rng(0)
    rows = [(" ".join(world.text(random, topic, 5) for topic in topics), "|".join(topics)) for topics in held]
    world.write_csv(tmp_path / "tags.csv", rows)
    output = project.run()
    assert "FUSION and INTERPOL are left out: they need general text" in output and "CONCAT" not in output
    assert "Always giving every label scores" in output and "Precision" in project.read("report.html")
    assert pd.read_csv(project.results / "scores.csv").query("method == 'blend'")["test_tuned_f1"].mean() > 0.9
    (tmp_path / "new.txt").write_text("zooba zoobe zoobi netba netbe netbi")
    assert '"[""net"", ""zoo""]"' in project.command("predict", "results/tiny/best", "new.txt")
    assert float(project.command("evaluate", "results/tiny/best", "tags.csv").split()[2]) > 0.9


@pytest.mark.long
def test_a_study_with_a_given_split_tests_on_its_test_part_and_reaches_the_report(finished, tmp_path):
    project = finished.copy(tmp_path, task={"path": "parts.csv", "split": "part"}, runs=None, **SMALL)
    parts = ["train"] * 100 + ["dev"] * 40 + ["test"] * 60
    rows = [(*row, part) for row, part in zip(world.labelled(200), parts, strict=True)]
    world.write_csv(tmp_path / "parts.csv", rows, ("text", "label", "part"))
    project.run()
    assert "a given split" in project.read("report.html")
    [run] = json.loads(project.read("cells/tfidf.json"))["runs"]
    predicted = [["no", "yes"][int(label)] for label in run["f1"]["test_predictions"].split()]
    assert run["test_f1"] == pytest.approx(f1_score([row[1] for row in rows[140:]], predicted, pos_label="yes"))
    claims = pd.read_csv(project.results / "tables/claims.csv")
    assert (claims["low"] <= claims["difference"]).all() and (claims["difference"] <= claims["high"]).all()
