"""What a long stage tells a program that has no terminal."""

import io
import logging
from contextlib import redirect_stderr
from types import SimpleNamespace

import pytest

from domainvec import progress
from domainvec.progress import Progress, shown


@pytest.fixture
def stage(monkeypatch):
    """Run a stage with a step each second, and give what reached the standard error."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)

    def run(seconds, handlers=()):
        with monkeypatch.context() as patch, redirect_stderr(io.StringIO()) as stream:
            patch.setattr(logging.root, "handlers", [*handlers])  # pytest has put its own there
            with shown(Progress("steps", seconds)) as counter:
                for _ in range(seconds):
                    clock.now += 1
                    counter.add()
        return stream.getvalue().splitlines()

    return run


def test_a_long_stage_logs_a_line_a_minute_and_its_end(stage):
    assert stage(100) == [
        "domainvec: 20 of 100 steps (20%), 0:01:20 left",
        "domainvec: 80 of 100 steps (80%), 0:00:20 left",
        "domainvec: 100 of 100 steps (100%), 0:00:00 left",
    ]


def test_a_short_stage_is_silent(stage):
    assert stage(19) == []


@pytest.mark.parametrize("name", ["domainvec", "domainvec.progress"])
def test_a_level_turns_the_lines_off(stage, caplog, name):
    with caplog.at_level(logging.WARNING, name):
        assert stage(100) == []


def test_a_program_with_its_own_logging_gets_no_warning(stage, caplog):
    with caplog.at_level(logging.INFO):
        assert stage(100, [caplog.handler]) == []
    assert [record.levelname for record in caplog.records] == ["INFO"] * 10
    assert caplog.messages[0] == "10 of 100 steps (10%), 0:01:30 left"
