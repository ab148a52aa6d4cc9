import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from domainvec.errors import InputError
from domainvec.paper.cell import Cell
from domainvec.paper.method import DIM, LAMBDA, REPEATS
from domainvec.read.files.locate import locate
from domainvec.settings import load_study
from domainvec.study.plan import Plan
from support.project import ROOT

MINIMAL = {"name": "x", "general": "g.txt", "domain": "d.txt", "task": "t.csv"}


def study(**changes):
    return load_study(MINIMAL | changes)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"lamdas": [0.1]}, 'unknown key "lamdas"; did you mean "lambdas"'),
        ({"word2vec": {"epoch": 3}}, 'word2vec has an unknown key "epoch"; did you mean "epochs"'),
        ({"task": {"path": "t.csv", "lable": "y"}}, 'did you mean "label"'),
        ({"lambdas": [0.5, 1.5]}, "lambdas should be less than or equal to 1, but is 1.5"),
        ({"lambdas": []}, "lambdas is empty"),
        ({"dims": []}, "dims is empty"),
        ({"dims": [True]}, "dims should be a number"),
        ({"runs": 11}, "runs should be less than or equal to 10"),
        ({"domain": None}, "exactly one of domain"),
        ({"export_encoder": True}, "needs a base_model"),
        ({"general_vectors": "glove.txt"}, "only one of general"),
        ({"task": None, "corpus": {"exclude_task": True}}, "needs a task"),
        ({"word2vec": {"engine": "numba", "architecture": "cbow"}}, "needs engine: gensim"),
        ({"domain": {"path": "d", "encoding": "klingon"}}, "unknown encoding"),
        ({"rivals": ["bert"]}, 'among reverse, svd, cca, base, adapted, tfidf, distilled, encoder, but has "bert"'),
        ({"dims": list(range(1, 100))}, "over the limit of 2,000"),
        *(({"name": name}, "becomes a folder in results/") for name in ("../up", "/tmp/x", "..", "a/b", "a b", "{x}")),
    ],
)
def test_a_wrong_study_gets_one_sentence(changes, words):
    with pytest.raises(InputError, match=words) as error:
        Plan(study(**changes))
    assert "\n" not in str(error.value)


def test_a_missing_file_is_named_with_its_key(tmp_path):
    (tmp_path / "g.txt").write_text("words")
    with pytest.raises(InputError, match=r"domain names .*d\.txt, which does not exist"):
        locate(study(data_dir=str(tmp_path)), tmp_path)


def test_an_alias_shares_the_scores_of_another_cell():
    judged, aliases = Plan(study()).judged(["domain-d200", "interpol-d200-l0.0", "fusion-d300-n0"])
    assert [*map(str, judged)] == ["domain-d200", "general-d300"]
    assert aliases == {"interpol-d200-l0.0": "domain-d200", "fusion-d300-n0": "general-d300"}


def test_pretrained_general_vectors_are_scored_once_and_leave_fusion_out():
    grid = Plan(study(general=None, general_vectors="glove.txt"), {"general": 50})
    assert grid.judged(["general-d100", "general-d200", "fusion-d100-n1"]) == ([Cell.parse("general-d50")], {})
    assert "needs both texts" in grid.left_out["fusion"]
    assert grid.spaces(Cell.parse("concat-d200")) == {
        "domain": Cell.parse("domain-d200"),
        "general": Cell.parse("general-d50"),
    }


def test_pretrained_domain_vectors_set_the_dims():
    assert Plan(study(domain=None, domain_vectors="mine.vec"), {"domain": 24}).dims == (24,)


def test_a_lambda_keeps_its_short_name():
    assert str(Cell.of("interpol", {DIM: 100, LAMBDA: 0.1 + 0.2})) == "interpol-d100-l0.3"


@given(st.integers(1, 4096), st.integers(0, 10**6), st.integers(0, 10_000))
def test_a_cell_is_parsed_back_from_its_name(dim, millionths, repeats):
    point = {DIM: dim, LAMBDA: millionths / 1e6, REPEATS: repeats}
    for cell in (Cell.of(method, point) for method in ("interpol", "fusion", "svd", "tfidf")):
        assert Cell.parse(str(cell)) == cell


@pytest.mark.parametrize("name", ["interpol-d100", "interpol-d100-l1.5", "domain-d100-n3", "glove-d50", "domain"])
def test_a_wrong_cell_is_refused(name):
    with pytest.raises(InputError, match="is not a cell"):
        Cell.parse(name)


@pytest.mark.parametrize("path", sorted(ROOT.glob("workflow/studies/*.yaml")), ids=lambda path: path.stem)
def test_a_visitor_can_fetch_every_source_of_a_shipped_study(path):
    shipped = load_study(yaml.safe_load(path.read_text()))
    assert all(source.url or source.sites for source in (*shipped.general, *shipped.domain, *shipped.task))
    assert shipped.corpus.exclude_task


def test_the_template_is_the_three_line_study_and_shows_the_true_defaults():
    text = (ROOT / "workflow/study.template.yaml").read_text()
    active = yaml.safe_load(text)
    assert list(active) == ["name", "base_model", "domain", "task"]
    defaults = yaml.safe_load("\n".join(re.findall(r"^# ([a-z_\d]+: .*)", text, re.M)))
    active["general"] = defaults.pop("general")
    assert defaults.pop("runs") == study().run_count
    assert all(defaults.pop(key) for key in ("positive", "queries", "judgements")) and len(defaults) > 5
    assert load_study(active | defaults).model_dump() == load_study(active).model_dump()


def cells(plan):
    """Those that a plan judges, of a grid with DOMAIN and the rivals."""
    return plan.judged([*(f"domain-d{dim}" for dim in plan.dims), *plan.rival_grid])[0]


def without_general(width=384, **keys):
    return Plan(study(general=None, **keys), table_width=width, teacher="base_model" in keys)


@pytest.mark.parametrize(
    ("keys", "vectors"),
    [({}, "domain-d300"), ({"base_model": "m", "export_encoder": True}, "adapted-d300"), ({"dims": 8}, "domain-d8")],
)
def test_without_a_general_source_only_tfidf_is_scored_beside_the_model(keys, vectors):
    plan = without_general(**keys)
    assert ([*map(str, cells(plan))], plan.study.trainings, str(plan.unevaluated)) == (["tfidf"], 1, vectors)
    saved = load_study(plan.study.model_dump(mode="json") | {"dims": plan.dims})  # as in provenance.json
    assert cells(Plan(saved)) == cells(plan)


def test_rivals_bring_the_comparison_back():
    plan = without_general(64, base_model="m", rivals=["tfidf", "base", "adapted", "distilled"])
    assert [*map(str, cells(plan))] == ["domain-d64", "base-d64", "adapted-d64", "tfidf", "distilled"]
    assert [len(plan.trainings(cell)) for cell in cells(plan)] == [3, 1, 3, 1, 1]


def test_several_dims_are_compared_without_rivals_too():
    assert [*map(str, cells(without_general(dims=[8, 16])))] == ["domain-d8", "domain-d16", "tfidf"]


def test_a_study_with_general_text_keeps_its_defaults_and_adapted_prefers_the_base_model():
    plan = Plan(study(rivals=["adapted", "base"]))
    assert (plan.dims, plan.study.word2vec.engine, plan.study.trainings) == ((100, 200, 300), "gensim", 1)
    assert (list(plan.left_out), plan.start("adapted")) == (["base"], "general")
    taught = Plan(study(base_model="m"), teacher=True)
    assert taught.start("adapted") == "base"
    assert {"tfidf", "base", "adapted", "distilled"} <= {cell.method for cell in cells(taught)}


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({}, []),
        ({"rivals": ["tfidf"]}, []),
        ({"rivals": ["svd"]}, ["SVD"]),
        ({"rivals": ["distilled"]}, ["DISTILLED"]),
        ({"repeats": [2]}, ["FUSION"]),
        ({"compare_with_paper": True}, ["GENERAL", "CONCAT", "FUSION", "INTERPOL"]),
    ],
    ids=str,
)
def test_only_a_method_that_the_study_asked_for_is_said_to_be_left_out(keys, named):
    assert re.findall("[A-Z]{2,}", " ".join(without_general(**keys).warnings)) == named


@pytest.mark.parametrize(
    ("keys", "exhibits"),
    [
        ({}, "table1 table2 table3 claims figure1"),
        ({"repeats": []}, "table1 table3 claims figure1"),
        ({"general": None, "general_vectors": "glove.txt"}, "table1 table3 claims figure1"),
        ({"general": None, "rivals": [], "dims": [8]}, "table1 table3"),
        ({"task": None}, "table3"),
        ({"general": None}, ""),
    ],
    ids=str,
)
def test_a_study_has_only_the_tables_that_it_can_fill(keys, exhibits):
    widths = {"general": 50} if "general_vectors" in keys else {}
    assert Plan(study(**keys), widths).exhibits == exhibits.split()
