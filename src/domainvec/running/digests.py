"""Digests for a rule's `params`, so that a job reruns exactly when its code or the user's files change.

Snakemake sees neither an edit to an imported module nor one inside a folder, yet takes a reinstalled script
for a changed one.
"""

import ast
import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from domainvec.data.files.locate import hidden_in, paths
from domainvec.model.members import MEMBERS
from domainvec.running.contents import contents

PACKAGE = Path(__file__).parents[1]
# What these decide reaches a job through its params and inputs, or does not change its result.
# So a new key or method reruns nothing. After changing how they print a name, use --forcerun.
NEUTRAL = (
    *("study", "errors", "stored", "data.progress", "running.job"),
    *("methods.cell", "methods.plan", "methods.method", "methods.axes"),
)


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
    if "model.members" in imported:  # its table imports each row by name
        imported += tuple(f"model.members.{name}" for name in ("__init__", *MEMBERS))
    for name in imported:
        module = PACKAGE / f"{name.replace('.', '/')}.py"
        if (
            name not in seen
            and not f"{name}.".startswith(tuple(f"{neutral}." for neutral in NEUTRAL))
            and module.is_file()
        ):
            seen.add(name)
            yield from _code(module, seen)


def code_digest(script: Path, methods: Iterable[str] = (), unused: Collection[str] = ()) -> str:
    """Of a script, the files of these methods, and all the modules that they reach, less those that are unused."""
    seen = set(unused)
    files = [script, *(PACKAGE / f"methods/{name}.py" for name in sorted(set(methods)))]
    return hashlib.sha256("\n".join(code for file in files for code in _code(file, seen)).encode()).hexdigest()[:16]


def data_digest(sources: Sequence[str]) -> str:
    """Of the names and contents of the sources' files."""
    digest = hashlib.sha256()
    for source in sources:
        files = (path for path in paths(source) if not hidden_in(Path(source), path))
        for path, content in contents(source, files).items():
            digest.update(bytes(path) + b"\0" + content.encode())
    return digest.hexdigest()[:16]
