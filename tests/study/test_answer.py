"""What the answer says of a study, on planted probabilities."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from domainvec.paper.cell import Cell
from domainvec.paper.claims import claims, study_claims
from domainvec.paper.intervals import over_runs
from domainvec.study import overview
from domainvec.study.answer import HEADLINES, answer, on_vectors, too_few_labels, without_task
from support.findings import SPLIT, drawn, findings, model, task_of
from support.scores import planted

LABELS = drawn()
TASK, GOOD, POOR = task_of(LABELS), model(LABELS, 0.9), model(LABELS, 0.7, seed=1)


def pooled_f1(rows):
    return f"{f1_score(LABELS, rows.argmax(axis=1)):.3f}"


def test_the_answer_gives_the_score_then_the_split_then_the_score_of_tfidf():
    said = " ".join(answer(findings(TASK, GOOD, {"tfidf": POOR}))["sentences"])
    assert said.index(pooled_f1(GOOD)) < said.index(SPLIT) < said.index(pooled_f1(POOR))


def test_with_one_test_sentence_to_a_class_the_promised_score_is_the_one_on_new_sentences():
    """A single fold's macro F1 is then about 0.05 too low."""
    labels, new = np.repeat(np.arange(64), 10), np.repeat(np.arange(64), 500)
    good, poor = model(labels, 0.8), model(labels, 0.6, seed=1)
    found = findings(task_of(labels), good, {"tfidf": poor})
    level, gap = found.level("blend"), found.gap("blend", "tfidf")
    assert level.difference == pytest.approx(f1_score(labels, good.argmax(axis=1), average="macro"))
    assert level.difference == pytest.approx(f1_score(new, model(new, 0.8).argmax(axis=1), average="macro"), abs=0.02)
    assert gap.difference == pytest.approx(level.difference - found.level("tfidf").difference)
    assert level.high - level.difference == pytest.approx(level.difference - level.low)


def test_the_answer_gives_the_share_of_test_sentences_that_were_right():
    assert f"{np.mean(GOOD.argmax(axis=1) == LABELS):.0%}" in " ".join(answer(findings(TASK, GOOD))["sentences"])


@pytest.mark.parametrize(
    ("blend", "tfidf", "verdict"),
    [(GOOD, POOR, "supported"), (GOOD, model(LABELS, 0.9, seed=2), "undecided"), (POOR, GOOD, "contradicted")],
    ids=["better", "level", "worse"],
)
def test_the_headline_says_whether_the_gain_over_tfidf_is_real(blend, tfidf, verdict):
    assert answer(findings(TASK, blend, {"tfidf": tfidf}))["headline"] == HEADLINES[verdict]


def test_the_answer_is_the_same_without_tfidf_among_the_rivals():
    with_it, without = (findings(TASK, GOOD, {"tfidf": POOR}, unlisted=cells) for cells in ([], ["tfidf"]))
    assert "tfidf" not in without.scores.methods and answer(without) == answer(with_it)


def test_the_answers_scores_stand_in_the_table_of_methods():
    table, _ = overview.of_task(findings(TASK, GOOD, {"tfidf": POOR}, unlisted=["tfidf"]))
    scores = {method: f"{score:.3f}" for method, score, *_ in table.records}
    assert (scores["blend"], scores["tfidf"]) == (pooled_f1(GOOD), pooled_f1(POOR))


def test_the_table_of_methods_gives_the_exported_models_lead_over_each_other():
    table, _ = overview.of_task(findings(TASK, GOOD, {"tfidf": POOR}))
    leads = {record[0]: record[table.columns.index("blend_lead")] for record in table.records}
    assert leads["tfidf"] == pytest.approx(float(pooled_f1(GOOD)) - float(pooled_f1(POOR)), abs=0.001)


def test_guessing_scores_as_always_giving_the_positive_class():
    assert findings(TASK, GOOD).level("guess").difference == pytest.approx(
        float(pooled_f1(np.eye(2)[[1] * 1000])), abs=1e-3
    )


@pytest.mark.parametrize("shares", [("cnn", "tfidf"), ("tfidf",), ("distilled", "cnn")], ids="+".join)
def test_the_details_name_just_the_members_of_the_export(shares):
    members = answer(findings(TASK, GOOD, shares=shares))["details"][0].lower()
    words = {"cnn": "cnn", "tfidf": "tf-idf", "distilled": "imitate the teacher"}
    assert {member for member, word in words.items() if word in members} == set(shares)


@pytest.mark.parametrize(("others", "advised"), [({}, False), ({"encoder": GOOD}, True)], ids=["unscored", "level"])
def test_export_encoder_is_advised_only_on_the_encoders_own_score(others, advised):
    found = findings(task_of(LABELS[:200]), GOOD[:200], {name: rows[:200] for name, rows in others.items()})
    assert ("export_encoder" in str(answer(found))) == advised


def rare_positive(count):
    labels = (np.arange(400) < count).astype(int)
    return findings(task_of(labels), np.eye(2)[labels])


def random_labels(classes=2, **others):
    return findings(task_of(drawn(classes)), model(drawn(classes)[::-1], 1), others)


CAUSES = {
    "vectors": lambda: findings(TASK, GOOD, words=0),
    "600": lambda: findings(task_of(LABELS, repeated_across_folds=600), GOOD),
    "45": lambda: findings(task_of(LABELS, distinct=45), GOOD),
    "“yes”": lambda: rare_positive(10),
    "guessing": random_labels,
    "apart from guessing": lambda: random_labels(3),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_study_that_measured_nothing_recommends_nothing_and_names_the_cause(cause):
    said = answer(CAUSES[cause]())
    assert not said["recommends"] and cause in said["sentences"][0]


def one_run(right):
    """Of the 24 sentences that are tested, so many get their own class of four, and the others the next class."""
    labels = np.arange(240) // 10 % 4
    is_wrong = np.arange(240) // 10 >= right
    return findings(task_of(labels), np.eye(4)[(labels + is_wrong) % 4], runs=1)


def test_a_lead_that_luck_gives_under_once_in_forty_times_is_a_result():
    found = one_run(right=11)  # shuffles get 11 of 24 right about twice in a hundred
    assert found.gap("blend", "guess").low > 0 and answer(found)["recommends"]


def test_the_answer_does_not_deny_a_lead_that_its_table_shows():
    found = one_run(right=9)
    said = answer(found)["sentences"][0]
    assert found.gap("blend", "guess").low > 0 and "cannot be told apart" not in said
    assert "beats" in said and "at random" in said and "24 of the 240" in said and "runs: 10" in said


def test_a_study_that_measured_nothing_decides_no_claim():
    """On random labels, the model that says yes more often has the higher F1."""
    found = random_labels(**{"general-d8": np.eye(2)[[1] * 1000]})
    assert "contradicted" in {claim.interval.verdict for claim in claims(found.scores, found.compare)}
    assert {claim.interval.verdict for claim in study_claims(found)} == {"undecided"}


def test_a_study_that_measured_something_decides_its_claims():
    tested = study_claims(findings(TASK, GOOD, {"general-d8": POOR}))
    assert {claim.interval.verdict for claim in tested if claim.name == "domain>general"} == {"supported"}


def with_rare_class(examples, runs=10):
    labels = np.append(drawn(2, 1000 - examples), [2] * examples)
    return answer(findings(task_of(labels), model(labels, 0.9), runs=runs))


@pytest.mark.parametrize("examples", [1, 20])
def test_a_rare_class_is_the_only_one_that_a_warning_names(examples):
    [warning] = with_rare_class(examples)["warnings"]
    assert "“c2”" in warning and "c0" not in warning


def test_a_class_with_one_example_does_not_stop_a_recommendation():
    assert with_rare_class(1)["recommends"]


def test_a_class_that_no_run_tested_is_called_untested():
    [warning] = with_rare_class(1, runs=3)["warnings"]
    assert "“c2”" in warning and warning != with_rare_class(1)["warnings"][0]


def test_a_warning_names_five_rare_classes_and_counts_the_rest():
    labels = np.repeat(np.arange(30), 10)
    assert "25" in answer(findings(task_of(labels), model(labels, 0.9)))["warnings"][0]


@pytest.mark.parametrize(("shares", "warned"), [(("cnn", "tfidf"), True), (("tfidf",), False)], ids=["used", "unused"])
def test_words_without_a_vector_are_named_only_if_the_model_uses_vectors(shares, warned):
    assert ("“bug”" in str(answer(findings(TASK, GOOD, shares=shares, lacking=["bug"]))["warnings"])) == warned


def test_the_answer_on_too_few_labels_says_how_many_more_would_give_a_score():
    assert "37" in str(too_few_labels(task_of([0, 1, 2], labels_needed=37).card, "mine"))


def test_with_no_task_or_too_few_labels_the_last_step_is_suggest():
    few = too_few_labels(task_of([0, 1, 2], labels_needed=37).card, "mine")
    for said in (few, without_task(Cell.parse("adapted-d8"), "mine")):
        assert "domainvec suggest results/mine" in said["sentences"][-1]


@pytest.mark.parametrize(("general", "interpol", "best"), [(0.4, 0.8, "INTERPOL"), (0.8, 0.4, "GENERAL")])
def test_the_answer_names_the_vectors_that_beat_domain_with_their_lead(general, interpol, best):
    scores = planted({"domain-d8": 0.6, "general-d8": general, "interpol-d8-l0.5": interpol}, seed=2, noise=0.0001)
    said = " ".join(on_vectors(scores, over_runs(scores)))
    assert {name for name in ("GENERAL", "INTERPOL") if name in said} == {best} and "0.200" in said


@pytest.mark.parametrize("winner", ["general", "concat"])
def test_the_answer_names_all_vectors_that_a_claim_shows_to_beat_domain(winner):
    won = 0
    for seed in range(40):
        means = {"domain-d8": 0.6, "general-d8": 0.6, "concat-d8": 0.6, f"{winner}-d8": 0.62}
        scores = planted(means, seed, noise=0.012)
        verdicts = {(claim.name, claim.interval.verdict) for claim in claims(scores, over_runs(scores))}
        if verdicts & {(f"{winner}>domain", "supported"), (f"domain>{winner}", "contradicted")}:
            won += 1
            assert winner.upper() in " ".join(on_vectors(scores, over_runs(scores))[1:])
    assert won >= 10
