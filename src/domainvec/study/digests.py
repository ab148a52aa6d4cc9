"""Digests of a job's settings, its code and the user's files, so that it reruns exactly when one of them changes.

Snakemake sees neither an edit to an imported module nor one inside a folder, yet takes a reinstalled script
for a changed one.
"""

import ast
import gzip
import hashlib
import json
import os
import time
import uuid
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from domainvec.paper.cell import MODULE_OF
from domainvec.read.files.locate import visible_files
from domainvec.stored import sha256

PACKAGE = Path(__file__).parents[1]
# What these decide reaches a job through its params and inputs, or does not change its result.
# So a new key or method reruns nothing. After changing how they print a name, use --forcerun.
NEUTRAL = (
    *("settings", "errors", "stored", "progress", "saving"),
    *("study.job", "study.job_records", "study.replacing", "study.plan", "study.rivals"),
    *("paper.cell", "paper.method"),
)
# The digest of each of the user's files is kept here until its inode changes.
CACHE = Path(".snakemake/domainvec/digests")
# A second edit within one tick of the file system's clock leaves the times alone. FAT has the longest tick.
TICK_NS = 2_000_000_000


def _spelled(node: object) -> object:
    """A syntax tree as lists. `ast.unparse` and `ast.dump` differ between versions of Python."""
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return ["JoinedStr", [_spelled(part) for part in node.values if getattr(part, "value", None) != ""]]
    if isinstance(node, ast.AST):
        return [type(node).__name__, {name: _spelled(value) for name, value in ast.iter_fields(node) if value}]
    return [_spelled(item) for item in node] if isinstance(node, list) else node


@cache
def _parsed(path: Path) -> tuple[str, tuple[str, ...]]:
    """A module's code without comments, docstrings or layout, and what it may import from this package."""
    tree = ast.parse(path.read_bytes())
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
        elif isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
    ours = tuple(name.removeprefix("domainvec.") for name in imported if name.startswith("domainvec."))
    template = path.with_suffix(".html")
    return repr(_spelled(tree)) + (template.read_text(encoding="utf-8") if template.exists() else ""), ours


def _code(path: Path, seen: set[str]) -> Iterator[str]:
    code, imported = _parsed(path)
    yield code
    for name in imported:
        module = PACKAGE / f"{name.replace('.', '/')}.py"
        is_neutral = any(name == neutral or name.startswith(f"{neutral}.") for neutral in NEUTRAL)
        if name not in seen and not is_neutral and module.is_file():
            seen.add(name)
            yield from _code(module, seen)


def code_digest(script: Path, methods: Iterable[str] = (), unused: Collection[str] = ()) -> str:
    """Digest a script, the files of these methods, and every module that they import, except the `unused`."""
    seen = set(unused)
    modules = sorted({MODULE_OF[name].removeprefix("domainvec.") for name in methods})
    files = [script, *(PACKAGE / f"{module.replace('.', '/')}.py" for module in modules)]
    return hashlib.sha256("\n".join(code for file in files for code in _code(file, seen)).encode()).hexdigest()[:16]


def settings_digest(params: Mapping[str, object], inputs: Sequence[str]) -> str:
    """Digest a job's params, which include the digest of its code, and the names of its inputs."""
    return hashlib.sha256(json.dumps([params, inputs], sort_keys=True, default=str).encode()).hexdigest()[:16]


def _read_cache(cache: Path) -> dict[str, str]:
    """A damaged cache fails gzip's checksum, and counts as empty."""
    try:
        return dict(json.loads(gzip.decompress(cache.read_bytes())))
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        return {}


def _write_cache(cache: Path, digests: dict[str, str]) -> None:
    partial = cache.with_name(f".{uuid.uuid4().hex}")  # the nodes of a cluster may write at once
    with suppress(OSError):
        cache.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(gzip.compress(json.dumps(digests).encode(), compresslevel=1))
            partial.replace(cache)
        finally:
            partial.unlink(missing_ok=True)


def _contents(source: str | Path, files: Iterable[Path]) -> dict[Path, str]:
    """The SHA-256 of each of a source's files. No program can set an inode's change time, so every edit shows."""
    cache = CACHE / hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
    known = _read_cache(cache)
    settled = {}  # the digests of the files that are too old to change unseen
    found = {}
    for file in files:
        now = time.time_ns()
        status = file.stat()
        state = f"{file} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        try:
            found[file] = known.get(state) or sha256(file)
        except PermissionError:  # the job that reads the file will say so
            found[file] = "unreadable"
        else:
            if now - status.st_ctime_ns > TICK_NS:
                settled[state] = found[file]
    if settled != known:
        _write_cache(cache, settled)
    return found


def data_digest(sources: Sequence[str]) -> str:
    """Digest the names and contents of the sources' files."""
    digest = hashlib.sha256()
    for source in sources:
        for path, content in _contents(source, visible_files(source)).items():
            digest.update(bytes(path) + b"\0" + content.encode())
    return digest.hexdigest()[:16]
