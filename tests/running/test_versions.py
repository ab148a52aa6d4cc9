"""Provenance gives the versions that made the results, and not today's."""

import json
from importlib import metadata
from pathlib import Path

import pytest

from domainvec.study import trace
from domainvec.study.job_records import JobRecord, JobRecords, Software
from domainvec.study.provenance import machines_of, versions_of
from support.project import ROOT


def record(rule, unused=(), cpu="Xeon", **versions):
    versions = {"python": "3.12", **versions}
    return {"rule": rule, "software": {"cpu": cpu, "versions": versions, "unused": list(unused)}}


@pytest.mark.long
def test_provenance_made_again_names_the_version_and_processor_of_an_earlier_job(finished, tmp_path, monkeypatch):
    project = finished.copy(tmp_path)
    monkeypatch.chdir(tmp_path)
    records = JobRecords(Path("results/tiny"))
    earlier = records.get("train/domain-d8")
    earlier["software"]["versions"]["gensim"] = "0.9"
    earlier["software"]["cpu"] = "A compute node"
    records.write(earlier)
    project.run("results/tiny/provenance.json", "--force")
    facts = json.loads(project.read("provenance.json"))
    assert "A compute node (train)" in facts["cpu"] and trace.cpu() in facts["cpu"]
    versions = facts["versions"]
    assert versions["gensim"].startswith(f"0.9 (train) and {metadata.version('gensim')} (")
    assert versions["numpy"] == metadata.version("numpy")


def test_a_library_counts_only_in_the_jobs_that_imported_it():
    jobs = [record("classify", torch="2.4"), record("read", unused=["torch"], torch="2.5")]
    assert versions_of(jobs) == {"python": "3.12", "torch": "2.4"}


def test_a_library_that_only_workers_may_have_imported_is_still_named():
    assert versions_of([record("read", unused=["chardet"], chardet="7")])["chardet"] == "7"


def test_the_rules_are_named_only_if_their_processors_differ():
    jobs = [record("read"), record("train")]
    assert machines_of(jobs, "cpu") == "Xeon"
    assert machines_of([*jobs, record("scores", cpu="Atom")], "cpu") == "Atom (scores) and Xeon (read, train)"


@pytest.mark.parametrize(("version", "cpu", "study"), [(1, "unknown", "demo"), (2, "AMD EPYC", "tiny")])
def test_a_stored_record_opens_with_every_key(version, cpu, study):
    record = JobRecords(ROOT / f"tests/formats/jobs-{version}").read()["folds"]
    assert record["software"].keys() == Software.__annotations__.keys()
    assert cpu in record["software"]["cpu"]
    assert record.keys() == JobRecord.__annotations__.keys()
    assert list(record["results"]) == [f"results/{study}/task.csv"]
