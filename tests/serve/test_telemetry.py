"""ONNX Runtime reports to Microsoft unless it is told not to. Serving and an offline fit must tell nobody."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support import models, world
from support.isolated import looked_up
from support.project import ROOT

pytestmark = pytest.mark.slow

CASCADE = ROOT / "tests/formats/4/cascade"
FIRST_REPORT = 12  # seconds after ONNX Runtime starts, with a margin
SERVE = f"import domainvec; model = domainvec.load({str(CASCADE)!r}); model.predict(['zooba'])"
FIT = f"""
import sys, time, domainvec
from domainvec import DomainVectors, TextClassifier

texts = sys.argv[1:]
vectors = DomainVectors("teacher", dim=8).fit(texts)
assert "onnxruntime" in sys.modules
end = time.monotonic() + {FIRST_REPORT}
TextClassifier(vectors, encoder=True, runs=1, epochs=1).fit(texts[:20], ["zoo", "net"] * 10).save("best")
domainvec.load("best").predict(texts)
time.sleep(max(end - time.monotonic(), 0))
"""
FORK = f"""
import os, signal, sys
{SERVE}
if not os.fork():
    signal.alarm(20)
    model.predict(["netba"])
    sys.exit()
assert os.wait()[1] == 0, "the child hung"
"""


def device_ids(home):
    return [*home.rglob("deviceid")]


def test_the_resolver_sees_a_host_that_is_looked_up(tmp_path):
    code = "import contextlib, socket\nwith contextlib.suppress(OSError): socket.gethostbyname('example.invalid')"
    assert looked_up([sys.executable, "-c", code], tmp_path) == ["example.invalid"]


def test_an_offline_fit_and_serving_its_student_look_up_no_host(tmp_path):
    models.write_sentence_encoder(tmp_path / "teacher")
    texts = world.documents(0, ["zoo", "net"], 60, words=8)
    assert looked_up([sys.executable, "-c", FIT, *texts], tmp_path) == []
    assert device_ids(tmp_path) == []


def test_serving_leaves_no_device_id(tmp_path):
    looked_up([sys.executable, "-c", SERVE], tmp_path)
    assert device_ids(tmp_path) == []


def test_the_forked_child_of_a_server_exits(tmp_path):
    assert looked_up([sys.executable, "-c", FORK], tmp_path) == []


@pytest.mark.install
@pytest.mark.skipif(not shutil.which("npm"), reason="Node is not installed")
def test_the_node_recipe_looks_up_no_host_and_leaves_no_device_id(tmp_path):
    page = (ROOT / "docs/serving.md").read_text("utf-8")
    online = {name: value for name, value in os.environ.items() if name != "no_proxy"}
    (tmp_path / "package.json").write_text("{}")
    subprocess.run(re.search("npm install.*", page)[0].split(), check=True, env=online, cwd=tmp_path)
    shutil.copytree(CASCADE, tmp_path / "best")
    recipe = re.search(r"```js\n(.*?)```", page, re.S)[1]
    (tmp_path / "classify.mjs").write_text(f"{recipe}setTimeout(() => session, {FIRST_REPORT * 1000});")
    assert looked_up(["node", "classify.mjs", "zooba"], tmp_path) == []
    assert device_ids(tmp_path) == []
