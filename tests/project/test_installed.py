"""The package in new environments and empty folders, from the committed code. `make test-install` runs this."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from support.project import ROOT, Project

pytestmark = pytest.mark.install

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONLINE = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "no_proxy")}


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def install(environment, *arguments):
    if not environment.exists():
        run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/pip", "install", "--constraint", ROOT / "constraints.txt", *arguments, env=ONLINE)
    return environment / "bin/domainvec"


def files(environment):
    [package] = environment.glob("lib/*/site-packages/domainvec")
    return {path.relative_to(package): path.read_bytes() for path in package.rglob("*") if path.is_file()}


@pytest.fixture(scope="module", params=["wheel", "git"])
def source(request, tmp_path_factory):
    if request.param == "git":
        return f"git+{ROOT.as_uri()}"
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, env=ONLINE)
    return next(folder.glob("*.whl"))


def test_the_installed_tool_runs_the_demo_and_a_reinstall_reruns_nothing(source, tmp_path):
    environment, folder = tmp_path / "environment", tmp_path / "empty"
    folder.mkdir()
    program = install(environment, source)
    installed = files(environment)

    output = run(program, "run", cwd=folder)
    assert "Table 1:" in output and "This is a demo" in output
    assert f"jobs on {len(os.sched_getaffinity(0))} core" in output and len(output.splitlines()) <= 80
    assert files(environment) == installed

    install(environment, "--force-reinstall", "--no-deps", source)
    assert "Nothing to be done" in run(program, "run", cwd=folder)

    run(program, "init", cwd=folder)
    assert (folder / "profiles/slurm/config.yaml").is_file()
    refusal = subprocess.run([program, "run", "study.yaml"], cwd=folder, capture_output=True, text=True).stderr
    assert "domain names documents" in refusal

    settings = {"general": None, "dims": None, "word2vec": {"seeds": 1}, "runs": 1, "base_model": MODEL}
    (tmp_path / "own").mkdir()
    project = Project(tmp_path / "own", program, **settings)
    project.run("fetch", env=ONLINE)
    assert "Rival: ADAPTED" in project.run()  # tests/offline now keeps every job from the network
    origin = json.loads(project.read("provenance.json"))["base_model"]
    assert (origin["name"], len(origin["revision"]), origin["dim"]) == (MODEL, 40, 384)

    (folder / "sites.txt").write_text("127.0.0.1:9")
    assert "the extra crawl" in Project(folder, program, domain={"sites": "sites.txt"}).run("fetch", fails=True)


def test_a_server_needs_only_the_packages_that_the_docs_name(tmp_path):
    [packages] = re.findall(r"^pip install (numpy.*)", (ROOT / "docs/python.md").read_text("utf-8"), re.M)
    install(tmp_path / "server", *shlex.split(packages))
    install(tmp_path / "server", "--no-deps", ROOT)
    best = ROOT / "tests/formats/2/best"
    code = "import sys, domainvec; print(domainvec.load(sys.argv[1]).predict(['netba netxa', 'zooba zoobe']))"
    assert run(tmp_path / "server/bin/python", "-c", code, best) == "['net' 'zoo']\n"
    assert "torch" not in run(tmp_path / "server/bin/pip", "list")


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
from domainvec.model.pieces import parse_tokeniser
from domainvec.data.files.hub import cached
from domainvec.vectors.token_table import read_table
table = read_table(cached(sys.argv[1], None))
rows = table.rows(["doctor", "physician", "tractor"])
rows /= np.linalg.norm(rows, axis=1, keepdims=True)
found = parse_tokeniser(table.tokeniser).encode(table.prefix + "bank", add_special_tokens=False).tokens
print(found, rows[0] @ rows[1] > rows[0] @ rows[2])
"""
    assert run(sys.executable, "-c", code, name, env=ONLINE).endswith(f"{pieces} True\n")
