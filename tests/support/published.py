"""A copy of the project, in which a test may measure and publish."""

import os
import re
import shutil
import subprocess
import sys

from support.project import ROOT

FOLDERS = ("src", "scripts", "workflow", "envs", "profiles", "benchmarks", "tools", "docs", "results/reference")
FILES = ("Snakefile", "config.yaml", "Makefile", "README.md", ".gitignore")


def copy(root):
    """It lacks the built tables and figures, and the docs' excerpts are empty."""
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("tables", "figures"))
    for file in FILES:
        shutil.copy(ROOT / file, root)
    for page in (root / "README.md", *root.glob("docs/*.md")):
        text = re.sub(r"(<!-- \w+: \w+ -->\n).*?(?=<!-- end -->)", r"\1", page.read_text("utf-8"), flags=re.S)
        page.write_text(text, "utf-8")
    return root


def variables(root):
    """With these, the copy's own package is the one that runs. An outer `make test` must not pass its flags on."""
    kept = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    return kept | {"PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(root / "src")])}


def make(root, *arguments):
    """It uses this environment as it is, and installs nothing."""
    installed = [f"--assume-old={sys.prefix}/{stamp}" for stamp in ("installed", "rivals")]
    command = ["make", *arguments, f"VENV={sys.prefix}", *installed]
    done = subprocess.run(command, cwd=root, env=variables(root), capture_output=True, text=True)
    logs = "\n".join(log.read_text()[-1500:] for log in root.glob("results/benchmark/logs/*/*.log"))
    assert done.returncode == 0, done.stdout + done.stderr[-3000:] + logs
    return done.stdout + done.stderr
