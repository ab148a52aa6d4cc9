"""Nearest words in the spaces of Table 3, and the words whose meaning the domain changes most."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import unit
from domainvec.core.tokeniser import fold, is_word
from domainvec.errors import InputError
from domainvec.paper.cell import Cell
from domainvec.paper.recipe import Recipe
from domainvec.read.space import Space
from domainvec.stored import FileFormat

Neighbors = list[tuple[str, float]]

CHOSEN = 3  # So many words get their neighbours shown, if the study names none.
CHOSEN_FROM = 200  # They are chosen among so many of the most frequent words.
SHIFTED = 15  # So many words get their change of meaning shown.
FREQUENT = 3000  # The first so many words of a space count as frequent.
WELL_KNOWN = 20_000  # A word of a later rank has too poor a vector to have lost a meaning.

# Function words are told by their frequency, and by that of the words nearest to them, their *company*.
COMMONEST = 100  # The first so many words count as function words.
COMMONEST_SHARE = 1 / 15  # In a small vocabulary, only this share of the words does.
COMPANY = 10  # A word's company is so many of its nearest words.
COMMON_COMPANY_SHARE = 0.25  # This share of the words, those with the most frequent company, counts too.


class Survey(TypedDict):
    cell: str
    files: dict[str, str]  # where `look_up` finds the spaces
    settings: dict[str, Any]
    words: dict[str, dict[str, Neighbors]]  # by word and space
    shifted: list[dict[str, Any]]


SURVEY = FileFormat[Survey]()


def nearest(space: Space, word: str, count: int = 10) -> Neighbors:
    """Find the closest other words by cosine, punctuation aside. A word that the space lacks has none."""
    word = "_".join(fold(word).split())
    if not len(vector := space.subset([word]).matrix):
        return []
    lengths = np.sqrt(np.einsum("ij,ij->i", space.matrix, space.matrix))
    cosines = space.matrix @ unit(vector[0]) / np.maximum(lengths, 1e-12)
    found: Neighbors = []
    for row in np.argsort(-cosines, kind="stable"):
        if len(found) == count:
            break
        if space.words[row] != word and is_word(space.words[row]):
            found.append((space.words[row], round(float(cosines[row]), 4)))
    return found


def compare(shown: Recipe, words: Iterable[str], cap: int, count: int = 10) -> dict[str, dict[str, Neighbors]]:
    """Find each word's neighbours in the spaces behind a cell, and in the cell."""
    words = list(words)
    spaces = {name: space for name, space in shown.parts.spaces.items() if name != shown.cell.method}
    spaces[shown.cell.method] = shown.build_all(shown.parts.spaces["domain"].index, cap, also=set(map(fold, words)))
    return {word: {name: nearest(space, word, count) for name, space in spaces.items()} for word in words}


def _frequent_words(space: Space) -> list[str]:
    return [word for word in space.words[:FREQUENT] if word.isalpha() and len(word) > 2]


def _rarity_of_company(words: list[str], space: Space) -> NDArray[np.float64]:
    """Give each word the mean log rank of the frequent words that lie nearest to it."""
    frequent = space.matrix[:FREQUENT]
    centre = frequent.mean(axis=0)
    cosines = unit(space.rows(words) - centre) @ unit(frequent - centre).T
    return np.log1p(np.argsort(-cosines, axis=1)[:, : COMPANY + 1]).mean(axis=1)  # A word's row is its rank.


def _content_words(words: list[str], space: Space) -> list[str]:
    """Leave out the function words, whose vectors move far in training without changing meaning.

    In any language, function words are the commonest, and their rarer forms lie beside those: "deine" beside "meine".
    """
    if not words:
        return []
    rarity = _rarity_of_company(words, space)
    commonest = min(COMMONEST, int(len(space.words) * COMMONEST_SHARE))
    least = np.quantile(rarity, COMMON_COMPANY_SHARE)
    return [word for word, rare in zip(words, rarity, strict=True) if space.index[word] >= commonest and rare >= least]


def shifted_words(shown: Recipe) -> list[dict[str, Any]]:
    """Find the frequent words whose general vector, carried by the cell's map, lies farthest from their domain one."""
    spaces, method = shown.parts.spaces, shown.cell.method
    if not shown.parts.fit:
        return []
    in_domain = method if method in spaces else "domain"
    in_general = next(name for name in spaces if name not in ("domain", method))
    domain, general = spaces[in_domain], spaces[in_general]
    well_known = set(general.words[:WELL_KNOWN])
    words = [word for word in _frequent_words(domain) if word in well_known]
    if general.pieces:  # A word in several pieces had no meaning to lose.
        whole = [word for word in words if len(general.pieces.ids(word)) == 1]
        words = whole if len(whole) >= SHIFTED else words
    words = _content_words(words, general)
    carried = Space(words, general.rows(words)).mapped(shown.parts.fit).matrix
    cosines = np.sum(unit(domain.rows(words)) * unit(carried), axis=1)
    return [
        {
            "word": words[at],
            "cosine": round(float(cosines[at]), 4),
            **{name: [word for word, _ in nearest(spaces[name], words[at], 4)] for name in (in_domain, in_general)},
        }
        for at in np.argsort(cosines, kind="stable")[:SHIFTED]
    ]


def _own_words(domain: Space, shifted: list[dict[str, Any]]) -> list[str]:
    """Choose the words that changed most, or else the frequent ones that are least like function words."""
    if shifted:
        return [entry["word"] for entry in shifted[:CHOSEN]]
    words = _content_words(_frequent_words(domain), domain)[:CHOSEN_FROM]
    return [words[at] for at in np.argsort(-_rarity_of_company(words, domain), kind="stable")[:CHOSEN]]


def survey(cell: str, files: Mapping[str, str], settings: Mapping[str, Any], results: Path) -> Survey:
    """Make the content of `neighbors.json`, and choose some words if the settings name none."""
    recipe = Recipe.load(Cell.parse(cell), files, settings)
    shifted = shifted_words(recipe)
    words = settings["words"]
    if words is None:
        words = _own_words(recipe.parts.spaces["domain"], shifted)
    return {
        "cell": cell,
        "files": {name: Path(path).relative_to(results).as_posix() for name, path in files.items()},
        "settings": dict(settings),
        "words": compare(recipe, words, settings["cap"]),
        "shifted": shifted,
    }


def look_up(results: Path, word: str, count: int) -> dict[str, Neighbors]:
    if not (results / "neighbors.json").is_file():
        raise InputError(f"{results} is not the folder of a finished study. Give results/NAME, after running it.")
    saved = SURVEY.read(results / "neighbors.json")
    files = {name: results / path for name, path in saved["files"].items()}
    if not all(path.exists() for path in files.values()):
        raise InputError(f"{results} lacks its work folder, which holds the vectors. Run the study again.")
    recipe = Recipe.load(Cell.parse(saved["cell"]), files, saved["settings"])
    return compare(recipe, [word], saved["settings"]["cap"], count)[word]
