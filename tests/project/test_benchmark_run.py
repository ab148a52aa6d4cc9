"""`make benchmark` from end to end on toy data, and one real cell of the replication."""

import json
import re

import numpy as np
import onnx
import pandas as pd
import pytest
import yaml

from benchmarks import plan
from domainvec.paper.cell import Cell
from domainvec.paper.scores import Scores
from support import models, published, world
from support.files import write
from support.project import ROOT, TINY, Project
from support.repository import commit_all, git

pytestmark = pytest.mark.long

TOPICS = ["zoo", "net"]
DATASETS = {
    "films": {
        "group": "sentences",
        "labels": {"few": 4, "more": 20},
        "read": {
            "reader": "official",
            "task": {"path": "films"},
            "domain": {"path": "domain.txt"},
            "measure": "macro F1",
            "names": dict(enumerate(TOPICS)),
        },
    },
    "hwu64": {
        "group": "intents",
        "labels": {"few": 2, "more": 10},
        "read": {"reader": "intents", "task": {"path": "intents"}, "folder": "*", "strange": "oos"},
    },
    "med": {"group": "search", "read": {"reader": "smart", "task": {"path": "smart"}, "files": ["all", "qry", "rel"]}},
    "wikipedia": {"group": "text", "read": {"reader": "passages", "general": {"path": "pages.txt"}, "count": 300}},
    "toy": {"group": "vectors", "study": {"runs": 2}, "lambda_one": True},
}
# Every method runs once. Those that are not named here keep the data sets that they have.
RUNS = {
    **{name: {"films": ["more"]} for name in ("student", "tfidf", "wordllama", "frozen", "setfit", "student_minilm")},
    "blend": {"hwu64": ["more"]},
}
SETTINGS = {"setfit": {"steps": 3}, "suggested": {"rounds": 1}}


def write_data(folder):
    def records(texts):
        return "".join(f".I {at}\n.W\n{text}\n" for at, text in enumerate(texts, 1))

    abstracts = world.documents(4, list(world.TOPICS), 60)
    files = {"smart/med/all": records(abstracts), "smart/med/qry": records(abstracts[:5])}
    files["smart/med/rel"] = "".join(f"{at} {at} 1\n" for at in range(1, 6))
    judged = "tiger cat book paper old new smart intelligent hard difficult"  # WordSim and SimLex have pairs of these
    files["pages.txt"] = "\n".join(f"{text} {judged}" for text in world.documents(5, TOPICS, 300, words=40))
    for seed, (part, size) in enumerate({"train": 80, "valid": 10, "test": 40, "train_5": 10, "oos": 10}.items()):
        texts = world.documents(seed, ["law"] if part == "oos" else TOPICS, size, words=8)
        files[f"intents/home/{part}/seq.in"] = "\n".join(texts)
        files[f"intents/home/{part}/label"] = "\n".join(np.resize(TOPICS, size))
        if part in ("train", "test"):
            files[f"films/{part}.csv"] = "text,label\n" + "".join(f"{text},{at % 2}\n" for at, text in enumerate(texts))
    write(folder, files)
    world.write_inputs(folder)


def write_graph(file):
    """It has the inputs and the output of a published BERT."""
    inputs = ", ".join(f"int64[n, m] {name}" for name in ("input_ids", "attention_mask", "token_type_ids"))
    graph = f"toy ({inputs}) => (float[n, m] out) {{ out = Cast<to = 1>(input_ids) }}"
    file.parent.mkdir(parents=True)
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {graph}'), file)


def toy_clone(root):
    """A folder with a model's name wins over the hub."""
    published.copy(root)
    write_data(root / "data")
    for teacher in {method["teacher"] for method in plan.METHODS.values() if "teacher" in method}:
        models.write_sentence_encoder(root / teacher)
    write_graph(root / plan.METHODS["speeds"]["settings"]["minilm_8_bits"] / "onnx/model_quantized.onnx")
    methods = {name: method | {"draws": 1} for name, method in plan.METHODS.items()}
    for key, changes in (("runs", RUNS), ("settings", SETTINGS)):
        for name, value in changes.items():
            methods[name][key] = value
    tables = {"benchmarks/datasets.yaml": DATASETS, "benchmarks/methods.yaml": methods}
    tables["workflow/studies/toy.yaml"] = TINY | {"name": "toy", "lambdas": [0.5], "repeats": [], "runs": 10}
    write(root, {file: yaml.safe_dump(table, sort_keys=False) for file, table in tables.items()})
    for row in root.glob(f"{plan.ROW_FILES}/*"):
        row.unlink()
    return commit_all(root)


def test_the_whole_benchmark_publishes_traced_rows_and_a_new_clone_has_nothing_to_do(tmp_path):
    for rival in ("fasttext", "setfit", "wordllama"):
        pytest.importorskip(rival, reason="needs the extra benchmark: make rivals")
    root = tmp_path / "first"
    head = toy_clone(root)
    published.make(root, "benchmark", f"DATA={root}/data")

    rows = pd.read_csv(root / plan.REFERENCE / "benchmark/rows.csv", dtype={"commit": str})
    assert set(rows["method"]) == set(plan.METHODS)
    assert set(rows["commit"]) == {head} and rows[["seconds", "cpu", "command"]].notna().all(axis=None)
    scores = rows.set_index(["method", "model"])["score"]
    assert min(scores["student", "student"], scores["tfidf", "tfidf"], scores["index_alone", "bm25"]) > 0.9
    study = root / plan.REFERENCE / "toy"
    facts = json.loads((study / "provenance.json").read_bytes())
    assert (facts["commit"], facts["config"]["runs"]) == (head, 2) and (study / "lambda_one.json").is_file()
    texts = [file.read_text() for file in root.glob(f"{plan.REFERENCE}/**/*") if file.suffix in (".csv", ".json")]
    assert not any(str(tmp_path) in text for text in texts)
    assert f"macro F1 of {scores['student', 'student']:.3f}" in (root / "README.md").read_text()
    assert "no published" not in (root / "docs/performance.md").read_text()
    assert re.search(r"\| INTERPOL +\| \**0\.\d+ ±", (root / "docs/benchmark.md").read_text())

    commit_all(root)
    git(tmp_path, "clone", "--quiet", root, "second")
    assert "Nothing to be done" in published.make(tmp_path / "second", "benchmark")


def test_a_real_cell_of_the_replication_scores_as_published(shared_data, tmp_path):
    """The mean may move by twice its standard error, since another processor trains other vectors."""
    study = ROOT / "workflow/studies/replication.yaml"
    if not all((shared_data / source["path"]).is_file() for source in yaml.safe_load(study.read_text())["domain"]):
        pytest.skip("the replication's domain text is not downloaded")
    cell = "results/replication/cells/domain-d100.json"
    Project(tmp_path).command("run", study, cell, "--config", f"data_dir={shared_data.resolve()}")
    now = np.array([run["test_f1"] for run in json.loads((tmp_path / cell).read_bytes())["runs"]])
    then = Scores.read(ROOT / plan.REFERENCE / "replication/scores.csv").values[Cell.parse("domain-d100")]["test_f1"]
    assert now.mean() == pytest.approx(then.mean(), abs=2 * then.std(ddof=1) / len(then) ** 0.5)
