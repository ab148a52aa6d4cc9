"""A user's folder with a tiny study, run by the real command and real Snakemake."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

from domainvec.running.commands import UNCOUNTED
from support import warm, world

ROOT = Path(__file__).parents[2]
TINY = {
    "name": "tiny",
    "general": "general.txt",
    "domain": "domain.txt",
    "task": "labelled.csv",
    "dims": [8],
    "lambdas": [0, 0.5],
    "repeats": [0, 2],
    "runs": 2,
    "classifier": {"epochs": 12},
    "neighbors": ["bug", "artba", "a_b 50%|<b>"],
    "deterministic": True,
}


def planned(output):
    """The jobs of a run or dry run by rule, from our plan or Snakemake's, less the rules that only name targets."""
    table = re.search(r"^Plan:(.*?)\.$|^Job stats:\n(.*?)^total", output, re.M | re.S)
    rows = re.findall(r"(\w+) +(\d+)\b", table[1] or table[2]) if table else []
    return Counter({rule: int(count) for rule, count in rows if rule.removeprefix("domainvec_") not in UNCOUNTED})


class Project:
    def __init__(self, folder, program=None, **settings):
        self.folder, self.results = folder, folder / "results/tiny"
        self.program = [str(program or Path(sys.executable).with_name("domainvec"))]
        self.settings = TINY | settings
        world.write_inputs(folder)
        self.write()

    def write(self, file="study.yaml", **changes):
        settings = {key: value for key, value in (self.settings | changes).items() if value is not None}
        (self.folder / file).write_text(yaml.safe_dump(settings))
        return file

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
        return subprocess.Popen([*self.program, *map(str, arguments)], cwd=self.folder, **options)

    def command(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def run(self, *arguments, **options):
        return self.command("run", "study.yaml", *arguments, **options)

    def would_run(self, *arguments, env=None, **changes):
        arguments = self.write("changed.yaml", **changes), *arguments
        return planned(self.command("run", *arguments, "-n", env=env) if env else warm.dry_run(self.folder, *arguments))

    def read(self, path, encoding="utf-8"):
        return (self.results / path).read_text(encoding=encoding)

    def copy(self, folder, **changes):
        """The project with its results in another folder, where a test may change them."""
        other = Project(folder, **self.settings | changes)
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        other.write()
        return other
