"""Cut a multilingual vocabulary down to the pieces that a domain's language can need."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.pieces import Pieces, id_count, parse_tokeniser, unknown_id
from domainvec.encode.scripts import ONE_LANGUAGE, main_scripts, scripts
from domainvec.read.text.corpus import Corpus, shared_counts

WHOLE = ONE_LANGUAGE  # a vocabulary up to this size is left as it is
KEPT = 32_000  # a larger vocabulary keeps so many pieces
GRAM_LENGTHS = (1, 2, 3, 4)
LIKENESS = 3  # how much a piece's likeness to the text counts, against how common it is in general

_ATOM = re.compile(r"(##)?.|<0x..>", re.DOTALL)  # a letter or a byte, from which other words can be spelled


def spellings(tokeniser: str) -> dict[int, str]:
    """The text of each piece, by id. Special and unused pieces have none."""
    parsed = parse_tokeniser(tokeniser)
    ids = sorted(at for piece, at in parsed.get_vocab().items() if not piece.startswith("[unused"))
    spelled = zip(ids, parsed.decode_batch([[at] for at in ids]), strict=True)
    return {at: bare for at, text in spelled if (bare := text.strip().removeprefix("##"))}


def _grams(text: str) -> list[str]:
    return [text[at : at + length] for length in GRAM_LENGTHS for at in range(len(text) - length + 1)]


def _likeliest(pieces: Mapping[int, str], counts: Mapping[str, float]) -> list[int]:
    """Rank the pieces by how common they are, as their ids show, and by how like the text's words they are spelled.

    So German text keeps German pieces, even those that it happens to lack, and drops Finnish ones.
    """
    from sklearn.feature_extraction.text import CountVectorizer

    ids, grams = np.array([*pieces]), CountVectorizer(analyzer=_grams)
    rows, common = grams.fit_transform(pieces.values()), 1 / (ids + 100)
    general = rows.T @ common
    own = grams.transform(f" {word}" for word in counts).T @ np.array([*counts.values()]) if counts else 0 * general
    ratios = np.log(0.1 + own / max(own.sum(), 1) / (general / general.sum()))
    likeness = rows @ ratios / (rows @ np.ones(len(ratios)))
    return ids[np.argsort(-np.log(common) - LIKENESS * likeness, kind="stable")].tolist()


def _chosen(tokeniser: str, counts: Mapping[str, float], shared: Collection[str], needed: Iterable[int]) -> set[int]:
    alphabets = main_scripts(counts)
    counts = {word: count for word, count in counts.items() if word in shared}
    used = alphabets | scripts("".join(counts))
    names = {at: piece for piece, at in parse_tokeniser(tokeniser).get_vocab().items()}
    texts = spellings(tokeniser)
    atoms = {at for at, name in names.items() if _ATOM.fullmatch(name)}
    # A byte-level vocabulary names a letter by its bytes, so there only a piece's text shows that it is one letter.
    atoms |= {at for at, text in texts.items() if len(text) == 1 and scripts(text) and "▁" not in names[at]}
    kept = {*needed, *(at for at in atoms if scripts(texts.get(at, "")) <= alphabets)}
    special = [unknown_id(tokeniser), *parse_tokeniser(tokeniser).get_added_tokens_decoder()]
    kept |= {at for at in special if at is not None}
    others = {
        at: " " * names[at].startswith(("▁", "Ġ")) + text.lower()
        for at, text in texts.items()
        if at not in kept and scripts(text) <= used
    }
    return kept.union(_likeliest(others, counts)[: max(KEPT - len(kept), 0)] if others else ())


def _merges(model: dict[str, Any], kept: set[int]) -> list[list[str]]:
    """The merges of a byte-pair model that build the kept pieces. The pieces on the way are added to `kept`."""
    ids, skip = model["vocab"], len(model["continuing_subword_prefix"] or "")
    made, parts = [ids[first + second[skip:]] for first, second in model["merges"]], defaultdict[int, list[int]](list)
    for piece, pair in zip(made, model["merges"], strict=True):
        parts[piece] += [ids[part] for part in pair]
    new = set(kept)
    while new := {part for piece in new for part in parts[piece]} - kept:
        kept |= new
    return [pair for piece, pair in zip(made, model["merges"], strict=True) if piece in kept]


def _with_only(tokeniser: str, kept: set[int]) -> tuple[str, list[int]]:
    """Cut a tokeniser to the kept pieces, and give the ids that they had.

    A text whose pieces are all kept is split as before. In another, shorter pieces take the place of the lost.
    """
    description = json.loads(parse_tokeniser(tokeniser).to_str())
    model = description["model"]
    if "merges" in model:
        model["merges"] = _merges(model, kept)
    new = {old: at for at, old in enumerate(sorted(kept))}
    if isinstance(model["vocab"], list):  # a unigram model lists its pieces
        model |= {
            "vocab": [row for at, row in enumerate(model["vocab"]) if at in new],
            "unk_id": new.get(model["unk_id"]),
        }
    else:
        model["vocab"] = {piece: new[at] for piece, at in model["vocab"].items() if at in new}
    description["added_tokens"] = [token | {"id": new[token["id"]]} for token in description["added_tokens"]]
    description["post_processor"] = None  # it names special tokens by their ids, and they are never added
    return json.dumps(description, ensure_ascii=False, separators=(",", ":")), [*new]


def pruned(
    tokeniser: str, counts: Mapping[str, float], shared: Collection[str], needed: Collection[int] = ()
) -> tuple[str, NDArray[np.intp]]:
    """The smaller tokeniser, and the id that each of its pieces had.

    Args:
        tokeniser: The content of a tokenizer.json.
        counts: How often the text has each word, in lowercase. Its main scripts keep all their single letters.
        shared: The words that three documents have. Only these decide which longer pieces are kept.
        needed: Pieces to keep in any case.
    """
    if (size := id_count(tokeniser)) <= WHOLE:
        return tokeniser, np.arange(size)
    smaller, ids = _with_only(tokeniser, _chosen(tokeniser, counts, shared, needed))
    return smaller, np.array(ids)


def pruned_pieces(pieces: Pieces, counts: Mapping[str, float], corpus: Corpus) -> Pieces:
    """`counts` are those of the corpus's words that get vectors."""
    if len(pieces.table) <= WHOLE:
        return pieces
    shared = {word for word, count in shared_counts(corpus).items() if count}
    tokeniser, ids = pruned(pieces.tokeniser, counts, shared)
    return replace(pieces, tokeniser=tokeniser, table=pieces.table[ids])
