"""The six-domain benchmark: its workflow, its intervals, and the outside rivals' learners."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks import lambda_one, search_paper
from benchmarks.domains import outside
from benchmarks.domains.estimates import Estimate
from benchmarks.domains.official import measure_of, of_the_blend, on_official_split
from benchmarks.domains.studies import DOMAINS, PAPER
from benchmarks.judged import Collection
from domainvec.paper.intervals import over_runs
from domainvec.paper.judging import CELL
from domainvec.read.space import Space
from support import models, world
from support.project import ROOT, planned
from support.scores import planted

MEANS = {"domain-d8": 0.6, "fusion-d8-n3": 0.62, "fusion-d8-n10": 0.62, "adapted-d8": 0.65}


def estimate(folder, seed):
    scores = planted(MEANS, seed)
    scores.write(folder / "scores.csv")
    return scores, Estimate.load(folder)


def test_one_workflow_plans_every_study_and_downloads_each_file_once(tmp_path):
    snakefile = ROOT / "benchmarks/Snakefile"
    command = [sys.executable, "-m", "snakemake", "-n", "--allow-ambiguity", "-s", snakefile]
    jobs = planned(subprocess.check_output(command, cwd=tmp_path, text=True))
    assert [jobs[f"{domain}_classify"] for domain in DOMAINS] == [12] * 6
    assert [jobs[f"{domain}_official_blend"] for domain in DOMAINS] == [1] * 6
    assert [jobs[rule] for rule in ("fasttext", "wordllama", "collect", "summary")] == [6, 6, 6, 1]
    assert jobs["official_blend"] == jobs["finetuned"] == 6
    assert jobs["search"] == jobs["search_paper"] == 1
    assert sum("download" in rule for rule in jobs) == 20 + 1  # the archives, and the base model
    assert [jobs[rule] for rule in ("few_labels_vectors", "few_labels", "suggested", "language")] == [13, 154, 3, 3]


def test_a_domains_gap_is_the_studys_own_with_each_setting_chosen_on_dev(tmp_path):
    scores, found = estimate(tmp_path, 0)
    sides = ([scores.choose(scores.candidates(name), "tuned_f1")] for name in ("adapted", "fusion"))
    ours, theirs = found.gap("adapted", "fusion"), over_runs(scores)(*sides, "tuned_f1")
    assert (ours.difference, ours.low, ours.high) == pytest.approx(
        (theirs.difference, theirs.low, theirs.high), abs=1e-5
    )


def test_the_mean_of_four_like_domains_has_half_the_interval(tmp_path):
    one = estimate(tmp_path, 0)[1]
    single, mean = one.gap("adapted", "domain"), Estimate.mean_of([one] * 4).gap("adapted", "domain")
    assert (mean.difference, mean.high - mean.low) == pytest.approx((single.difference, (single.high - single.low) / 2))


def test_runs_on_one_test_set_take_the_bootstraps_covariance(tmp_path):
    names = ["adapted", "domain"]
    pd.DataFrame([[0.0005, 0.0003], [0.0003, 0.0005]], names, names).to_csv(tmp_path / "covariance.csv")
    gap = estimate(tmp_path, 0)[1].gap(*names)
    assert gap.high - gap.difference == pytest.approx(2.262 * 0.02, abs=1e-4)


@pytest.mark.parametrize(("measure", "score", "decision"), [("accuracy", 0.25, "f1"), ("F1", 0.4, "tuned_f1")])
def test_an_official_score_has_the_published_measure_and_the_decision_that_suits_it(measure, score, decision):
    task = world.task([("x", "yes" if at < 10 else "no") for at in range(40)], "given")  # test: yes no no no
    found = on_official_split(np.ones(4, int), task, measure)
    assert found.score == pytest.approx(score) and found.low < score < found.high
    assert measure_of(task, measure).decision == decision


@pytest.mark.parametrize(("measure", "score"), [("accuracy", 0.75), ("F1", 1)])
def test_the_blends_official_score_is_of_its_stored_decision_for_that_measure(tmp_path, measure, score):
    task = world.task([("x", "yes" if at < 10 else "no") for at in range(40)], "given")
    for folder in ("work", "cells"):
        (tmp_path / folder).mkdir()
    task.save(tmp_path / "task.csv", tmp_path / "work/task.json")
    run = {"f1": {"test_predictions": "0 0 0 0"}, "tuned_f1": {"test_predictions": "1 0 0 0"}}
    CELL.write(tmp_path / "cells/blend.json", {"classes": task.classes, "runs": [run]})
    assert of_the_blend(tmp_path, measure).score == score


def three_topics(split="random"):
    topics = ["zoo"] * 200 + ["net"] * 100 + ["sky"] * 100  # in the worst order for a learner that does not shuffle
    return world.task(list(zip(world.documents(0, topics, len(topics), words=8), topics, strict=True)), split)


@pytest.mark.slow
def test_wordllama_learns_three_topics_through_our_loop():
    pytest.importorskip("wordllama", reason="needs the extra benchmark: make rivals")
    scored = outside.wordllama(three_topics(), runs=1)
    assert scored["runs"][0]["test_tuned_f1"] > 0.9 and scored["per_second"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("autotune", [0, 2])
def test_fasttext_takes_the_pretrained_vectors_where_only_they_know_the_test_words(autotune):
    pytest.importorskip("fasttext", reason="needs the extra benchmark: make rivals")
    words = [f"{first}{second}{third}" for first in "bcdfghjklm" for second in "aeiou" for third in "nprstvwz"]
    classes = np.random.default_rng(0).integers(2, size=len(words))
    task = world.task([(word, ("no", "yes")[own]) for word, own in zip(words, classes, strict=True)])
    scored = outside.fasttext(task, 1, Space(words, 3 * np.eye(8, dtype=np.float32)[classes]), autotune)
    assert scored["runs"][0]["test_tuned_f1"] > 0.9 and scored["per_second"] > 0


@pytest.mark.slow
def test_fasttext_learns_three_topics_through_our_loop():
    pytest.importorskip("fasttext", reason="needs the extra benchmark: make rivals")
    assert outside.fasttext(three_topics(), 1, world.space(0, noise=9))["runs"][0]["test_tuned_f1"] > 0.9


@pytest.mark.slow
def test_packed_texts_take_fewer_rows_and_keep_their_vectors_and_gradients():
    import torch
    from transformers import BertConfig, BertModel

    from benchmarks.packing import pack_batches

    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    model = BertModel(BertConfig(vocab_size=20, initializer_range=0.5, **sizes), add_pooling_layer=False).eval()
    inside, shapes = torch.arange(9) < torch.tensor([3, 9, 2, 5, 4, 1])[:, None], []
    ids, target = torch.randint(1, 20, inside.shape) * inside, torch.randn(8)
    model.embeddings.register_forward_hook(lambda _, __, tokens: shapes.append(len(tokens)))

    def read():
        vectors = model(input_ids=ids, attention_mask=inside).last_hidden_state[inside]
        return vectors, torch.autograd.grad((vectors @ target).square().mean(), [*model.parameters()])

    padded = read()
    pack_batches(model)
    torch.testing.assert_close(read(), padded, atol=1e-4, rtol=1e-4)
    assert shapes == [6, 3]


@pytest.mark.slow
def test_fine_tuning_takes_the_learning_rate_that_learns(tmp_path):
    from benchmarks.domains.rival_finetuned import fine_tuned

    models.write_sentence_encoder(tmp_path / "model")
    found = fine_tuned(tmp_path / "model", three_topics("given"), "accuracy", rates=(1e-9, 1e-2, 1e-8))
    assert found["rate"] == "1e-02" and found["score"] > 0.9


def test_an_autotune_that_would_run_for_an_hour_is_ended_with_a_model(tmp_path):
    pytest.importorskip("fasttext", reason="needs the extra benchmark: make rivals")
    from benchmarks.domains import rival_fasttext as rival

    lines = tmp_path / "lines"
    lines.write_text("__label__zoo lion\n__label__net port\n" * 200)
    files = dict.fromkeys(("input", "autotuneValidationFile"), str(lines))
    size = {"dim": 50, "bucket": rival.BUCKETS, "wordNgrams": 2}
    model = rival.autotuned(5, **files, **size, thread=rival.THREADS, autotuneDuration=3600)
    assert model.test(str(lines))[1] == 1


@pytest.mark.long
def test_the_papers_methods_are_judged_on_each_collection_in_turn(tmp_path):
    world.write_inputs(tmp_path)
    study = {"general": str(tmp_path / "general.txt"), "dims": [8], "repeats": [3]}
    documents = {f"d{at}": text for at, text in enumerate((tmp_path / "domain.txt").read_text().splitlines())}
    queries = {f"q{at}": documents[f"d{at}"] for at in range(3)}

    def found(name, offset):
        grades = {f"q{at}": {f"d{at + offset}": 1} for at in range(len(queries))}
        rows = search_paper.scores(name, Collection(documents, queries, grades), study, tmp_path / "work")
        return {row["method"]: row["score"] for row in rows}

    assert found("itself", 0) == dict.fromkeys(PAPER, 1)
    assert max(found("another", 100).values()) < 0.5


def test_each_form_of_the_general_vectors_undoes_or_imitates_what_its_name_says():
    random = np.random.default_rng(0)
    shared, mapping = random.normal(3, 2, (500, 6)), random.normal(size=(6, 6)) * np.logspace(-1, -3, 6)
    forms = lambda_one.forms(shared, mapping)
    _, mapped, centred, scaled, whitened, squeezed = (
        np.linalg.eigvalsh(np.cov(shared @ fit["matrix"], rowvar=False)) for fit in forms.values()
    )
    np.testing.assert_allclose(scaled / mapped, centred.sum() / mapped.sum())
    np.testing.assert_allclose(whitened, centred.mean())
    np.testing.assert_allclose(squeezed, scaled)
