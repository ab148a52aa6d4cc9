"""Replace a model in one step, and keep it and the edited results in `outdated/`.

Snakemake deletes a job's outputs before it starts. So the declared output is a *stamp*, such as `work/best.built`, and
the model takes the place of the old one only when it is whole.
"""

import filecmp
import itertools
import logging
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from domainvec.read.files.locate import visible_files
from domainvec.saving import (
    barriers,
    files_in,
    link_or_copy,
    mask_for,
    read_mask,
    replace,
    staging,
    withhold,
    write_mask,
)
from domainvec.stored import digests, sha256

log = logging.getLogger(__name__)

STAMP = ".built"
# These hold no sentence, and a server may have to read them as another user.
WITHOUT_TEXT = ("best", "encoder")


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


def model_of(stamp: str | Path) -> Path:
    """The folder that a stamp stands for."""
    return Path(stamp).parents[1] / Path(stamp).stem


def model_digests(model: Path, folder: Path) -> dict[str, str]:
    """Give the SHA-256 of each file in `folder`, under the path that it has in the model."""
    files = digests(folder)
    return {str(model / name): files[name] for name in files if name != ".snakemake_timestamp"}


def guard(results: Path, sources: Iterable[str]) -> None:
    """If a source is private, make private what may hold its text. Later results follow the mask that this leaves."""
    mask = mask_for(results, barriers(file for source in sources for file in visible_files(source)))
    if mask & ~read_mask(results):
        for path in [*results.iterdir(), Path(".snakemake")]:
            if path.name not in WITHOUT_TEXT:
                withhold(path, mask)
        write_mask(results, mask)


def install(built: Path, model: Path, earlier: Collection[str]) -> None:
    """Put a new model in place in one step, and keep the old one whole in outdated/.

    `earlier` are the paths that jobs have written there. Any other file is the user's, and stays beside the new model.
    """
    results = model.parent
    place = model.resolve()  # the user may have linked the model elsewhere
    written = files_in(built)
    old = [file for file in files_in(place) if file != ".snakemake_timestamp"]
    # Without a record, a user's file cannot be told from a part of the old model, which must not stay.
    replaced = {file for file in old if not earlier or str(model / file) in earlier or file in written}
    is_same = replaced == set(written) and all(sha256(place / file) == sha256(built / file) for file in written)
    with staging(place) as new:
        for file in written:
            (new / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(built / file, new / file)
        withhold(new, 0 if model.name in WITHOUT_TEXT else read_mask(results))
        if replaced and not is_same:
            log.warning(f"Kept the earlier {model.name} in {keep(results, [model], link_or_copy)}.")
        replace(new, place, replaced)
