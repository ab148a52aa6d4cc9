"""The committed code in new environments, on the newest and the oldest versions. `make test-install` runs this."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
import yaml

from support import world
from support.files import write
from support.project import ROOT, Project

pytestmark = pytest.mark.install

ONLINE = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "no_proxy", "PIP_CONSTRAINT")}
GIT_URL = f"git+{ROOT.as_uri()}"
README_STUDY = re.findall(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[0]
STUDY = yaml.safe_load(README_STUDY)
UNSEEN = "quayside"
NEW = {f"{world.documents(8, [topic], 1, words=8)[0]} {UNSEEN}": topic for topic in ("net", "zoo")}
LABEL = """
import json, sys, domainvec
model = domainvec.load(sys.argv[1])
print(json.dumps([model.predict(sys.argv[2:]).tolist(), model.predict_proba(sys.argv[2:]).tolist()]))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(environment, *arguments):
    if not environment.exists():
        run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/pip", "install", *arguments, env=ONLINE)
    return environment


def files(environment):
    """The package as it is installed, and what it requires."""
    [site] = environment.glob("lib/*/site-packages")
    found = [*site.glob("domainvec/**/*"), *site.glob("domainvec-*/METADATA")]
    return {path.relative_to(site): path.read_bytes() for path in found if path.is_file() and path.suffix != ".pyc"}


def labelled(environment, best):
    return json.loads(run(environment / "bin/python", "-c", LABEL, best, *NEW, cwd=best))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("git", "clone", ROOT, folder / "clone")
    run(sys.executable, "-m", "build", "--outdir", folder, folder / "clone", env=ONLINE)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def whole(wheel, tmp_path_factory):
    """The one environment with every dependency, which takes several GB."""
    return install(tmp_path_factory.mktemp("whole") / "environment", wheel)


@pytest.fixture(scope="module")
def results(whole, tmp_path_factory):
    """Of the README's study as it is written, on made-up files."""
    folder, topics = tmp_path_factory.mktemp("readme"), list(NEW.values())
    notes = world.documents(1, topics, 60, words=100)
    write(folder, {"study.yaml": README_STUDY} | {f"{STUDY['domain']}{n}.txt": text for n, text in enumerate(notes)})
    table = pd.DataFrame({"text": world.documents(2, topics, 120, words=8), "label": topics * 60})
    table.to_excel(folder / STUDY["task"], index=False)
    run(whole / "bin/domainvec", "run", "study.yaml", cwd=folder, env=ONLINE)
    return folder / "results" / STUDY["name"]


@pytest.fixture(scope="module")
def server(wheel, results, tmp_path_factory):
    environment = install(tmp_path_factory.mktemp("server") / "environment", "-r", results / "best/requirements.txt")
    return install(environment, "--no-deps", wheel)


def test_the_readmes_study_runs_with_its_base_model(results):
    origin = json.loads((results / "provenance.json").read_bytes())["base_model"]
    assert (origin["name"], len(origin["revision"]), origin["dim"]) == (STUDY["base_model"], 40, 384)
    assert (results / "report.html").is_file()


def test_a_git_url_installs_what_the_wheel_does(whole, tmp_path):
    """So a study that has run from the one will run from the other."""
    assert files(install(tmp_path / "environment", "--no-deps", GIT_URL)) == files(whole) != {}


def test_a_reinstall_from_a_git_url_reruns_nothing(whole, results):
    install(whole, "--force-reinstall", "--no-deps", GIT_URL)
    # Without ONLINE, tests/offline keeps every process from the network.
    done = subprocess.check_output(
        [whole / "bin/domainvec", "run", "study.yaml"], cwd=results.parents[1], stderr=subprocess.STDOUT, text=True
    )
    assert "Nothing to be done" in done


def test_the_demo_runs_and_leaves_the_package_as_it_was(whole, tmp_path):
    installed = files(whole)
    assert "This is a demo" in run(whole / "bin/domainvec", "run", cwd=tmp_path)
    assert files(whole) == installed


def test_init_finds_its_templates(whole, tmp_path):
    run(whole / "bin/domainvec", "init", cwd=tmp_path)
    assert (tmp_path / "study.yaml").is_file() and (tmp_path / "profiles/slurm/config.yaml").is_file()


def test_a_crawl_names_the_extra_that_it_needs(whole, tmp_path):
    (tmp_path / "sites.txt").write_text("127.0.0.1:9")
    project = Project(tmp_path, whole / "bin/domainvec", domain={"sites": "sites.txt"})
    assert "the extra crawl" in project.run("fetch", fails=True)


def test_the_student_and_the_stored_formats_pass_their_tests_on_the_lower_bounds(wheel, tmp_path):
    """The Slurm plugin is left out, since it would hide the older NumPy and pandas that a server may have."""
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [need.partition(",")[0].replace(">=", "==") for need in needs if "slurm" not in need]
    environment = install(tmp_path / "environment", *lowest, "pytest", "hypothesis")
    install(environment, "--no-deps", wheel)
    tests = "classify/test_student.py", "serve/test_formats.py", "read/test_hub.py", "running/test_student_study.py"
    run(environment / "bin/python", "-m", "pytest", *tests, cwd=ROOT / "tests")


def test_a_server_has_no_torch(server):
    assert "torch" not in run(server / "bin/pip", "list")


def test_a_server_asks_a_cascades_teacher_as_the_whole_install_does(server, whole):
    sample = ROOT / "tests/formats/4/cascade"
    assert (sample / "requirements.txt").read_text().count("onnxruntime") == 1
    np.testing.assert_allclose(labelled(server, sample)[1], labelled(whole, sample)[1], atol=1e-5)


def test_a_server_labels_unseen_words_as_the_whole_install_does(server, whole, results):
    assert UNSEEN.encode() not in (results / "best/vectors.bin").read_bytes()
    labels, probabilities = labelled(server, results / "best")
    assert labels == list(NEW.values())
    np.testing.assert_allclose(probabilities, labelled(whole, results / "best")[1], atol=1e-5)


@pytest.mark.parametrize("name", ["-", "new.txt", "new.csv", "new.jsonl"])
def test_a_server_runs_predict(server, results, tmp_path, name):
    lines, table = "\n".join(NEW), pd.DataFrame({"text": list(NEW)})
    records = table.to_json(orient="records", lines=True)
    write(tmp_path, {"new.txt": lines, "new.csv": table.to_csv(), "new.jsonl": records})
    output = run(server / "bin/domainvec", "predict", results / "best", name, input=lines, cwd=tmp_path)
    assert {row["text"]: row["label"] for row in csv.DictReader(io.StringIO(output))} == NEW


@pytest.mark.parametrize(
    ("name", "pieces"),
    [
        ("FacebookAI/roberta-base", ["Ġbank"]),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ["▁bank"]),
    ],
)
def test_real_byte_pair_and_unigram_tables_put_related_words_together(name, pieces):
    code = """
import sys, numpy as np
from domainvec.core.pieces import parse_tokeniser
from domainvec.encode.hub import cached
from domainvec.encode.token_table import read_table
table = read_table(cached(sys.argv[1], None))
rows = table.rows(["doctor", "physician", "tractor"])
rows /= np.linalg.norm(rows, axis=1, keepdims=True)
found = parse_tokeniser(table.tokeniser).encode(table.prefix + "bank", add_special_tokens=False).tokens
print(found, rows[0] @ rows[1] > rows[0] @ rows[2])
"""
    assert run(sys.executable, "-c", code, name, env=ONLINE).endswith(f"{pieces} True\n")
