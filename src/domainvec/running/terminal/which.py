"""Snakemake's Slurm plugin runs `which` as it is imported, even for a local run. Minimal containers have none."""

import os
import shutil
import sys
from contextlib import suppress

import platformdirs

SCRIPT = '#!/bin/sh\ncommand -v "$1"\n'


def provide_which() -> None:
    """The stand-in lies in the user's cache, where a cluster's nodes find it too."""
    if shutil.which("which"):
        return
    folder = platformdirs.user_cache_path("domainvec") / "bin"
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(folder)])
    if shutil.which("which"):
        return
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "which").write_text(SCRIPT, encoding="utf-8")
        (folder / "which").chmod(0o755)
    if not shutil.which("which"):
        sys.exit("Snakemake needs the program `which`. Install it with your system's package manager.")
