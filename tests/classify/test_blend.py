"""The blend that is scored, and the one that is exported."""

from dataclasses import replace

import numpy as np
import pytest

from domainvec.classify.blend import Blend, BlendSettings, train_blend
from domainvec.classify.scoring import score_blend
from domainvec.encode.fitted import FittedVectors
from domainvec.paper.cell import Cell
from domainvec.paper.measures import f1
from domainvec.paper.scores import Scores
from domainvec.read.labels.prepare import task_from_lists
from domainvec.study.training import best_cell
from support import world
from support.scores import planted

pytestmark = pytest.mark.slow
CELL, RUNS = "domain-d8", 4
VECTORS = FittedVectors(CELL, world.space(1), {})
TASK = task_from_lists(*zip(*world.labelled(400), strict=True))
SETTINGS = BlendSettings(runs=RUNS, epochs=3)


@pytest.fixture(scope="module")
def scored():
    card = score_blend(Blend(TASK, SETTINGS), VECTORS, lambda _: VECTORS, RUNS).card
    return card, train_blend(VECTORS, TASK, SETTINGS)


def test_every_run_scores_nearly_the_shares_that_are_exported(scored):
    card, export = scored
    assert all(run["tuned_f1"]["shares"] == pytest.approx(export.card["shares"], abs=0.15) for run in card["runs"])


def test_the_export_gets_the_promised_score_on_new_text(scored):
    card, export = scored
    texts, labels = zip(*world.labelled(2000, seed=9), strict=True)
    got = f1((np.array(labels) == "yes") * 1, (export.model().predict(texts) == "yes") * 1, 2, 1)
    assert got == pytest.approx(np.mean([run["test_tuned_f1"] for run in card["runs"]]), abs=0.06)


def test_a_runs_mix_is_not_fitted_to_its_test_labels():
    blend = Blend(TASK, replace(SETTINGS, epochs=1))
    held_out = [blend.hold_out(blend.members(VECTORS), run) for run in range(2)]
    flipped = Blend(replace(TASK, labels=np.where(TASK.folds == 1, 1 - TASK.labels, TASK.labels)), SETTINGS)

    def mixes(without):
        defaults = {"mean": 0.5, "tfidf": 0.5}
        for each in (blend, flipped):
            yield each.mix(defaults, each.held_out(defaults, held_out.__getitem__, 2, without), without)

    first, second = mixes(without=1)
    assert first == second
    first, second = mixes(without=0)
    assert first != second


@pytest.mark.parametrize("fold", [0, 1, 9])
def test_the_export_has_learned_from_the_labels_of_every_fold(fold):
    """Only this fold has the class "law"."""
    rows = [*world.labelled(60), *((text, "law") for text in world.documents(0, ["law"], 4, words=6))]
    task = world.task(rows)
    task = replace(task, folds=np.where(np.arange(64) >= 60, fold, task.folds))
    model = train_blend(VECTORS, task, BlendSettings(runs=1, epochs=2)).model()
    assert set(model.predict(world.documents(1, ["law"], 5, words=8))) == {"law"}


def test_a_runs_vectors_are_not_chosen_on_its_test_fold():
    """Run 3 tunes on the fold that run 4 tests on."""
    other, values = Cell.parse("general-d8"), planted({CELL: 0.6, "general-d8": 0.59}, noise=0).values
    values[other]["dev_tuned_f1"] = values[other]["dev_tuned_f1"] + 0.3 * (np.arange(10) == 3)
    picks = [best_cell(Scores(values), TASK, [run]) for run in range(10)]
    assert [pick != other for pick in picks] == [run == 4 for run in range(10)]
