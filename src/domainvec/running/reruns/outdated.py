"""What a run must not lose goes to `outdated/DATE/`, where it misleads nobody and still opens."""

import filecmp
import itertools
import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from domainvec.data.saving import TIMESTAMP
from domainvec.running.reruns.outputs import files_in

OUTDATED = "outdated"
NOT_RESULTS = (OUTDATED, "logs", "benchmarks")


def second_name(file: Path, name: Path) -> None:
    """A hard link takes no time or room, and is safe since jobs replace files and never write into them."""
    try:
        os.link(file, name, follow_symlinks=False)
    except OSError:
        shutil.copy2(file, name, follow_symlinks=False)


class Outdated:
    def __init__(self, results: Path) -> None:
        self.results, self._started = results, results / "work/.started"

    def begin(self) -> None:
        """Fix the date for this run and all its jobs."""
        self._started.parent.mkdir(parents=True, exist_ok=True)
        self._started.touch()

    @property
    def folder(self) -> Path:
        started = self._started.stat().st_mtime if self._started.exists() else time.time()
        return self.results / OUTDATED / time.strftime("%Y-%m-%d-%H%M%S", time.localtime(started))

    def results_in(self, *skipped: str) -> list[Path]:
        """Every file in the study's folder that may be a result."""
        tops = sorted(path for path in self.results.glob("[!.]*") if path.name not in (*NOT_RESULTS, *skipped))
        return [file for top in tops for file in files_in(top)]

    def keep(self, files: Iterable[Path]) -> None:
        """Nothing that is kept already is overwritten."""
        folder = self.folder
        for file in files:
            first = folder / file.relative_to(self.results)
            first.parent.mkdir(parents=True, exist_ok=True)
            for name in itertools.chain([first], (first.with_name(f"{n}-{first.name}") for n in itertools.count(2))):
                if not os.path.lexists(name):
                    second_name(file, name)
                    break
                if name.is_file() and filecmp.cmp(file, name, shallow=False):
                    break

    def move(self, files: list[Path]) -> None:
        self.keep(files)
        for file in files:
            file.unlink()
            for folder in file.parents:
                if folder == self.results or folder.is_symlink() or any(p.name != TIMESTAMP for p in folder.iterdir()):
                    break
                shutil.rmtree(folder)
