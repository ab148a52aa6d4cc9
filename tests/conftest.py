import os
import runpy
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from support import models, quick, world
from support.project import Project

OFFLINE = Path(__file__).parent / "offline"
runpy.run_path(str(OFFLINE / "sitecustomize.py"))
os.environ |= {"PYTHONPATH": str(OFFLINE), "no_proxy": "*", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of jobs would compile the package again
signal.signal(signal.SIGINT, signal.default_int_handler)  # a run that a shell started with & would ignore Ctrl-C
sys.addaudithook(quick.GUARD)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shared_data():
    for name in ("data", "../shared/data"):
        folder = Path(__file__).parents[1] / name
        if (folder / "malwaretextdb-2.0.tar.xz").is_file():
            return folder
    pytest.skip("MalwareTextDB is in neither data/ nor ../shared/data")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file, or all the tests of a finished study, so no fixture is built twice."""
    for item in items:
        studies = [name for name in ("finished", "three_lines") if name in item.fixturenames]
        item.add_marker(pytest.mark.xdist_group(studies[0] if studies else item.path.stem))
        if quick.is_slow(item):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    quick.GUARD.on = not item.get_closest_marker("slow")


@pytest.fixture(scope="session")
def three_lines(tmp_path_factory):
    """A study of a base model, domain text and labels in three classes, after a run."""
    unset = dict.fromkeys(("general", "dims", "lambdas", "repeats", "neighbors"))
    project = Project(tmp_path_factory.mktemp("three"), base_model="model", **unset)
    models.write(project.folder / "model")
    topics = ["zoo", "net", "<b>sky"] * 70
    texts = world.documents(5, ["zoo", "net", "sky"], 210, words=4)
    world.write_csv(project.folder / "labelled.csv", zip(texts, topics, strict=True))
    project.output = project.run("--cores", 2)
    return project


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The tiny study after a run on two cores. Tests may add targets, but leave its results as they are."""
    project = Project(tmp_path_factory.mktemp("my études"))
    project.output = project.run("--cores", 2)
    return project
