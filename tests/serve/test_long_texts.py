"""A very long text is read whole, in bounded memory."""

import subprocess
import sys

import numpy as np
import pytest

import domainvec
from support import world
from support.project import ROOT

KINDS = ["blend", "student", "cascade"]
# Many different words cost the blend memory, and many tokens cost the student.
PEAK = """
import sys
import domainvec

text = " ".join(f"{number % 80_000:x}, zooba" for number in range(420_000))
assert len(text) > 4_900_000
domainvec.load(sys.argv[1]).predict([text])
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak of memory from /proc.")
@pytest.mark.parametrize("kind", KINDS)
def test_a_text_of_5_mb_takes_under_700_mb(kind):
    kilobytes = subprocess.check_output([sys.executable, "-c", PEAK, ROOT / "tests/formats/4" / kind])
    assert int(kilobytes) < 700_000


@pytest.mark.parametrize("kind", KINDS)
def test_every_part_of_a_long_text_counts_and_its_neighbours_keep_their_places(kind):
    model, random = domainvec.load(ROOT / "tests/formats/4" / kind), np.random.default_rng(0)
    zoo, net = (world.text(random, topic, 20_000)[:100_000] for topic in ("zoo", "net"))
    texts = ["skyba skybe", zoo + net + net, " " * 200_000 + zoo, " " * 300_000, "netba netbe"]
    _, labels, _, rows = zip(*model.stream(texts), strict=True)
    assert labels == ("sky", "net", "zoo", None, "net")
    np.testing.assert_allclose(rows[1], model.predict_proba([zoo, net, net]).mean(axis=0), atol=1e-6)
    np.testing.assert_allclose(rows[2], model.predict_proba([zoo])[0], atol=1e-6)
