"""The steps of "Adding a member" in docs/architecture.md, on a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from support import world
from support.project import ROOT

FIT_SAVE_AND_LOAD = """
import json, sys, domainvec
texts, labels, new = json.load(sys.stdin)
domainvec.TextClassifier(epochs=1, runs=1).fit(texts, labels).save("best")
print(json.dumps(domainvec.load("best").predict(new).tolist()))
"""


def short_and_long(seed, count):
    """They have one topic, so their length is what tells them apart."""
    return [*world.documents(seed, ["net"], count, words=4), *world.documents(seed + 1, ["net"], count, words=30)]


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    """The saved folder, and what it says of two short texts and two long ones."""
    folder = tmp_path_factory.mktemp("member")
    steps = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Adding a member")[2].partition("\n## ")[0]
    module, row = (textwrap.dedent(block) for block in re.findall(r"```\w+\n(.*?) *```", steps, re.S))
    shutil.copytree(ROOT / "src", folder / "src")
    file = folder / re.search(r"Write `(.*?)`", steps)[1]
    file.write_text(module)
    table = file.with_name("__init__.py")
    table.write_text(table.read_text() + row)

    given = json.dumps([short_and_long(0, 30), ["short"] * 30 + ["long"] * 30, short_and_long(2, 2)])
    env = os.environ | {"PYTHONPATH": f"{folder / 'src'}{os.pathsep}{os.environ['PYTHONPATH']}"}
    said = subprocess.check_output(
        [sys.executable, "-c", FIT_SAVE_AND_LOAD], input=given, text=True, cwd=folder, env=env
    )
    return folder / "best", json.loads(said)


def test_the_new_member_has_a_share(added):
    assert json.loads((added[0] / "model.json").read_bytes())["shares"]["length"] > 0.1


def test_its_arrays_are_saved_with_the_others(added):
    with np.load(added[0] / "weights.npz") as arrays:
        assert arrays["length/coefficients"].shape == (1, 2) and arrays["length/coefficients"].any()


def test_the_loaded_model_predicts_with_it(added):
    assert added[1] == ["short", "short", "long", "long"]
