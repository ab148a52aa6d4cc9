"""The table of the blend's members. A row names a module of this package, which defines `MEMBER`."""

from importlib import import_module

from domainvec.model.members.member import Member

ROWS = (
    "cnn",
    "mean",
    "tfidf",
    "distilled",
    "encoder",
)

MEMBERS: dict[str, type[Member]] = {name: import_module(f"{__name__}.{name}").MEMBER for name in ROWS}
