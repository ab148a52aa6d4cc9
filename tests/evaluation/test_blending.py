"""The blend that is scored, and the one that is exported."""

from dataclasses import replace

import numpy as np
import pytest

from domainvec.data.labels.prepare import task_from_lists
from domainvec.evaluation.material import Material
from domainvec.evaluation.measures import f1
from domainvec.evaluation.scores import Scores
from domainvec.methods.cell import Cell
from support import world
from support.scores import planted

pytestmark = pytest.mark.slow
CELL, RUNS = "domain-d8", 4


@pytest.fixture(scope="module")
def scored():
    task = task_from_lists(*zip(*world.labelled(400), strict=True))
    material = Material(task, {None: world.recipe(CELL, {"domain": world.space(1)})}, {})
    blend = material.blend(RUNS, epochs=3)
    card = blend.score([CELL] * RUNS, {"cell": CELL}).card
    return blend, card, material.export(material.blend(0, epochs=3), CELL, card["export"])


def test_every_run_scores_nearly_the_shares_that_are_exported(scored):
    _, card, export = scored
    assert all(run["tuned_f1"]["shares"] == pytest.approx(export.card["shares"], abs=0.15) for run in card["runs"])


def test_the_export_gets_the_promised_score_on_new_text(scored):
    _, card, export = scored
    texts, labels = zip(*world.labelled(2000, seed=9), strict=True)
    got = f1((np.array(labels) == "yes") * 1, (export.model().predict(texts) == "yes") * 1, 2, 1)
    assert got == pytest.approx(np.mean([run["test_tuned_f1"] for run in card["runs"]]), abs=0.06)


def test_a_runs_mix_is_not_fitted_to_its_test_labels(scored, monkeypatch):
    blend, task = scored[0], scored[0].task
    before = blend.mix(0), blend.mix(1)
    monkeypatch.setattr(blend, "task", replace(task, labels=np.where(task.folds == 1, 1 - task.labels, task.labels)))
    assert blend.mix(1) == before[1] and blend.mix(0) != before[0]


def test_the_export_has_learned_from_every_label(scored):
    blend, _, export = scored
    assert export.model().has_learned([*blend.task.texts, "a new text"]).tolist() == [True] * 400 + [False]


def test_a_runs_vectors_are_not_chosen_on_its_test_fold():
    """Run 3 tunes on the fold that run 4 tests on."""
    other, values = Cell.parse("general-d8"), planted({CELL: 0.6, "general-d8": 0.59}, noise=0).values
    values[other]["dev_tuned_f1"] = values[other]["dev_tuned_f1"] + 0.3 * (np.arange(10) == 3)
    assert [pick != other for pick in Scores(values).recommended_for_runs(10)] == [run == 4 for run in range(10)]
