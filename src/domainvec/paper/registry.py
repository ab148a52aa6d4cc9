"""The table of all methods. It begins with the paper's, and rivals from outside this package join it."""

from collections.abc import Mapping

from domainvec.paper import methods, projections
from domainvec.paper.method import Method

METHODS: dict[str, Method] = {}
MODULE_OF: dict[str, str] = {}  # the module that defines each, so that an edit there reruns its cells alone


def register(module: str, defined: Mapping[str, Method]) -> None:
    """Add a module's methods. Tables list them in the order in which they were added."""
    METHODS.update(defined)
    MODULE_OF.update(dict.fromkeys(defined, module))


register(methods.__name__, methods.METHODS)
register(projections.__name__, projections.METHODS)
