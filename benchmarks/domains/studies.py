"""The benchmark's studies, and the twin of each on its task's official split."""

from pathlib import Path
from typing import Any, NamedTuple

from domainvec.read.labels.task import Task
from domainvec.settings.study_file import read_study_file

STUDIES = Path(__file__).parents[2] / "workflow/studies"
DOMAINS = ("security", "biomed", "finance", "tweets", "films", "software")
PAPER = ("fusion", "concat", "interpol", "domain", "general")
OUTSIDE = {"fasttext": "fastText", "wordllama": "WordLlama"}
# The other test folders of MalwareTextDB belong to other subtasks of SemEval-2018 Task 8.
SEMEVAL = [f"*/MalwareTextDB-2.0/data/{part}/tokenized/*.tokens" for part in ("train", "dev", "test_1")]


class Published(NamedTuple):
    """What others report on a task."""

    task: str
    measure: str
    scores: str
    source: str


PUBLISHED = {
    "security": Published("MalwareTextDB", "F1", "0.57, no transformer", "Sikdar et al., second at SemEval-2018"),
    "biomed": Published("ChemProt", "micro F1", "RoBERTa 0.819", "Gururangan et al. 2020, Table 5"),
    "finance": Published(
        "FOMC", "weighted F1", "BERT 0.619, RoBERTa 0.689", "Shah et al.'s grid search, on our split of their three"
    ),
    "tweets": Published(
        "TweetEval emotion", "macro F1", "RoBERTa 0.761, or 0.785 after domain text", "TweetEval's README"
    ),
    "films": Published("SST-2", "accuracy", "BERT 0.935", "its model card; GLUE adds labelled phrases to train on"),
    "software": Published(
        "Senti4SD", "macro F1", "BERT 0.880", "the ten-fold predictions in disa-lab/DeepSentimentSECrossPlatform"
    ),
}

Config = dict[str, Any]


def finished(folder: Path) -> list[str]:
    return [domain for domain in DOMAINS if (folder / domain / "provenance.json").is_file()]


def task_of(results: Path) -> Task:
    return Task.load(results / "task.csv", results / "work/task.json")


def shipped(name: str, data_dir: str) -> Config:
    return read_study_file(str(STUDIES / f"{name}.yaml")) | {"data_dir": data_dir}


def official(study: Config) -> Config:
    """With no general text, the default dim, and the rivals that cost little."""
    unset = ("general", "dims", "lambdas", "repeats")
    kept = {key: value for key, value in study.items() if key not in unset}
    task = study["task"] | ({"members": SEMEVAL} if study["name"] == "security" else {})
    rivals = ["tfidf", "base", "adapted", "distilled"]
    return kept | {"name": f"{study['name']}-official", "task": task, "rivals": rivals, "split": "given", "runs": 1}
