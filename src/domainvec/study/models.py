"""A study's models, `best/`, `encoder/` and `index/`, which a server may be reading while their jobs run.

Snakemake deletes a job's outputs before it starts. So the declared output is a *stamp*, such as `work/best.built`, and
the model takes the place of the old one only when it is whole.
"""

import logging
import shutil
from collections.abc import Collection
from pathlib import Path

from domainvec.permissions import read_mask, withhold
from domainvec.saving import files_in, link_or_copy, replace, staging
from domainvec.stored import sha256
from domainvec.study.outdated import keep

log = logging.getLogger(__name__)

STAMP = ".built"
# These hold no sentence, and a server may have to read them as another user.
WITHOUT_TEXT = ("best", "encoder")


def model_of(stamp: str | Path) -> Path:
    """The folder that a stamp stands for."""
    return Path(stamp).parents[1] / Path(stamp).stem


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
