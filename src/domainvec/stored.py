"""What every stored file shares: a format version in JSON, and CSV cells that stay text."""

import json
import re
from pathlib import Path
from typing import Any

from domainvec.errors import InputError

FORMAT = 1

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8")


def read_json(path: str | Path) -> dict[str, Any]:
    content = json.loads(Path(path).read_text(encoding="utf-8"))
    version = content.pop("format", None)
    if version != FORMAT:
        raise InputError(f"{path} has format {version}, but this domainvec reads {FORMAT}. Upgrade domainvec.")
    return content


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_cell(cell: str) -> str:
    """Undo `as_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
