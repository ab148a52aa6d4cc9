"""Put a job's output in the place of the old one: in one step, and without the loss of anything that a user wrote."""

import logging
import os
import shutil
from pathlib import Path

from domainvec.data.saving import SET_ASIDE, TIMESTAMP, swap
from domainvec.running.reruns.outdated import Outdated, second_name
from domainvec.running.reruns.outputs import is_kept
from domainvec.running.reruns.receipts import Receipt, Receipts
from domainvec.stored import sha256

log = logging.getLogger(__name__)


def mend(place: Path) -> None:
    """After a kill in the midst of a swap that took several steps."""
    place = place.resolve()
    aside = place.with_name(SET_ASIDE + place.name)
    if not aside.is_dir():
        return
    if place.is_dir() and any(place.iterdir()):
        shutil.rmtree(aside)
    else:
        aside.replace(place)


def _files(path: Path) -> list[str]:
    """By their path within a folder, hidden ones and links too. A single file is "."."""
    if not path.is_dir():
        return ["."] if os.path.lexists(path) else []
    found = (file for file in path.rglob("*") if file.is_symlink() or not file.is_dir())
    return sorted(str(file.relative_to(path)) for file in found if file.name != TIMESTAMP)


def _digest(file: Path) -> str:
    return "link" if file.is_symlink() else sha256(file)


def _replace_kept(new: Path, output: Path, results: Path, receipt: Receipt) -> None:
    receipts = Receipts(results)
    mend(output)
    earlier, written = receipts.read(output), {name: [_digest(new / name)] for name in _files(new)}
    ours = earlier["files"] if earlier else {}
    # Without a receipt, a user's file cannot be told from a part of the old output, which must not mix with the new.
    added = [name for name in _files(output) if earlier and name not in ours and name not in written]
    old = {name: _digest(output / name) for name in _files(output) if name not in added}
    if old.keys() <= written.keys():
        keep = [name for name, digest in old.items() if digest not in [*ours.get(name, []), *written[name]]]
    else:  # as when a study loses its task: nothing takes the classifier's place
        keep = list(old)
    if keep:
        outdated = Outdated(results)
        outdated.keep(output / name for name in keep)
        log.info(f"Kept the earlier {output} in {outdated.folder}")
    for name in added:
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        second_name(output / name, new / name)

    # Whichever of the two a kill leaves in place, the receipt knows it.
    either = written | {name: [digest, *written.get(name, [])] for name, digest in old.items()}
    receipts.write(output, {**receipt, "files": either})
    if output.is_dir():
        shutil.copymode(output, new)
    swap(new, output.resolve() if output.is_dir() else output)
    receipts.write(output, {**receipt, "files": written})


def replace(new: Path, output: Path, results: Path, receipt: Receipt) -> None:
    """`new` is a file or folder on the output's file system. The caller clears away what is left there."""
    if is_kept(output) and output.is_relative_to(results):
        _replace_kept(new, output, results, receipt)
        return
    if output.is_relative_to(results):
        Receipts(results).write(output, receipt)
    shutil.rmtree(output, ignore_errors=True)
    new.replace(output)
