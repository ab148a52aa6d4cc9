import inspect
import os
import re
import runpy
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from domainvec.study import rivals  # noqa: F401 (tests name the cells of any method)
from support import models, world
from support.project import Project

OFFLINE = Path(__file__).parent / "offline"
runpy.run_path(str(OFFLINE / "sitecustomize.py"))
os.environ |= {"PYTHONPATH": str(OFFLINE), "no_proxy": "*", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of jobs would compile the package again
signal.signal(signal.SIGINT, signal.default_int_handler)  # a run that a shell started with & would ignore Ctrl-C

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

STARTS_A_PROGRAM = re.compile(r"\b(Project|subprocess|domainvec\.run)\b")
# These files mostly train. Elsewhere, give a test that takes seconds the marker `slow`.
SLOW_FILES = {"test_answer", "test_benchmark", "test_estimators", "test_network", "test_rivals", "test_word2vec"}
SLOW_FIXTURES = {"finished", "three_lines", "shared_data"}


def is_slow(item):
    """Whether `make test-quick` leaves a test out."""
    if hasattr(item.module, "students"):
        return True
    if item.path.stem in SLOW_FILES or SLOW_FIXTURES & set(item.fixturenames):
        return True
    if any(map(item.get_closest_marker, ("cluster", "install", "long"))):
        return True
    functions = [item.function, *(getattr(item.module, name, None) for name in item.fixturenames)]
    return any(STARTS_A_PROGRAM.search(inspect.getsource(each)) for each in functions if callable(each))


@pytest.fixture
def shared_data():
    for name in ("data", "../shared/data"):
        folder = Path(__file__).parents[1] / name
        if (folder / "malwaretextdb-2.0.tar.xz").is_file():
            return folder
    pytest.skip("MalwareTextDB is in neither data/ nor ../shared/data")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file, or all the tests of one study or of the students, so nothing is built twice."""
    for item in items:
        studies = [name for name in ("finished", "three_lines") if name in item.fixturenames]
        studies += ["students"] if hasattr(item.module, "students") else []
        item.add_marker(pytest.mark.xdist_group(studies[0] if studies else item.path.stem))
        if is_slow(item):
            item.add_marker(pytest.mark.slow)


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
    """The tiny study after a run on two cores. A test that would change its results takes a copy."""
    project = Project(tmp_path_factory.mktemp("my études"))
    project.output = project.run("--cores", 2)
    return project
