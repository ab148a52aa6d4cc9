"""What a study's plan must know of its task before any job: how it is split, and whether it can be scored."""

import hashlib
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from domainvec.errors import InputError
from domainvec.read.files.locate import Inputs, paths
from domainvec.settings import FOLDS, Source, Study

CACHE = Path(".snakemake/domainvec")  # it is not among the results, since a dry run leaves those alone


class Preview(NamedTuple):
    split: str
    fold_count: int = FOLDS
    labels_needed: int = 0
    labels: int = 0


def _read(sources: list[Source], split: str | None) -> Preview:
    # Most launches find the answer in the cache, so they need not import the reader.
    from domainvec.read.labels.labelled import read_sentences
    from domainvec.read.labels.splitting import choose_split

    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)  # the job gives the warnings, once
    try:
        splitting = choose_split(sources, read_sentences(sources, split), split)
    finally:
        logging.disable(disabled)
    return Preview(splitting.kind, splitting.fold_count, splitting.labels_needed(), len(splitting.examples))


def preview(study: Study, inputs: Inputs, digest: Callable[[], str]) -> Preview:
    """`digest` gives the digest of the user's files and of the code that reads them.

    A task that is not at hand yet is taken to be ordinary. So is a faulty one, whose job will name the fault.
    """
    sources, unread = inputs.sources["task"], Preview(study.split_kind)
    if not sources or not all(any(paths(str(source.path))) for source in sources):
        return unread
    file = CACHE / f"{study.name}.json"
    try:
        stamps = [(stat.st_size, stat.st_mtime_ns) for stat in (Path(path).stat() for path in inputs.files("task"))]
        key = hashlib.sha256(repr((digest(), stamps, inputs.dump("task"), study.asked_split)).encode()).hexdigest()
        with suppress(OSError, ValueError, KeyError):
            return Preview(*json.loads(file.read_bytes())[key])
        found = _read(sources, study.asked_split)
    except (InputError, OSError):
        return unread
    with suppress(OSError):
        CACHE.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({key: found}), encoding="utf-8")
    return found
