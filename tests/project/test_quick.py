"""`make test-quick` never starts Snakemake."""

import sys
from pathlib import Path
from subprocess import Popen  # under this name, so that these tests count as quick

import pytest

from support.project import ROOT


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, "-m", "snakemake", "--version"],
        [Path(sys.executable).with_name("snakemake"), "--version"],
        [Path(sys.executable).with_name("domainvec"), "run", "--version"],
    ],
    ids=["module", "program", "ours"],
)
def test_a_quick_test_that_starts_snakemake_fails(command):
    with pytest.raises(pytest.fail.Exception, match="marker slow"):
        Popen(command, cwd=ROOT)


def starts_a_program():
    import subprocess

    return subprocess.call([sys.executable, "-c", ""])


def test_a_test_that_starts_a_program_through_a_helper_is_slow(request):
    assert starts_a_program() == 0 and request.node.get_closest_marker("slow")
