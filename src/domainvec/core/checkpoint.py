"""The state of an unfinished training, saved now and then so that a killed job loses only minutes."""

import logging
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from domainvec.errors import InputError
from domainvec.saving import save_file

log = logging.getLogger(__name__)

SECONDS_BETWEEN_SAVES = 120


class Checkpoint:
    """One ZIP file, as NumPy and torch write them, in a folder that belongs to this very training.

    Without a folder, nothing is saved.
    """

    def __init__(self, folder: Path | None, name: str) -> None:
        self.file = folder / name if folder else None
        self.saved = time.monotonic()

    def found(self) -> Path | None:
        """Give the file to resume from, unless it is missing or damaged."""
        if not self.file or not self.file.is_file():
            return None
        try:
            with zipfile.ZipFile(self.file) as archive:
                is_whole = archive.testzip() is None
        except zipfile.BadZipFile:
            is_whole = False
        if not is_whole:
            log.info("The checkpoint is damaged, so the training starts anew.")
        return self.file if is_whole else None

    def save_if_due(self, write: Callable[[Path], object], is_last: bool = False) -> None:
        """A training's last step is due sooner, since its job may have more to do."""
        wait = SECONDS_BETWEEN_SAVES / 4 if is_last else SECONDS_BETWEEN_SAVES
        if not self.file or time.monotonic() - self.saved < wait:
            return
        try:
            save_file(self.file, write)
        except InputError as error:
            log.warning(f"No checkpoint was saved in {self.file.parent}: {error.__cause__}. The training goes on.")
        self.saved = time.monotonic()
