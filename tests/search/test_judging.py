"""Documents with their ids, queries and judgements as people save them, and the scores that they give."""

import json
import math

import pandas as pd
import pytest
from scipy import stats

from domainvec import DomainVectors, SearchIndex
from domainvec.errors import InputError
from domainvec.paper.cell import Cell
from domainvec.search.cutting import read_passages
from domainvec.search.judgements import judged
from domainvec.search.retrieval import gap, scored
from domainvec.search.searcher import passages_given
from domainvec.search.searching import judge_index
from domainvec.settings import Source, load_study
from domainvec.study.answer import with_search, without_task
from domainvec.study.plan import Plan
from support.files import SAVED, write, zipped
from support.searching import pdf


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("files", "source", "found"),
    [
        ({"a.txt": "one\n\ntwo"}, "a.txt", {"a.txt:1": "a.txt, line 1", "a.txt:3": "a.txt, line 3"}),
        ({"in/a.txt": "one\ntwo", "in/b.html": "<p>x"}, "in", {"in/a.txt": "in/a.txt", "in/b.html": "in/b.html"}),
        ({"a.zip": zipped({"b.txt": "x", "c.txt": "y"})}, "a.zip", {f"a.zip/{n}.txt": f"a.zip/{n}.txt" for n in "bc"}),
        ({"a.csv": "text\none\n\ntwo"}, "a.csv", {"a.csv:2": "a.csv, line 2", "a.csv:4": "a.csv, line 4"}),
        ({"a.csv": "ID;Text\n007;one"}, "a.csv", {"007": "a.csv, line 2"}),
        ({"a.jsonl": '{"_id": 4, "text": "one"}'}, "a.jsonl", {"4": "a.jsonl, line 1"}),
        ({"a.jsonl": '{"_id": "t", "title": "one", "text": ""}'}, "a.jsonl", {"t": "a.jsonl, line 1"}),
        (
            {"ap": "<DOC>\n<DOCNO> A-1 </DOCNO>\n<TEXT>one</TEXT>\n</DOC>\n<DOC><DOCNO>A-2</DOCNO>two</DOC>"},
            "ap",
            {"A-1": "ap, line 1", "A-2": "ap, line 5"},
        ),
        ({"a.all": ".I 1\n.W\none\n.I 2\n.T\ntwo\n"}, "a.all", {"1": "a.all, line 1", "2": "a.all, line 4"}),
        ({"a.csv": "id,doi,text\n1,x/y,one"}, {"path": "a.csv", "id": "doi"}, {"x/y": "a.csv, line 2"}),
        ({"a.tsv": "d1\tone"}, {"path": "a.tsv", "header": False, "id": 1, "text": 2}, {"d1": "a.tsv, line 1"}),
    ],
    ids=["lines", "folder", "archive", "rows", "id", "BEIR", "title alone", "TREC", "SMART", "named", "numbered"],
)
def test_each_document_has_its_id_and_its_place(tmp_path, files, source, found):
    write(tmp_path, files)
    assert {passage.id: passage.place for passage in read_passages([Source.model_validate(source)])} == found


def test_the_documents_of_a_lone_pdf_are_its_pages(tmp_path):
    write(tmp_path, {"a.pdf": pdf("one", "", "two")})
    assert list(passages_given("a.pdf", None)) == [
        ("a.pdf:1", "a.pdf, page 1", "one"),
        ("a.pdf:3", "a.pdf, page 3", "two"),
    ]


def test_an_id_does_not_depend_on_where_the_data_lies(tmp_path):
    file = write(tmp_path, {"data/a.txt": "one"})
    assert read_passages([Source(path=str(file))], str(file.parent)).ids == ["a.txt:1"]


@pytest.mark.parametrize(
    ("rows", "words"), [("1,one\n1,two", "at a.csv, line 2 and at a.csv, line 3"), ("1,one\n,two", "line 3 has no id")]
)
def test_a_repeated_or_missing_id_is_named(tmp_path, rows, words):
    write(tmp_path, {"a.csv": f"id,text\n{rows}"})
    with pytest.raises(InputError, match=words):
        read_passages([Source(path="a.csv", id="id")])


PASSAGES = passages_given(["heat", "wing", "slab"], ["d1", "d2", "d3"])
QUERIES = {
    "q.jsonl": '{"_id": "1", "text": "heat, flow", "metadata": {}}\n{"_id": "2", "text": "wings"}\n',
    "topics": "<top>\n<num> Number: 1\n<title> Topic: heat,\nflow\n<desc> Description:\nHow hot?\n</top>\n"
    "<top>\n<num>2</num><title>wings</title>\n</top>\n",
    "q.qry": ".I 001\n.W\nheat,\nflow\n.A\nFourier\n.I 002\n.W\nwings\n",
    "q.csv": 'Our queries\nQuery ID;Query\n1;"heat, flow"\n2;wings\n',
    "q.tsv": "1\theat, flow\n2\twings\n",
    "q.txt": "heat, flow\nwings\n",
    "excel.txt": '1\t"heat, flow"\n2\twings\n',
    "quoted.tsv": '"1"\t"heat, flow"\n"2"\t"wings"\n',
}
JUDGEMENTS = {
    "j.tsv": "query-id\tcorpus-id\tscore\n1\td1\t2\n1\td2\t0\n2\td2\t1\n",
    "qrels": "1 0 d1 2\n1 Q0 d2 -1\n2\t0\td2\t1\n",
    "zeros.txt": "01 0 d1 2\n002 0 d2 1\n",
    "j.txt": "1.0 d1 2\n2.0 d2 1 \n",
    "j.csv": "Judged in May\nGrade;Document;Query\n2,0;d1;1\nno;d2;1\nYes;d2;2\n",
    "j.jsonl": '{"query_id": 1, "doc_id": "d1", "relevance": 2}\n{"query_id": 2, "doc_id": "d2", "relevance": 1}\n',
}
RIGHT = {"queries": {"1": "heat, flow", "2": "wings"}, "grades": {"1": {"d1": 2}, "2": {"d2": 1}}, "warnings": []}


def read(folder, queries=None, judgements=None):
    queries, judgements = queries or {"q.tsv": QUERIES["q.tsv"]}, judgements or {"qrels": JUDGEMENTS["qrels"]}
    found = judged(*([Source(path=write(folder, files).name)] for files in (queries, judgements)), PASSAGES)
    return {key: found[key] for key in RIGHT}


@pytest.mark.parametrize("way", ["plain", "windows", "blank rows", "utf-16"])
@pytest.mark.parametrize("name", [*QUERIES, *JUDGEMENTS])
def test_every_layout_gives_the_same_judgements(tmp_path, name, way):
    kind, texts = ("queries", QUERIES) if name in QUERIES else ("judgements", JUDGEMENTS)
    assert read(tmp_path, **{kind: {name: SAVED[way](texts[name])}}) == RIGHT


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "question, answer and more\nwings\n"),
        ("q.tsv", "1\tquestion, answer and more\n2\twings\n"),
        ("q.txt", "query\nquestion, answer and more\nwings\n"),
        ("q.csv", 'query\n"question, answer and more"\nwings\n'),
    ],
)
def test_a_query_with_a_comma_is_no_header(tmp_path, name, content):
    assert read(tmp_path, queries={name: content})["queries"] == {"1": "question, answer and more", "2": "wings"}


@pytest.mark.parametrize(
    "line", ["1 0 my notes.txt 2", "1\t0\tmy notes.txt\t2", "1\tmy notes.txt\t2", '1,"my notes.txt",2']
)
def test_an_id_may_hold_a_space(tmp_path, line):
    write(tmp_path, {"q": "heat", "j": line})
    found = judged([Source(path="q")], [Source(path="j")], passages_given(["heat flows"], ["my notes.txt"]))
    assert found["grades"] == {"1": {"my notes.txt": 2}}


def test_a_querys_own_quotes_stay(tmp_path):
    found = read(tmp_path, queries={"q.tsv": '1\t"heat flow"\n2\t"""wing tips"" fold"\n'})
    assert found["queries"] == {"1": '"heat flow"', "2": '"wing tips" fold'}


def test_smarts_judgements_have_no_grade_and_may_count_the_queries_by_position(tmp_path):
    queries = {"q": ".I 001\n.W\nheat\n.I 003\n.W\nwings\n.I 004\n.W\nslabs\n"}
    found = read(tmp_path, queries, {"j": "01 d1  0 0\n02 d2\t0\t0.000000\n03 d3 0 0\n"})
    assert found["queries"] == {"1": "heat", "2": "wings", "3": "slabs"}
    assert found["grades"] == {"1": {"d1": 1}, "2": {"d2": 1}, "3": {"d3": 1}}


def test_a_workbook_gives_the_same_judgements(tmp_path):
    pd.DataFrame({"Query": [1.0, 2.0], "Doc ID": ["d1", "d2"], "Relevance": [2, 1]}).to_excel("j.xlsx")
    assert read(tmp_path, judgements={"j.xlsx": (tmp_path / "j.xlsx").read_bytes()}) == RIGHT


def test_a_source_may_name_the_columns_of_its_queries(tmp_path):
    write(tmp_path, {"q.csv": 'id,No,claim\n8,1,"heat, flow"\n9,2,wings', "qrels": JUDGEMENTS["qrels"]})
    found = judged([Source(path="q.csv", id="no", text="claim")], [Source(path="qrels")], PASSAGES)
    assert found["queries"] == RIGHT["queries"]


def test_a_missing_query_is_left_out_and_a_missing_document_counts(tmp_path):
    found = read(tmp_path, judgements={"j.txt": "1 d1\n1 d9\n2 d2\n9 d1\n2 d3"})
    assert found["grades"] == {"1": {"d1": 1, "d9": 1}, "2": {"d2": 1, "d3": 1}}
    assert ['"9"' in found["warnings"][0], '"d9"' in found["warnings"][1]] == [True, True]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"judgements": {"j.txt": "1 0 D1 1"}}, r'name a document.*"D1" in j.txt, line 1.*such as "d1"'),
        ({"judgements": {"j.txt": "q1 0 d1 1"}}, r'name a query.*"q1".*such as "1"'),
        ({"judgements": {"j.txt": "1 0 d1 0"}}, "No judgement calls a document relevant"),
        ({"judgements": {"j.txt": "1 0 d1 0.5"}}, 'line 1 has the grade "0.5"'),
        ({"judgements": {"j.txt": "1 0 d1 1\n1 0 d1 2"}}, "two grades"),
        ({"judgements": {"j.txt": "1 Q0 d1 1 0.3 run"}}, "line 1 is no judgement"),
        ({"judgements": {"j.csv": "query,file\n1,d1"}}, 'no column "document'),
        ({"judgements": {"j.csv": "query,document,stars\n1,d1,0"}}, '"stars"'),
        ({"queries": {"q.tsv": "1\theat\n1\twing"}}, 'line 2 has the id "1", and so has q.tsv, line 1'),
        ({"queries": {"q.tsv": "1;heat\n2;wing"}}, "no column of queries"),
    ],
    ids=[
        "documents",
        "queries",
        "none",
        "grade",
        "two grades",
        "a run",
        "column",
        "unknown column",
        "repeated",
        "no tab",
    ],
)
def test_faulty_judgements_are_named(tmp_path, files, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, **files)


def test_queries_among_the_documents_are_refused(tmp_path):
    write(tmp_path, {"all/corpus.jsonl": json.dumps({"_id": "d1", "text": "heat"}), "all/q.jsonl": QUERIES["q.jsonl"]})
    write(tmp_path, {"qrels": "1 0 d1 1"})
    with pytest.raises(InputError, match="both a query and a document"):
        judged([Source(path="all/q.jsonl")], [Source(path="qrels")], passages_given("all", None))


def test_a_querys_own_document_is_left_out_but_not_another_with_its_id():
    texts = ["Why do slabs crack?", "Frost makes slabs crack.", "wing tips", "wing root and strut"]
    index = SearchIndex(DomainVectors(dim=4, min_count=1)).fit(texts, ids=["1", "2", "3", "4"])._index
    asked = {"queries": {"1": "Why do slabs  crack?", "3": "tips wing"}, "grades": {"1": {"2": 1}, "3": {"4": 1}}}
    hybrid, bm25, _ = judge_index(index, asked)
    assert bm25["ndcg10"] == pytest.approx([1, 1 / math.log2(3)]) and hybrid["ndcg10"][0] == 1


def test_the_measures_are_those_of_their_definitions():
    grades = {"a": {"1": 2, "2": 1, "gone": 1}, "b": {"1": 1}, "c": {"late": 1}}
    asked = {"queries": dict.fromkeys(grades, ""), "grades": grades}
    found = scored("x", 3, [[2, 9, 1], [], [*range(10), "late"]], asked)
    assert found["ndcg10"] == pytest.approx([(1 + 2 / 2) / (2 + 1 / math.log2(3) + 1 / 2), 0, 0])
    assert found["recall100"] == pytest.approx([2 / 3, 0, 1])


def test_the_lead_has_the_interval_of_a_paired_t_test():
    first, second = [0.9, 0.5, 0.7, 0.3], [0.6, 0.4, 0.7, 0.1]
    found = gap({"ndcg10": first}, {"ndcg10": second})
    assert (found.low, found.high) == pytest.approx(tuple(stats.ttest_rel(first, second).confidence_interval()))


@pytest.mark.parametrize(
    ("hybrid", "words"), [([0.8, 0.81, 0.82], "It beats"), ([0.2, 0.21, 0.22], "Prefer BM25"), ([1], "not clearly")]
)
def test_the_answer_follows_the_interval(hybrid, words):
    scores = {"hybrid": hybrid, "bm25": [0.5] * len(hybrid), "domain-d8": [0.1] * len(hybrid)}
    methods = [{"name": name, "dim": 8, "ndcg10": values} for name, values in scores.items()]
    card = {"queries": hybrid, "methods": methods, "warnings": []}
    assert words in with_search(without_task(Cell.parse("domain-d8"), "x"), card, "x", alone=True)["headline"]


def test_each_kind_of_vectors_searches_at_one_setting_for_each_dim():
    keys = {"name": "x", "general": "g", "domain": "d", "queries": "q", "judgements": "j", "dims": [8]}
    cells = Plan(load_study(keys | {"teacher": "t", "repeats": [0, 2, 5]}), teacher=True).searchers
    assert " ".join(map(str, cells)) == "domain-d8 general-d8 concat-d8 fusion-d8-n2 interpol-d8-l0.4 distilled"


@pytest.mark.parametrize(("keys", "words"), [({"queries": "q"}, "both queries and"), ({"language": "x"}, "one of")])
def test_a_study_that_cannot_search_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        load_study({"name": "x", "domain": "d", **keys})
