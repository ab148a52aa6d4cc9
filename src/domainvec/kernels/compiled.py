"""numba kernels whose machine code is kept in the user's cache folder. A cache that fails only costs time."""

import functools
import hashlib
import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs

from domainvec.kernels.simd import FEATURES

Kernel = Callable[..., Any]
config: Any = numba.config


def _digest(function: Kernel, uses: tuple[Any, ...]) -> str:
    sources = [Path(inspect.getfile(part)).read_bytes() for part in (compiled, function, *uses)]
    constants = inspect.getclosurevars(function).nonlocals
    return hashlib.sha256(repr((sources, constants, FEATURES, numba.__version__)).encode()).hexdigest()[:16]


def _cached(jit: Callable[..., Any], function: Kernel) -> Any:
    """Give numba our cache folder for this one function. By itself it would write into the package."""
    callers = config.CACHE_DIR
    config.CACHE_DIR = str(Path(callers or platformdirs.user_cache_dir("domainvec"), "kernels"))
    try:
        return jit(function, cache=True)
    except RuntimeError:  # numba can write to no folder
        return jit(function)
    finally:
        config.CACHE_DIR = callers


def compiled(*uses: Any, fastmath: bool = False) -> Callable[[Kernel], Kernel]:
    """Compile a function as `numba.njit` does. `uses` are the other modules of ours whose code it takes in."""
    jit = functools.partial(numba.njit, nogil=True, error_model="numpy", fastmath=fastmath)

    def decorate(function: Kernel) -> Kernel:
        # numba names its files after the function. Under one name, it would overlook an edit to an imported module,
        # and could swap two variants that two jobs save at the same moment.
        function.__qualname__ += f"_{_digest(function, uses)}"
        kernel = _cached(jit, function)

        @functools.wraps(kernel, updated=())
        def call(*arguments: Any) -> Any:
            nonlocal kernel
            try:
                return kernel(*arguments)
            except (OSError, EOFError, pickle.UnpicklingError):  # the disk is full, or a cached file is damaged
                with suppress(OSError):
                    kernel.recompile()  # this empties its cache, so that the next job fills it anew
                kernel = jit(function)
                return kernel(*arguments)

        return call

    return decorate
