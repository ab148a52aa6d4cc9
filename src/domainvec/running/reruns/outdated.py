"""Results that are not current go to `outdated/DATE/`, where they mislead nobody and still open."""

import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from domainvec.running.reruns.records import files_in

OUTDATED = "outdated"
NOT_RESULTS = (OUTDATED, "logs", "benchmarks")


class Outdated:
    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / OUTDATED / time.strftime("%Y-%m-%d-%H%M%S")

    def results_in(self, *skipped: str) -> list[Path]:
        """Every file in the study's folder that may be a result."""
        tops = sorted(path for path in self.results.glob("[!.]*") if path.name not in (*NOT_RESULTS, *skipped))
        return [file for top in tops for file in files_in(top)]

    def _place(self, file: Path) -> Path:
        target = self.folder / file.relative_to(self.results)
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    def keep(self, files: Iterable[Path]) -> None:
        """A second name takes no time or room, and is safe since jobs replace files and never write into them."""
        for file in files:
            try:
                os.link(file, self._place(file))
            except OSError:
                shutil.copy2(file, self._place(file))

    def move(self, files: Iterable[Path]) -> None:
        for file in files:
            target = self._place(file)
            target.unlink(missing_ok=True)  # renaming a file to its own second name would do nothing
            file.replace(target)
            for folder in file.parents:
                if folder == self.results or files_in(folder):
                    break
                shutil.rmtree(folder)
