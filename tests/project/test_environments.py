"""The conda environments and the pins keep in step with pyproject.toml."""

import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.project import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
CONDA_NAMES = {"torch": "pytorch", "matplotlib": "matplotlib-base", "huggingface-hub": "huggingface_hub"}
# The host runs Snakemake and the terminal. The galaxies are data, which conda-forge lacks.
FROM_THE_HOST = {"snakemake", "snakemake-executor-plugin-slurm", "rich", "pymispgalaxies"}


def as_conda(lines):
    needs = (need for need in map(Requirement, lines) if need.name not in FROM_THE_HOST)
    return {
        f"python{PROJECT['requires-python']}",
        *(f"{CONDA_NAMES.get(need.name, need.name)}{need.specifier}" for need in needs),
    }


def environment(name):
    content = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())
    assert content["channels"] == ["conda-forge"]
    return set(content["dependencies"])


def test_the_conda_environments_match_pyproject():
    main, crawl = as_conda(PROJECT["dependencies"]), as_conda(PROJECT["optional-dependencies"]["crawl"])
    assert environment("domainvec") == main
    assert crawl <= environment("crawl") <= crawl | main


def test_every_dependency_has_a_pin_within_its_range():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        assert all(pins[need.name] in need.specifier for need in map(Requirement, group))
