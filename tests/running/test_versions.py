"""Provenance gives the versions that made the results, and not today's."""

import json
from importlib import metadata
from pathlib import Path

import pytest

from domainvec.study.job_records import JobRecord, JobRecords
from domainvec.study.provenance import software_of
from support.project import ROOT


def record(rule, unused=(), **versions):
    versions = {"python": "3.12", **versions}
    return {"rule": rule, "software": {"platform": "Linux x86_64", "versions": versions, "unused": list(unused)}}


@pytest.mark.long
def test_provenance_that_is_made_again_names_the_version_of_an_earlier_job(finished, tmp_path, monkeypatch):
    project = finished.copy(tmp_path)
    monkeypatch.chdir(tmp_path)
    records = JobRecords(Path("results/tiny"))
    earlier = records.get("train/domain-d8")
    earlier["software"]["versions"]["gensim"] = "0.9"
    records.write(earlier)
    project.run("results/tiny/provenance.json", "--force")
    versions = json.loads(project.read("provenance.json"))["versions"]
    assert versions["gensim"].startswith(f"0.9 (train) and {metadata.version('gensim')} (")
    assert versions["numpy"] == metadata.version("numpy")


def test_a_library_counts_only_in_the_jobs_that_imported_it():
    jobs = [record("classify", torch="2.4"), record("read", unused=["torch"], torch="2.5")]
    assert software_of(jobs) == ({"python": "3.12", "torch": "2.4"}, "Linux x86_64")


def test_a_library_that_only_workers_may_have_imported_is_still_named():
    assert software_of([record("read", unused=["chardet"], chardet="7")])[0]["chardet"] == "7"


def test_a_stored_record_of_format_1_opens_with_every_key():
    record = JobRecords(ROOT / "tests/formats/jobs-1").read()["folds"]
    assert record.keys() == JobRecord.__annotations__.keys()
    assert list(record["results"]) == ["results/demo/task.csv"]
