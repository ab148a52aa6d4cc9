"""Our rules in a lab's own workflow, written as the docs show it."""

import re
import subprocess
import sys

from support.project import ROOT, Project, planned


def test_the_workflow_is_a_module(tmp_path):
    project = Project(tmp_path, name="clinic")
    [example] = re.findall(r"```python\n(from domainvec.running.*?)```", (ROOT / "docs/running.md").read_text(), re.S)
    (tmp_path / "Snakefile").write_text(example)

    def snakemake(*arguments):
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1"]
        done = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, done.stdout
        return planned(done.stdout)

    assert snakemake("results/clinic/task.csv") == {"domainvec_folds": 1}
    jobs = snakemake("--dry-run")
    assert (jobs["domainvec_train"], jobs["domainvec_folds"], jobs["archive"]) == (3, 0, 1)

    (tmp_path / ".snakemake").rename(tmp_path / "gone")
    project.write(seed=5)
    assert snakemake("results/clinic/task.csv", "--dry-run") == {"domainvec_folds": 1}
