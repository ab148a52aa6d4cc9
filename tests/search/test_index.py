"""Fitting a `SearchIndex`, and how it ranks."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers.models import WordLevel

import domainvec
from domainvec import DomainVectors, InputError, SearchIndex
from domainvec.core.tokeniser import language_named, language_of
from domainvec.search import crops, passages
from domainvec.search.index import best_passages
from domainvec.search.keywords import Keywords
from domainvec.search.passages import Passage
from domainvec.serve.static_encoder import StaticEncoder
from support import world
from support.searching import DOCUMENTS, FILLER


def test_a_hit_is_an_id_and_a_score(index):
    assert index.search("quokka") == [("=formula", 0.5)]


def test_a_frame_of_hits_has_their_places_and_passages(index):
    hits = index.search("quokka")
    assert pd.DataFrame(hits).to_dict("records") == [
        {"id": "=formula", "score": 0.5, "place": "position 64", "passage": DOCUMENTS["=formula"]}
    ]
    assert dict(hits) == {"=formula": 0.5} and set(hits) == {("=formula", 0.5)}


def test_a_match_at_the_end_of_a_long_document_counts_and_is_shown(index):
    (hit,) = index.search("glacier")
    assert (hit.id, hit.place) == ("long", "position 60")
    assert hit.passage.endswith("tells of glaciers.") and len(hit.passage) <= passages.LONGEST


def test_each_document_is_hit_once_and_only_a_blank_one_never(index):
    hits = index.search("zooba netba", count=1000)
    assert sorted(hit.id for hit in hits) == sorted(DOCUMENTS.keys() - {"blank"})
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_document_without_the_querys_word_is_found_by_its_topic(vectors):
    texts = [" ".join(world.TOPICS[topic][1:]) for topic in ("net", "zoo", "sky")]
    assert SearchIndex(vectors).fit(texts).search("zooba")[0] == (1, 0.5)


def test_a_document_of_one_symbol_can_be_found(index):
    assert index.search("🦓")[0].id == "emoji"


@pytest.mark.parametrize("query", ["", "  ", ".", "xylophone"])
def test_a_query_without_a_known_part_has_no_hits(index, query):
    assert index.search(query) == []


def test_a_list_of_queries_gives_a_list_for_each(index):
    assert index.search(["zooba", "", "glacier"], 2) == [index.search("zooba", 2), [], index.search("glacier", 2)]


@pytest.mark.parametrize("texts", [["glaciers"], ["the of", "?"], ["glaciers", "\ud800 x"]])
def test_the_smallest_collections_give_finite_scores(vectors, texts, tmp_path):
    SearchIndex(vectors).fit(texts).save(tmp_path / "index")
    hits = domainvec.load(tmp_path / "index").search("zooba glaciers")
    assert len(hits) == len(texts) and all(0 <= score <= 1 for _, score in hits)


@pytest.mark.parametrize(
    ("documents", "ids", "words"),
    [
        (["a", "b", "c"], [7, 8, "7"], 'id "7" stands at position 0 and at position 2'),
        (["a", "b"], [1], "2 documents, but 1 ids"),
        (["a", "b"], [1, float("nan")], "Id 2 is nan"),
        (["a", 5], None, "Text 2 is 5"),
        (["", " "], None, "every document is blank"),
        ({"a": "b"}, None, "are a dict"),
        ("a text, and no path " * 50, None, "There are no files at"),
    ],
    ids=["repeated id", "few ids", "missing id", "missing text", "blank", "dict", "string"],
)
def test_bad_documents_are_refused(documents, ids, words):
    with pytest.raises(InputError, match=words):
        SearchIndex().fit(documents, ids=ids)


@pytest.mark.parametrize(("query", "count", "words"), [(None, 1, "not a list"), ("a", 0, "count should be")])
def test_a_bad_search_is_refused(index, query, count, words):
    with pytest.raises(InputError, match=words):
        index.search(query, count)


@pytest.mark.parametrize("documents", [["a"] * 4, ["word " * 3000]], ids=["many", "long"])
def test_too_many_passages_are_refused_before_any_vectors_are_fitted(documents, monkeypatch):
    monkeypatch.setattr(passages, "MAX_PASSAGES", 3)
    with pytest.raises(InputError, match=r"over 3 passages.*FAISS"):
        SearchIndex(DomainVectors(base_model="no/such/folder")).fit(documents)


@given(st.lists(st.sampled_from(["word ", "End. ", "热流", "。", "x" * 900, "\n", "é"])), st.integers(1, 300))
def test_passages_keep_every_character_but_white_space(pieces, times):
    text = "".join(pieces) * times
    parts = list(passages.cut(text))
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(0 < len(part.encode()) <= passages.LONGEST for part in parts)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9)), min_size=1), st.integers(1, 12), st.booleans())
def test_the_best_passages_are_those_of_a_full_sort(rows, count, positive):
    rows = [(score + 6 * (at % 7), document + at % 5) for at, (score, document) in enumerate(rows * 30)]
    scores, documents = np.array(rows).T
    firsts = {}
    for at in sorted(range(len(rows)), key=lambda at: -scores[at]):
        if scores[at] or not positive:
            firsts.setdefault(documents[at], at)
    found = best_passages(scores.astype(np.float32), documents, count, 0 if positive else -np.inf)
    assert found.tolist() == list(firsts.values())[:count]


def test_keywords_score_as_lucenes_formula_says():
    scores = Keywords.of(["The slabs, the slab", "heat", "wing tips fold"], "english").scores("slab")
    assert scores.tolist() == pytest.approx([math.log(1 + 2.5 / 1.5) * 2 / (2 + 1.5), 0, 0])


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Die Wärme fließt durch die Platte, und sie wird nicht kalt.", "german"),
        ("La chaleur passe dans la plaque et elle ne refroidit pas.", "french"),
        ("Тепло идёт через плиту, и она не остывает.", "russian"),
        ("Heat flows through a slab, and it does not die down.", "english"),
        ("Ciepło przepływa przez płytę", "english"),
    ],
)
def test_the_text_tells_its_language(text, language):
    assert language_of([text]) == language


def test_a_language_is_a_name_or_a_code():
    assert [*map(language_named, ("German", "pt_BR", "zh-CN"))] == ["german", "portuguese", "chinese"]
    with pytest.raises(InputError, match=r'language is "klingon".*arabic'):
        SearchIndex(language="klingon").fit(["a"])


def test_crops_bring_the_words_of_one_topic_together():
    words = [word for topic in world.TOPICS.values() for word in topic]
    tokeniser = Tokenizer(WordLevel({word: at for at, word in enumerate(["?", *words])}, "?"))
    tokeniser.pre_tokenizer = pre_tokenizers.Whitespace()
    table = np.pad(np.random.default_rng(0).normal(size=(100, 200)).astype(np.float32), ((1, 0), (0, 0)))
    before = StaticEncoder(tokeniser.to_str(), table)
    texts = world.documents(0, [*world.TOPICS], 600)
    after = crops.trained_on_crops(before, [Passage(at, "", text) for at, text in enumerate(texts)], taught=False)

    def nearest_is_of_the_topic(encoder):
        rows = encoder.transform(words)
        return np.mean((rows @ rows.T - 2 * np.eye(100)).argmax(axis=1) // 20 == np.arange(100) // 20)

    assert nearest_is_of_the_topic(before) < 0.4 and nearest_is_of_the_topic(after) > 0.9
    assert after.table.shape == (101, crops.DIM) and not after.table[0].any()


def test_the_gradient_of_the_crops_is_that_of_their_log_probability():
    def value(sums):
        first, second = np.split(sums / np.linalg.norm(sums, axis=1, keepdims=True), 2)
        logits = first @ second.T / 0.3
        return np.trace(logits) - np.log(np.exp(logits).sum(axis=1)).sum()

    sums, step = np.random.default_rng(0).normal(size=(2, 6, 4))
    slope = (value(sums + 1e-6 * step) - value(sums - 1e-6 * step)) / 2e-6
    assert np.sum(crops._gradient(sums, 0.3) * step) == pytest.approx(slope, rel=1e-4)


def test_fitting_is_repeatable_and_leaves_the_vectors_alone(vectors, index):
    before = vectors.transform(FILLER)
    again = SearchIndex(vectors).fit(DOCUMENTS.values(), ids=DOCUMENTS.keys())
    assert again.search("zooba the") == index.search("zooba the")
    np.testing.assert_array_equal(vectors.transform(FILLER), before)
