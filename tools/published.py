"""A study under results/reference/."""

from pathlib import Path

from domainvec.paper.claims import claims
from domainvec.paper.intervals import over_runs
from domainvec.paper.neighbors import SURVEY
from domainvec.paper.scores import Scores
from domainvec.study import rivals  # noqa: F401 (the scores have their cells)
from domainvec.study.provenance import PROVENANCE


class Published:
    """A study with several runs, from its scores.csv, neighbors.json and provenance.json."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.scores = folder, Scores.read(folder / "scores.csv")
        self.survey, self.facts = SURVEY.read(folder / "neighbors.json"), PROVENANCE.read(folder / "provenance.json")
        self.words = {role: card["kept"]["words"] for role, card in self.facts["corpora"].items()}
        self.folds = self.facts["task"]["classes"], self.facts["task"]["split"], self.facts["config"]["seed"]
        self.claims = claims(self.scores, over_runs(self.scores), self.facts["config"]["compare_with_paper"])

    def has_beside(self, name: str) -> bool:
        return self.folder.with_name(name).is_dir()

    def beside(self, name: str) -> "Published":
        return Published(self.folder.with_name(name))

    def paired(self, name: str) -> "Published":
        """Another study, whose runs have the same folds as these."""
        other = self.beside(name)
        if self.folds != other.folds:
            raise ValueError(f"{self.folder.name} and {name} have other folds. Measure both again.")
        return other
