"""Which spellings find each other, what quotes demand, and what the vectors may not spoil."""

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from domainvec import DomainVectors, SearchIndex
from domainvec.search.keywords import Keywords, term_finder
from domainvec.search.passages import passages_of_texts
from domainvec.search.searcher import indexed
from domainvec.serve.static_encoder import StaticEncoder
from support.files import write
from support.searching import FILLER


@pytest.fixture(scope="module")
def vectors():
    return DomainVectors(dim=16, min_count=2).fit(FILLER)


@pytest.mark.parametrize(
    ("language", "query", "wanted", "other"),
    [
        ("french", "eleve", "Un élève attend.", "Un maître attend."),
        ("french", "marées", "LES MAREES DU SOIR", "Les vagues du soir"),
        ("french", "côté", "Ce côté", "Cette cote"),
        ("english", "lodz strasse", "Łódź, Straße", "Gdańsk, Weg"),
        ("english", "firmware 2.7", "firmware 2.7", "firmware 7.2"),
        ("english", "4.1.9", "Update to v4.1.9", "Update to v4.9.1"),
        ("english", "4.1", "Update to 4.1.9", "Update to 1.4"),
        ("english", "1-5", "pages 1-5", "page 15"),
        ("english", "hepatitis A", "Hepatitis A is mild", "A hepatitis B case"),
        ("english", "hepatitis a vaccine", "Hepatitis A is mild", "Hepatitis B"),
        ("english", "OR schedule", "The OR schedule", "This or that schedule"),
        ("english", "it", "Call IT today", "Call it off"),
        ("english", "mp-3", "an MP3 file", "3 files"),
        ("english", "h1n1", "the H1-N1 strain", "the H5-N2 strain"),
        ("english", "checkin", "at the check-in desk", "at the desk"),
        ("english", "co-operate", "They cooperate", "They differ"),
        ("english", "buffer", "Call readBufferSize", "Call readAll"),
        ("english", "server", "class HTTPServer", "class HTTPClient"),
        ("english", "항구", "항구에서 만나요", "공항에서 만나요"),
        ("korean", "배", "배를 탑니다", "차를 탑니다"),
        ("english", "热流", "热流通过", "流过热板"),
        ("english", "harbuormaster", "Ask the harbourmaster", "Ask the pilot"),
        ("english", "waterproof", "a water\xadproof coat", "a coat"),
        ("english", "proof", "a water\xadproof coat", "a coat"),
    ],
)
def test_a_query_prefers_the_text_with_its_word(language, query, wanted, other):
    scores = Keywords.of([wanted, other], language).scores(query)
    assert scores[0] > scores[1]


def test_a_word_that_some_text_has_is_not_corrected():
    assert Keywords.of(["harbour", "harbor"], "english").scores("harbor")[0] == 0


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("english", "The flows in slabs", ["flow", "slab"]),
        ("english", "THE FLOWS IN SLABS", ["flow", "slab"]),
        ("german", "Die Häuser", ["haus"]),
        ("english", "热流 flows。板", ["热", "流", "flow", "板", "热流"]),
        ("none", "The flows", ["the", "flows"]),
    ],
)
def test_the_language_decides_the_terms(language, text, terms):
    assert term_finder(language)(text) == terms


def test_a_file_is_found_by_its_name_but_not_by_its_folder(vectors, tmp_path):
    write(tmp_path, {"boats/Tide_tables.md": FILLER[0], "boats/other.txt": FILLER[1]})
    index = SearchIndex(vectors).fit(tmp_path)
    assert [(hit.id, hit.passage) for hit in index.search("tide table")] == [
        (f"{tmp_path}/boats/Tide_tables.md", FILLER[0])
    ]
    assert index.search("boats") == []


QUOTED = [
    "The night ferry left. zooba",
    "A ferry at night, a day ferry. zooba",
    "NIGHT-FÉRRY tickets",
    "The overnight ferryman",
    "To be or not to be",
    "夜间渡轮出发",
    "轮渡在夜间",
    "Use firmware 2.7.",
    "Use firmware 1.2.7",
    f"{' '.join(FILLER)} The last night ferry. {'ferry night, and ' * 400}",
]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('"night ferry"', {0, 2, 9}),
        ("“night ferry” zooba", {0, 2, 9}),
        ('cheap tickets for the "night ferry" to Oslo', {0, 2, 9}),
        ('where is the "night ferry"?', {0, 2, 9}),
        ('"night ferry" "ferry tickets"', {2}),
        ('"ferry sinks" zooba', set()),
        ('"not to be"', {4}),
        ('"ferry, left"', {0}),
        ('"渡轮"', {5}),
        ('"渡轮" 夜间出发的时间表', {5}),
        ('"2.7"', {7}),
        ('a 3" ticket, or a 4" one', {2}),
        ('"tickets', {2}),
    ],
)
def test_a_quoted_phrase_must_occur_in_the_hit(vectors, query, found):
    hits = SearchIndex(vectors).fit(QUOTED).search(query, 20)
    assert sorted(hit.id for hit in hits) == sorted(found)
    assert all("last night ferry" in hit.passage for hit in hits if hit.id == 9)


@pytest.mark.parametrize(
    "query",
    [
        'Who sells tickets for the "sleeper boat"?',
        'We study the so-called "night ferry" and ask who still buys tickets for it.',
        "The crew calls it “the «grey» owl”, since the zooba ferry leaves at night.",
        "请问大家所说的「夜班船」就是夜间出发的渡轮吗",
    ],
)
def test_quotes_in_pasted_prose_do_not_filter(vectors, query):
    index = SearchIndex(vectors).fit(QUOTED)
    unquoted = query.translate(dict.fromkeys(map(ord, '"“”«»「」'), " "))
    assert index.search(query, 20) == index.search(unquoted, 20) != []


@pytest.mark.parametrize("query", ['"Fähre für Gäste"', '"fahre fur gaste"'])
def test_a_phrase_may_hold_a_stop_word_with_an_accent(vectors, query):
    index = SearchIndex(vectors, language="german").fit(["Gäste für die Fähre", "Die Fähre für Gäste"])
    assert [hit.id for hit in index.search(query)] == [1]


def test_documents_in_a_script_that_the_vectors_only_spell_rank_as_by_their_words():
    pieces = ["?", "ferry", "deck", *"абвгдежзийклмнопрстуфхцчшщъыьэюя"]
    vocabulary = {piece: at for at, piece in enumerate([*pieces, *(f"##{piece}" for piece in pieces)])}
    tokeniser = Tokenizer(models.WordPiece(vocabulary, unk_token="?"))
    tokeniser.pre_tokenizer = pre_tokenizers.Whitespace()
    tokeniser.post_processor = processors.BertProcessing(("?", 0), ("?", 0))
    random = np.random.default_rng(0)
    encoder = StaticEncoder(tokeniser.to_str(), random.normal(size=(len(vocabulary), 8)).astype(np.float32))
    words = ["паром", "палуба", "ночь", "волна", "берег", "ветер", "якорь", "маяк"]  # noqa: RUF001
    texts = [" ".join(random.choice(words, size)) for size in range(2, 30)]
    index = indexed(passages_of_texts([*texts, "ferry deck", "deck"], None), encoder, "english")
    for query in ("паром маяк", "ветер ferry"):
        scores = index.keywords.scores(query)
        by_words = [at for at in np.argsort(-scores, kind="stable") if scores[at]]
        hits = [hit.id for hit in index.search(query, 100)]
        assert all(hits.index(at) <= rank for rank, at in enumerate(by_words) if at < len(texts))


def test_the_meaning_of_a_querys_known_words_does_not_outweigh_its_unknown_one(vectors):
    texts = ["zooka zooke zooki", f"{FILLER[1]} quokka", *FILLER[1::3]]  # only the first is about the zoo
    assert SearchIndex(vectors).fit(texts).search("zooba quokka")[:2] == [(1, pytest.approx(0.55, abs=0.05)), (0, 0.25)]
