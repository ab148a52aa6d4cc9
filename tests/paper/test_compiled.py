"""The cache of compiled kernels."""

import errno
import importlib
import sys

import pytest

KERNEL = """
from domainvec.kernels.compiled import compiled
import offsets

def times(factor):
    @compiled(offsets)
    def kernel(x):
        return x * factor + offsets.OFFSET
    return kernel
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Defines the kernel anew, as another job would. Gives its result, and whether it came from the cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "scaled.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(x, factor=2, offset=0):
        (tmp_path / "offsets.py").write_text(f"OFFSET = {offset}")
        for name in ("offsets", "scaled"):
            sys.modules.pop(name, None)
        kernel = importlib.import_module("scaled").times(factor)
        return kernel(x), bool(kernel.__wrapped__.stats.cache_hits)

    return run


def test_each_variant_is_compiled_once_and_kept_outside_the_package(run, tmp_path):
    for cached in (False, True):
        results = [run(3), run(0.25), run(3, factor=5), run(3, offset=1)]
        assert results == [(6, cached), (0.5, cached), (15, cached), (7, cached)]
    assert {path.name for path in tmp_path.iterdir()} == {"cache", "scaled.py", "offsets.py"}


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("length", [0, 100])
def test_a_damaged_file_is_replaced(run, tmp_path, suffix, length):
    run(3)
    (saved,) = tmp_path.glob(f"cache/domainvec/kernels/*/*.{suffix}")
    saved.write_bytes(saved.read_bytes()[:length])
    assert [run(3), run(3), run(3)] == [(6, False), (6, False), (6, True)]


def test_no_two_variants_share_a_file_which_two_jobs_could_write_at_once(run, tmp_path):
    run(3)
    run(3, factor=5)
    assert len([*tmp_path.glob("cache/domainvec/kernels/*/*.nbi")]) == 2


def test_a_home_that_cannot_be_written_only_costs_time(run, tmp_path):
    (tmp_path / "cache").touch()
    (tmp_path / "__pycache__").touch()
    assert [run(3), run(3)] == [(6, False), (6, False)]


def test_a_full_disk_only_costs_time(run, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", fail)
    assert [run(3), run(3)] == [(6, False), (6, False)]
