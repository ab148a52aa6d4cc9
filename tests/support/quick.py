"""Which tests `make test-quick` leaves out, and the guard that keeps Snakemake out of the others."""

import inspect
import re
from functools import cache

import pytest

STARTS_A_PROGRAM = re.compile(r"\b(Project|subprocess|warm|domainvec\.run)\b")
STARTS_SNAKEMAKE = re.compile(r"(^|/|-m )snakemake( |$)|\bdomainvec run\b|-m domainvec\.running\.studies\b")
# These files mostly train. Elsewhere, give a test that takes seconds the marker `slow`.
SLOW_FILES = {"test_answer", "test_benchmark", "test_estimators", "test_network", "test_rivals", "test_word2vec"}
SLOW_FIXTURES = {"finished", "three_lines", "shared_data"}


@cache
def _source(module, name):
    found = inspect.unwrap(getattr(module, name, None))
    return inspect.getsource(found) if inspect.isfunction(found) and found.__module__ == module.__name__ else ""


def is_slow(item):
    """Whether its file or a fixture is slow, or it starts a program, be it through a fixture or helper of its file."""
    if item.path.stem in SLOW_FILES or SLOW_FIXTURES & set(item.fixturenames):
        return True
    seen, names = set(), {item.originalname, *item.fixturenames}
    while names:
        code = "".join(_source(item.module, name) for name in names)
        if STARTS_A_PROGRAM.search(code):
            return True
        seen |= names
        names = set(re.findall(r"\w+", code)) - seen
    return any(map(item.get_closest_marker, ("cluster", "install", "long")))


class Guard:
    """An audit hook, which is on during each test that is not marked as slow."""

    on = False

    def __call__(self, event, arguments):
        if self.on and event == "subprocess.Popen" and STARTS_SNAKEMAKE.search(" ".join(map(str, arguments[1]))):
            pytest.fail("A quick test starts Snakemake. Give it the marker slow.")


GUARD = Guard()
