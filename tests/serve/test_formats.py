"""What a release stored still opens. tests/formats/N holds the tiny study in format N, and is never rewritten."""

import json

import numpy as np
import pandas as pd
import pytest

import domainvec
from domainvec.errors import InputError
from domainvec.paper.judging import CELL, key, predictions
from domainvec.paper.scores import Scores
from domainvec.search.retrieval import SEARCH, write_scores
from domainvec.serve.old_formats import TOKENISERS
from domainvec.stored import FileFormat
from support.project import ROOT


@pytest.fixture(params=sorted(path.parent.name for path in ROOT.glob("tests/formats/*/scores.csv")))
def stored(request):
    return ROOT / f"tests/formats/{request.param}"


@pytest.mark.slow
@pytest.mark.parametrize("opened", [domainvec.load, lambda folder: domainvec.DomainVectors.from_pretrained(folder)])
def test_a_saved_encoder_gives_the_vectors_seen_then(opened):
    seen = json.loads((ROOT / "tests/formats/3/seen.json").read_bytes())
    np.testing.assert_allclose(
        opened(ROOT / "tests/formats/3/encoder").transform(seen["texts"]), seen["vectors"], atol=1e-5
    )


@pytest.mark.parametrize("version", [2, 3])
def test_an_export_gives_the_probabilities_seen_then(version):
    seen = json.loads((ROOT / f"tests/formats/{version}/seen.json").read_bytes())
    model = domainvec.load(ROOT / f"tests/formats/{version}/best")
    assert model.predict(seen["texts"]).tolist() == seen["labels"]
    np.testing.assert_allclose(model.predict_proba(seen["texts"]), seen["probabilities"], atol=1e-5)


@pytest.mark.parametrize("sample", ["4/student", "4/cascade", "4/blend", "4-gated/student", "4-gated/cascade"])
def test_a_classifier_that_flattens_gives_the_probabilities_seen_then(sample):
    folder = ROOT / "tests/formats" / sample
    seen, kind = json.loads((folder.parent / "seen.json").read_bytes()), folder.name
    model = domainvec.load(folder)
    assert model.predict(seen["texts"]).tolist() == seen[kind]["labels"]
    # In 8 bits, another processor may round a step the other way.
    np.testing.assert_allclose(model.predict_proba(seen["texts"]), seen[kind]["probabilities"], atol=2e-3)


def test_a_format_1_export_gives_the_probabilities_seen_then():
    stored = ROOT / "tests/formats/1"
    facts = json.loads((stored / "best/model.json").read_text())
    texts = pd.read_csv(stored / "task.csv").query("fold == 0")["text"]
    for (_, label, probability), seen in zip(
        domainvec.predict(stored / "best", texts), facts["fold_0_probabilities"], strict=True
    ):
        assert label == facts["classes"][seen[1] >= facts["threshold"]]
        assert probability == pytest.approx(seen[facts["classes"].index(label)], abs=1e-5)


def test_scores_open_whole(stored, tmp_path):
    Scores.read(stored / "scores.csv").write(tmp_path / "scores.csv")
    before = pd.read_csv(stored / "scores.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "scores.csv")[before.columns], before)


@pytest.mark.parametrize("version", [2, 3])
def test_a_scored_cell_opens_whole(version):
    path = ROOT / f"tests/formats/{version}/cells/blend.json"
    card, written = CELL.read(path), json.loads(path.read_bytes())
    probabilities = dict(np.load(path.with_suffix(".npz")))
    assert card["runs"] == written["runs"]
    assert card["export"] == written["export"]
    assert len(predictions(card, 0, "f1")) == len(probabilities[key(0, "f1", "test")]) == 4


def test_stored_scores_of_queries_give_the_means_seen_then(tmp_path):
    write_scores(SEARCH.read(ROOT / "tests/formats/3/work/search.json"), tmp_path / "search.csv")
    assert (tmp_path / "search.csv").read_bytes() == (ROOT / "tests/formats/3/search.csv").read_bytes()


def test_stored_spaces_give_the_neighbours_seen_then(stored):
    seen = json.loads((stored / "neighbors.json").read_text())["words"]["bug"]
    found = domainvec.neighbors(stored, "bug")
    assert len(seen) == 3
    for space, neighbors in seen.items():
        assert dict(found[space]) == pytest.approx(dict(neighbors), abs=2e-4)


def test_a_format_1_export_keeps_the_tokens_that_it_was_trained_on():
    text = "Don’t run C++ or cmd.exe 10⁶× — İ™ so\xadft"
    assert " ".join(TOKENISERS[1](text)) == "don ’ t run c + + or cmd.exe 106 × — i̇tm soft"
    model = domainvec.load(ROOT / "tests/formats/1/best")
    np.testing.assert_allclose(*model.predict_proba(["netba C++ 10⁶", "netba c + + 106"]), atol=1e-6)


def test_each_kind_upgrades_its_own_older_files_and_refuses_later_ones_by_name(tmp_path):
    first = FileFormat()
    third = FileFormat(3, {1: lambda card: card | {"b": 2}, 2: lambda card: card | {"c": card["b"] + 1}})
    first.write(tmp_path / "old.json", {"a": 1})
    third.write(tmp_path / "new.json", {"a": 1})
    assert third.read(tmp_path / "old.json") == {"a": 1, "b": 2, "c": 3}
    with pytest.raises(InputError, match=r"new\.json has format 3.*Upgrade"):
        first.read(tmp_path / "new.json")
