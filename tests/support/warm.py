"""Dry runs of the real command, each forked from a process that has done the imports, which are most of their time."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["domainvec.cli", "snakemake.cli", "domainvec.study.digests"])


def _command(folder, arguments, output):
    from domainvec.cli import main

    os.chdir(folder)
    with Path(output).open("w") as stream:
        for number in (1, 2):
            os.dup2(stream.fileno(), number)
    sys.argv = ["domainvec", *arguments]
    main()


def dry_run(folder, *arguments):
    with tempfile.NamedTemporaryFile("r") as output:
        process = CONTEXT.Process(target=_command, args=(folder, ["run", *arguments, "-n"], output.name))
        process.start()
        process.join()
        text = output.read()
    assert process.exitcode == 0 and ("Job stats:" in text or "Nothing to be done" in text), text
    return text
