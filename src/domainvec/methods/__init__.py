"""The table of methods. A row names a module of this package, which defines `METHOD`."""

from importlib import import_module

from domainvec.methods.method import Method

ROWS = (
    "domain",
    "general",
    "concat",
    "fusion",
    "interpol",
    "reverse",
    "svd",
    "cca",
    "base",
    "adapted",
    "tfidf",
    "distilled",
    "encoder",
    "blend",
)

METHODS: dict[str, Method] = {name: import_module(f"{__name__}.{name}").METHOD for name in ROWS}
