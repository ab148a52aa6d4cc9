"""A study records its commit, processor and command, and gives away no secret and no path."""

import json
import subprocess
from importlib import metadata

import pytest

from domainvec.study import trace
from domainvec.study.provenance import PROVENANCE, Provenance
from support.project import ROOT
from support.repository import commit_all


def package_at(folder):
    folder.mkdir(parents=True)
    (folder / "__init__.py").write_text("")
    return folder


@pytest.mark.parametrize(
    ("changed", "ending"),
    [
        ("src/domainvec/__init__.py", "-dirty"),
        ("scripts/new.py", "-dirty"),
        ("results/reference/benchmark/rows/new.csv", ""),
        ("README.md", ""),
        ("study.yaml", ""),
    ],
)
def test_only_a_change_to_the_code_makes_a_clone_dirty(tmp_path, changed, ending):
    package = package_at(tmp_path / "src/domainvec")
    head = commit_all(tmp_path)
    (tmp_path / changed).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / changed).write_text("new")
    assert trace.commit(package) == head + ending


@pytest.mark.parametrize("place", [".venv/lib/python3.11/site-packages", "vendor/src", "lib"])
@pytest.mark.parametrize("source", [None, {"url": "file:///wheel"}, {"vcs_info": {"commit_id": "c" * 40}}])
def test_an_install_in_a_users_repository_has_the_commit_that_pip_noted_or_none(tmp_path, monkeypatch, place, source):
    package = package_at(tmp_path / place / "domainvec")
    commit_all(tmp_path)
    if source:
        (tmp_path / "direct_url.json").write_text(json.dumps(source))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    assert trace.commit(package) == ("c" * 40 if source and "vcs_info" in source else None)


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("/opt/env/bin/domainvec run study.yaml tables --cores 4", "domainvec run study.yaml tables --cores 4"),
        ("-m snakemake -c8 --configfile workflow/a.yaml", "snakemake -c8 --configfile workflow/a.yaml"),
        ("snakemake --config dims=100 task=notes/a.csv", "snakemake --config dims=100 task=notes/a.csv"),
        ("domainvec run -k /home/ann/clinic/study.yaml", "domainvec run -k .../study.yaml"),
        ("snakemake --config data_dir=../ann/data task=~/a.csv", "snakemake --config data_dir=.../data task=.../a.csv"),
        ("snakemake --config domain=https://ann:hush@example.org/a?key=hush", "snakemake --config domain=..."),
        ("snakemake --config token=hush", "snakemake --config token=..."),
        ("snakemake --s3-secret-key hush --password=hush", "snakemake --s3-secret-key ... --password=..."),
        ("-P -m domainvec.running.studies /scratch/refusal --cores 2", "domainvec.run(...)"),
        ("-c hush", "python ..."),
    ],
)
def test_a_command_keeps_what_decides_the_results_and_no_secret_or_folder(typed, kept):
    assert trace.command(["/opt/env/bin/python", *typed.split()]) == kept


def test_a_path_in_the_working_folder_is_kept_and_one_with_spaces_is_cut(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    typed = ["domainvec", "run", str(tmp_path / "studies/a.yaml"), "/my études/b.yaml"]
    assert trace.command(typed) == "domainvec run studies/a.yaml .../b.yaml"


def test_a_study_records_its_commit_processor_and_command(finished):
    facts = json.loads(finished.read("provenance.json"))
    assert facts["command"] == "domainvec run study.yaml --cores 2"
    assert facts["cpu"] == trace.cpu() != ""
    if (ROOT / ".git").exists():
        head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
        assert facts["commit"].removesuffix("-dirty") == head


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_provenance_opens_with_every_key(version):
    facts = PROVENANCE.read(ROOT / f"tests/formats/provenance-{version}/provenance.json")
    assert facts.keys() == Provenance.__annotations__.keys()
    assert facts["config"]["name"] == "tiny"
    assert [facts[key] is None for key in ("commit", "cpu", "command")] == [version == 1] * 3
