"""The blend, and what the answer says of it."""

import re
from dataclasses import replace

import numpy as np
import pytest

from domainvec.data.labels.prepare import task_from_lists
from domainvec.evaluation.answer import answer, on_vectors
from domainvec.evaluation.blending import _mix, score_blend
from domainvec.evaluation.claims import claims
from domainvec.evaluation.final_model import train_export
from domainvec.evaluation.findings import Findings
from domainvec.evaluation.intervals import over_runs
from domainvec.evaluation.loop import score_cell
from domainvec.evaluation.scores import Scores
from domainvec.methods.plan import BLEND, TFIDF
from domainvec.report import overview
from support import world
from support.scores import planted

VECTORS = world.recipe("domain-d8", {"domain": world.space(0, noise=0.3)})


def study(task, runs=3, recipe=VECTORS, epochs=5):
    cells = {r.cell: score_cell([r], task, runs, epochs=epochs) for r in (recipe, world.recipe("tfidf"))}
    cells[BLEND] = score_blend(cells, [TFIDF], lambda _: [recipe], task, 0, epochs)
    cards = {cell: scored.card for cell, scored in cells.items()}
    return Findings(Scores.collect(cards, {}), cards, task)


def task_of(rows):
    return task_from_lists(*zip(*rows, strict=True))


def test_the_answer_names_the_export_and_its_figures_stand_in_the_table():
    found = study(task_of(world.labelled(600)))
    said, rows = answer(found), {row[0].text: row[1].text for row in overview.table(found).rows}
    assert said["headline"] == "Use the model in the folder best: a blend of DOMAIN vectors and TF-IDF."
    blend = found.scores.values[BLEND]["test_tuned_f1"].mean()
    assert f"expect an F1 of {blend:.3f}" in said["sentences"][0] and rows["BLEND (exported)"] == f"{blend:.3f}"
    share = np.mean(found.task.labels)
    assert float(rows["Guessing"]) == pytest.approx(2 * share / (1 + share), abs=0.01)
    assert said["sentences"][1].startswith(f"Always guessing “yes” scores {rows['Guessing']}. The blend is better by")
    assert said["sentences"][2].startswith(f"TF-IDF alone scores {rows['TF-IDF']}.")
    assert "set a base_model and export_encoder: true" in said["sentences"][3]
    assert "lack frequent words of the task: “" in said["warnings"][0] and "“bug”" in said["warnings"][0]


def test_a_runs_test_labels_change_nothing_in_its_blend():
    task = task_of(world.labelled(300))
    flipped = replace(task, labels=np.where(task.folds == 1, 1 - task.labels, task.labels))
    before, after = (study(either, runs=2).cells[BLEND]["runs"][1] for either in (task, flipped))
    assert after["test_tuned_f1"] < before["test_tuned_f1"]
    for run in (before, after):
        del run["tuned_f1"]["test_f1_per_class"]
    assert after["tuned_f1"] == before["tuned_f1"]


def test_where_the_vectors_mislead_the_blend_leaves_them_out():
    truth = np.tile([0, 1], 200)
    right, wrong = np.eye(2)[truth] * 0.2 + 0.4, np.eye(2)[np.random.default_rng(0).permutation(truth)]
    task = task_of(world.labelled(100))
    assert _mix({"cnn": wrong, "tfidf": right}, truth, task, truth)[0] == {"tfidf": 1}
    assert _mix({"cnn": right, "tfidf": right}, truth, task, truth)[0] == pytest.approx({"cnn": 2 / 3, "tfidf": 1 / 3})


def test_an_export_from_few_labels_has_seen_them_all_and_predicts_every_class():
    topics = ["zoo"] * 7 + ["net"] * 2 + ["sky"]
    rows = list(zip(world.documents(1, topics, 100, words=5), topics * 10, strict=True))
    task = task_of([(f"{text} only{at}", label) for at, (text, label) in enumerate(rows)])
    export = train_export(study(task, epochs=40).cells[BLEND]["export"], VECTORS, task, ())
    assert all(f"\nonly{at}\n".encode() in export.arrays["tfidf/terms"].tobytes() for at in range(100))
    assert len({export.arrays[f"cnn{n}/filters"].tobytes() for n in range(3)}) == 3
    assert np.mean(export.model().predict(world.documents(2, topics, 200, words=5)) == np.array(topics * 20)) > 0.95


def given(rows, parts):
    task = world.task(rows, "given")
    return replace(task, folds=np.array(parts), card=task.card | {"repeated_across_folds": 0})


def no_signal():
    rows, random = world.labelled(300), np.random.default_rng(0)
    yield "know none of the words", task_of([(re.sub(r"\b(?=\w)", "ю", text), label) for text, label in rows])
    rare = [(text, "no") for text in world.documents(1, ["zoo"], 400, 6)]
    yield "only 1 sentence of the positive", task_of(rare + [(text, "yes") for text in world.documents(2, ["net"], 10)])
    yield "has no sentence of the positive", given(rows[:200] + rare[:30], [2] * 160 + [1] * 40 + [0] * 30)
    yield "apart from guessing", task_of([(text, random.choice(["yes", "no"])) for text, _ in rows])
    yield "apart from guessing", task_of([(text, random.choice(["a", "b", "c"])) for text, _ in rows])
    yield "only 45 distinct ones, repeated", task_of(rows[:45] * 6)


@pytest.mark.parametrize(
    ("cause", "task"), list(no_signal()), ids=lambda value: value if isinstance(value, str) else ""
)
def test_a_study_that_measured_nothing_says_so_first_and_recommends_nothing(cause, task):
    said = answer(study(task, runs=1 if task.card["split"] == "given" else 3, epochs=2))
    assert "measured nothing" in said["headline"] and cause in said["sentences"][0]
    assert not said["recommends"] and "DOMAIN" not in " ".join(said["sentences"])


def test_a_class_with_few_sentences_is_named():
    topics = ["zoo"] * 10 + ["net"] * 9 + ["sky"]
    said = answer(study(task_of(zip(world.documents(1, topics, 300, words=6), topics * 15, strict=True)), epochs=2))
    assert said["recommends"] and said["warnings"][0].startswith("“sky” has fewer than 5 sentences")


@pytest.mark.parametrize(
    ("general", "interpol", "words"),
    [
        (0.4, 0.8, ["are INTERPOL (dim = 8, λ = 0.5).", "INTERPOL (by 0.200)"]),
        (0.8, 0.6, ["are GENERAL (dim = 8).", "GENERAL (by 0.200)"]),
        (0.4, 0.4, ["are DOMAIN (dim = 8).", "Nothing beats"]),
    ],
)
def test_the_answer_says_which_vectors_beat_domain(general, interpol, words):
    scores = planted({"domain-d8": 0.6, "general-d8": general, "interpol-d8-l0.5": interpol}, seed=2, noise=0.0001)
    said = " ".join(on_vectors(scores, over_runs(scores)))
    assert all(part in said for part in words) and "would detect" in said


@pytest.mark.parametrize("winner", ["general-d8", "concat-d8"])
def test_the_answer_never_denies_what_a_claim_shows(winner):
    won = 0
    for seed in range(40):
        scores = planted({"domain-d8": 0.6, "general-d8": 0.6, "concat-d8": 0.6, winner: 0.62}, seed, noise=0.012)
        verdicts = {(claim.name, claim.interval.verdict) for claim in claims(scores, over_runs(scores))}
        if verdicts & {("concat>domain", "supported"), ("domain>general", "contradicted")}:
            won += 1
            assert "Nothing beats" not in " ".join(on_vectors(scores, over_runs(scores)))
    assert won >= 10


def test_many_classes_of_ten_sentences_can_be_recommended_with_a_warning():
    words = [word for topic in world.TOPICS.values() for word in topic][:30]
    texts = zip(world.documents(1, ["art"], 300, words=5), words * 10, strict=True)
    said = answer(study(task_of((f"{word} {word} {text}", word) for text, word in texts), epochs=2))
    assert said["recommends"] and "25 more have fewer than 5" in said["warnings"][0]
