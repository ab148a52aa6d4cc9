import os
import runpy
from pathlib import Path

import pytest
from hypothesis import settings

from support.project import Project

OFFLINE = Path(__file__).parent / "offline"
runpy.run_path(str(OFFLINE / "sitecustomize.py"))
os.environ |= {"PYTHONPATH": str(OFFLINE), "no_proxy": "*", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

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
    """A worker takes a whole file, or all the tests of the finished study, so no fixture is built twice."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("finished" if "finished" in item.fixturenames else item.path.stem))


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The tiny study after a run on two cores. Tests may add targets, but leave its results as they are."""
    project = Project(tmp_path_factory.mktemp("my études"))
    project.output = project.run("--cores", 2)
    return project
