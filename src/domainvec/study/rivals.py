"""The table of methods. A row names a module of this package, which defines its own `METHODS`."""

from importlib import import_module

from domainvec.paper.method import Method

ROWS = (
    "paper.methods",
    "paper.interpol",
    "paper.projections",
    "encode.adapted",
    "classify.rival_learners",
)

_BY_ROW = {row: import_module(f"domainvec.{row}").METHODS for row in ROWS}
METHODS: dict[str, Method] = {name: method for methods in _BY_ROW.values() for name, method in methods.items()}
MODULE_OF = {name: row for row, methods in _BY_ROW.items() for name in methods}
