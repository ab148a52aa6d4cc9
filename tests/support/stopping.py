"""Stop a real run at an exact point. The job itself acts, from one of Python's audit events, so nothing is polled."""

import itertools
import multiprocessing
import os
import signal
import sys

from support.project import ROOT

SITE = """
import errno, os, runpy, signal, sys, time

runpy.run_path({offline!r})
seen = []


def kill():
    os.killpg(0, signal.SIGKILL)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    os.killpg(0, signal.SIGINT)
    time.sleep(60)


def fail():
    raise OSError(errno.ENOSPC, "No space left on device")


def watch(event, arguments):
    if event == {event!r} and {text!r} in str(arguments):
        seen.append(event)
        if len(seen) == {count}:
            open("stopped", "w").close()
            {how}()


if sys.orig_argv[-1].endswith(".{script}.py"):
    {setup}
    sys.addaudithook(watch)
"""
BEGUN = {"event": "open", "text": "/logs/"}
WRITTEN = {"event": "os.rename", "text": "/jobs/", "count": 2}  # the outputs are in place, and their record is not
INSTALLING = {"event": "shutil.copyfile", "text": "/.partial-best/"}  # the model is built, but not yet in place


def stopped_run(project, *arguments, script, event, text, how="kill", count=1, setup="pass"):
    """The run has a session of its own, so the signal reaches all of it and nothing else."""
    site, offline = project.folder / "site", str(ROOT / "tests/offline/sitecustomize.py")
    site.mkdir(exist_ok=True)
    (site / "sitecustomize.py").write_text(
        SITE.format(offline=offline, script=script, event=event, text=text, how=how, count=count, setup=setup)
    )
    (site / "__pycache__").touch()  # or the next version of the file could pass for this one
    output = project.run(*arguments, fails=True, env=os.environ | {"PYTHONPATH": str(site)}, start_new_session=True)
    assert (project.folder / "stopped").exists(), output
    (project.folder / "stopped").unlink()
    return output


def in_child(action, kill_at=None):
    """Act in a new process, which is killed before its change to the disk of that number. Gives the exit code."""
    steps = itertools.count(1)

    def watch(event, _):
        if event in ("os.rename", "os.link", "os.remove", "os.rmdir", "os.mkdir") and next(steps) == kill_at:
            signal.raise_signal(signal.SIGKILL)

    def act():
        sys.addaudithook(watch)
        action()

    process = multiprocessing.get_context("fork").Process(target=act)
    process.start()
    process.join()
    return process.exitcode
