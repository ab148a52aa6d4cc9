"""numba kernels whose machine code is kept in the user's cache folder.

numba's own cache writes into the package, fails on a full disk, overlooks an edit to an imported module, and can
swap two variants of a kernel that are saved at the same moment. Here each variant is one file, named by all that it
depends on. Where that file cannot be read or written, the kernel is simply compiled again.
"""

import hashlib
import inspect
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class _Cache(NullCache):
    def __init__(self, function: Callable[..., Any], uses: tuple[Any, ...]) -> None:
        self.name = function.__name__
        sources = [Path(inspect.getfile(part)).read_bytes() for part in (compiled, function, *uses)]
        self.made_from = sources, [cell.cell_contents for cell in function.__closure__ or ()]

    def _path(self, signature: Any, context: Any) -> Path:
        facts = self.made_from, signature, context.codegen().magic_tuple(), numba.__version__, sys.version
        folder = numba.config.CACHE_DIR or platformdirs.user_cache_dir("domainvec")  # type: ignore[attr-defined]
        return Path(folder, "kernels", f"{self.name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}")

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            saved = pickle.loads(self._path(signature, context).read_bytes())
        except Exception:  # unpickling a damaged file can raise anything
            return None
        rtsys.initialize(context)  # all that machine code needs; numba's cache would load the whole compiler
        return CompileResult._rebuild(context, *saved)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            path = self._path(signature, result.target_context)
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                Path(folder, path.name).write_bytes(dumps(result._reduce()))
                Path(folder, path.name).replace(path)


def compiled(*uses: Any, fastmath: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`. `uses` are the other modules of ours whose code the kernel takes in."""

    def decorate(function: Callable[..., Any]) -> Any:
        kernel: Any = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
        kernel._cache = _Cache(function, uses)
        return kernel

    return decorate
