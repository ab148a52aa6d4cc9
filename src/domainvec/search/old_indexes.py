"""Open the indexes of formats 1 and 2. Only `Index.load` and its card's format use this file."""

import itertools
import json
from operator import itemgetter

import numpy as np

from domainvec.search.keywords import Keywords
from domainvec.search.passages import Passages

# Format 2 changed only the files beside the card. Format 3 began to remember the highest number of a removed document.
UPGRADES = {1: lambda card: card, 2: lambda card: card | {"spent": 0}}


def passages_and_keywords(lines: bytes, language: str) -> tuple[Passages, Keywords]:
    """Format 1 lists no documents, and stores the scores of other terms. So both are made again from its passages."""
    documents = itertools.groupby(map(json.loads, lines.splitlines()), itemgetter("id"))
    sizes = [(name, len(list(own))) for name, own in documents]
    passages = Passages(lines, [name for name, _ in sizes], np.array([size for _, size in sizes], np.int32))
    return passages, Keywords.of((passage.searched for passage in passages), language)
