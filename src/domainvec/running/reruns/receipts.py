"""A job leaves a receipt for each output: the software that it ran on, and the digests of what it wrote.

Unlike a record, a receipt decides no rerun. It lasts as long as the files that it describes.
"""

from pathlib import Path
from typing import TypedDict

from domainvec.errors import InputError
from domainvec.running.reruns.outputs import whole
from domainvec.running.software import Software
from domainvec.stored import FileFormat


class Receipt(TypedDict):
    rule: str
    software: Software
    files: dict[str, list[str]]  # by path within the output, the digests that need no keeping


RECEIPT = FileFormat[Receipt]()


class Receipts:
    def __init__(self, results: Path) -> None:
        self.results = results

    def _path(self, output: str | Path) -> Path:
        return self.results / "work/.receipts" / f"{whole(output).relative_to(self.results)}.receipt"

    def read(self, output: str | Path) -> Receipt | None:
        try:
            return RECEIPT.read(self._path(output))
        except (FileNotFoundError, InputError):
            return None

    def write(self, output: str | Path, receipt: Receipt) -> None:
        path = self._path(output)
        path.parent.mkdir(parents=True, exist_ok=True)
        RECEIPT.write(path.with_suffix(".partial"), receipt)
        path.with_suffix(".partial").replace(path)
