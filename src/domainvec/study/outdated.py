"""The folder `outdated/`, which keeps what a run would otherwise lose: edited results and replaced models."""

import filecmp
import itertools
import os
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from domainvec.permissions import read_mask
from domainvec.saving import files_in


def is_kept(results: Path, file: Path) -> bool:
    """Whether outdated/ has a copy of this very content already."""
    copies = (day / file.relative_to(results) for day in results.glob("outdated/*"))
    return any(copy.is_file() and filecmp.cmp(copy, file, shallow=False) for copy in copies)


def keep(results: Path, paths: Sequence[Path], copy: Callable[[Path, Path], object] = shutil.copy2) -> Path:
    """Copy files or folders of results/NAME into a dated folder that has none of them yet, and return that folder."""
    outdated = results / "outdated"
    outdated.mkdir(exist_ok=True)
    if mask := read_mask(results):
        outdated.chmod(outdated.stat().st_mode & ~mask)
    names = [path.relative_to(results) for path in paths]
    date = time.strftime("%Y-%m-%d")
    for number in itertools.count(1):
        folder = outdated / (date if number == 1 else f"{date}-{number}")
        if not any(os.path.lexists(folder / name) for name in names):
            break
    for name in names:
        for file in files_in(results / name):
            (folder / name / file).parent.mkdir(parents=True, exist_ok=True)
            copy(results / name / file, folder / name / file)
        if (results / name).is_dir():
            shutil.copymode(results / name, folder / name)
    return folder
