"""The published results and the docs agree with the scores and the code."""

import inspect
import re
import subprocess
import sys

import pytest
from pydantic import BaseModel

import domainvec
from domainvec.settings import Source, Study
from domainvec.settings.keys import BaseModelSettings
from support import models, published, world
from support.project import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = ROOT / "results/reference"


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """A copy of the project without its built tables, figures and excerpts, after `make tables`."""
    root = published.copy(tmp_path_factory.mktemp("rebuilt"))
    (root / "results/reference/benchmark/rows.csv").unlink()
    published.make(root, "tables")
    return root


def built(root, kind):
    return sorted(path.relative_to(root) for path in root.glob(f"results/reference/*/{kind}/*"))


@pytest.mark.parametrize("kind", ["tables", "figures"])
def test_make_tables_builds_the_files_that_are_committed(rebuilt, kind):
    assert built(rebuilt, kind) == built(ROOT, kind) != []


def stale(rebuilt, names):
    return [name for name in names if (ROOT / name).read_text("utf-8") != (rebuilt / name).read_text("utf-8")]


def test_the_committed_tables_are_what_the_scores_give(rebuilt):
    assert stale(rebuilt, [*built(rebuilt, "tables"), "results/reference/benchmark/rows.csv"]) == [], "run make tables"


def test_the_numbers_in_the_docs_are_what_the_scores_give(rebuilt):
    assert stale(rebuilt, [page.relative_to(ROOT) for page in PAGES]) == [], "run make tables"


def test_the_reference_is_small():
    files = [path for path in REFERENCE.rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) < 2_000_000


def test_the_reference_names_no_machine():
    for path in [*REFERENCE.rglob("*.json"), *REFERENCE.rglob("benchmark/**/*.csv")]:
        assert not re.search(r"""["' ,=](~|\.\.)?/\w""", path.read_text("utf-8")), path


def keys(model, prefix=""):
    """A model's name and revision are one key, as a source is."""
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel) and not isinstance(field.default, BaseModelSettings):
            yield from keys(type(field.default), f"{name}.")
        else:
            yield prefix + name


def test_the_reference_of_keys_is_complete():
    sections = (ROOT / "docs/study.md").read_text("utf-8").split("## Sources")
    for section, model in zip(sections, (Study, Source), strict=True):
        assert sorted(re.findall(r"^\| `([\w.]+)` \|", section, re.M)) == sorted(keys(model))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def public_callables():
    """The names in `__all__`, their methods, and the methods of what `load` returns. scikit-learn documents its own."""
    named = {name: getattr(domainvec, name) for name in domainvec.__all__}
    loaded = [type(domainvec.load(ROOT / "tests/formats/3" / folder)) for folder in ("best", "encoder", "index")]
    for owner in [*filter(inspect.isclass, named.values()), *loaded]:
        for name, method in inspect.getmembers(owner, inspect.isroutine):
            if not name.startswith("_") and (getattr(method, "__module__", None) or "").startswith("domainvec"):
                named[f"{owner.__name__}.{name}"] = method
    return named


def arguments(public):
    if inspect.isclass(public) and not inspect.isfunction(public.__init__):  # an exception, which takes what any does
        return []
    return [name for name in inspect.signature(public).parameters if name != "self"]


def listed_arguments(public):
    section = (inspect.getdoc(public) or "").partition("\nArgs:\n")[2].partition("\n\n")[0]
    return re.findall(r"^    (\w+): \S", section, re.M)


def test_each_public_docstring_lists_the_arguments_of_its_signature():
    public = public_callables()
    assert {"run", "TextClassifier.fit", "DomainVectors.transform", "Searcher.search"} < public.keys()
    assert [name for name, found in public.items() if not found.__doc__] == []
    assert {name: listed_arguments(found) for name, found in public.items()} == {
        name: arguments(found) for name, found in public.items()
    }


def test_the_rule_graph_shows_the_demos_rules(tmp_path):
    """In an empty folder, since the rule that writes the demo's data is gone once it has run."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--rulegraph", "dot"]
    graph = subprocess.check_output(command, cwd=tmp_path, text=True)
    drawn = re.findall(r"<text[^>]*>(\w+)</text>", (ROOT / "docs/rules.svg").read_text("utf-8"))
    assert sorted(drawn) == sorted(re.findall(r'label = "(\w+)"', graph)) != []


@pytest.mark.slow
def test_the_readmes_lines_classify_from_20_labels(tmp_path, monkeypatch):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    models.write_sentence_encoder(tmp_path / re.search('base_model="(.+?)"', code)[1])  # a folder wins over the hub
    topics = ["zoo", "net"]
    (tmp_path / "notes.txt").write_text("\n".join(world.documents(0, topics, 200, words=12)))
    world.write_csv(tmp_path / "labelled.csv", zip(world.documents(1, topics, 20, words=8), topics * 10, strict=True))
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert (tmp_path / "best/model.onnx").is_file()
    assert domainvec.load("best").predict(world.documents(2, topics, 10, words=8)).tolist() == topics * 5
