"""The conda environments and the pins keep in step with pyproject.toml."""

import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from support.project import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
CONDA_NAMES = {"torch": "pytorch", "matplotlib": "matplotlib-base", "huggingface-hub": "huggingface_hub"}
# The host runs Snakemake and the terminal. The galaxies are data, which conda-forge lacks.
FROM_THE_HOST = {"snakemake", "snakemake-executor-plugin-slurm", "rich", "pymispgalaxies"}
PRIVATE_PARTS = ("numba",)
NUMBERED_BY_DATE = ["regex"]


def ranges(lines):
    needs = (need for need in map(Requirement, lines) if need.name not in FROM_THE_HOST)
    return {(CONDA_NAMES.get(need.name, need.name), need.specifier) for need in needs}


def as_conda(lines):
    return ranges([f"python{PROJECT['requires-python']}", *lines])


def environment(name):
    content = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())
    assert content["channels"] == ["conda-forge"]
    lists = (line["pip"] if isinstance(line, dict) else [line] for line in content["dependencies"] if line != "pip")
    return ranges(line for lines in lists for line in lines)


def test_the_conda_environments_match_pyproject():
    main, crawl = as_conda(PROJECT["dependencies"]), as_conda(PROJECT["optional-dependencies"]["crawl"])
    assert environment("domainvec") == main
    assert crawl <= environment("crawl") <= crawl | main


def pins():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    return {canonicalize_name(name): Version(version) for name, version in (line.split("==") for line in lines)}


def test_every_dependency_has_a_pin_within_its_range():
    groups = PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()
    needs = [Requirement(line) for group in groups for line in group]
    assert [need.name for need in needs if pins()[canonicalize_name(need.name)] not in need.specifier] == []


def test_no_range_goes_beyond_the_tested_series():
    def next_series(name):
        pin = pins()[canonicalize_name(name)]
        return f"{pin.major}.{pin.minor + 1}" if name in PRIVATE_PARTS else f"{pin.major + 1}"

    needs = map(Requirement, [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["crawl"]])
    assert [need.name for need in needs if next_series(need.name) in need.specifier] == NUMBERED_BY_DATE


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("numpy", "2.1.3"),  # savez stores its argument allow_pickle as an array, and then a cascade cannot be loaded
        ("torch", "2.5.1"),  # transformers needs 2.6, but tells pip so only in an extra
        ("huggingface-hub", "1.25.0"),  # it cannot download from a mirror that names a newer commit than it holds
    ],
)
def test_no_range_admits_a_version_that_is_known_to_fail(name, version):
    [need] = (need for need in map(Requirement, PROJECT["dependencies"]) if need.name == name)
    assert version not in need.specifier
