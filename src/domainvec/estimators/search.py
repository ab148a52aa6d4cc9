"""`SearchIndex`, which builds the index that a study exports."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from domainvec.data.saving import save_folder
from domainvec.data.text.passages import passages_given
from domainvec.errors import whole_number
from domainvec.estimators.vectors import MAX_SEED, DomainVectors, vectors_for
from domainvec.model.arrays import Matrix
from domainvec.model.languages import language_named


class SearchIndex(BaseEstimator):
    """Search documents by their words (BM25) and by their meaning at once. It needs no labels and no queries.

    Args:
        vectors: Fitted `DomainVectors` are used as they are, in clones too. Others, or None, are fitted to the text.
        language: For the stemmer and the stop words, such as "german" or "de". By default the documents tell it.
        seed: The same seed gives the same index.

    >>> index = SearchIndex(vectors).fit(documents, ids=ids)
    >>> for hit in index.search("heat flow in slabs", count=3):
    ...     print(hit.id, hit.score, hit.place, hit.passage)
    >>> index.save("index")
    """

    def __init__(self, vectors: DomainVectors | None = None, *, language: str | None = None, seed: int = 0) -> None:
        self.vectors, self.language, self.seed = vectors, language, seed

    def fit(self, documents: Iterable[str] | str | Path, ids: Iterable[str | int] | None = None) -> Self:
        """Index documents. A long one is cut into passages, and is found by its best one.

        Args:
            documents: Texts, or the path of a file or folder, which is read as a study's `domain` is.
            ids: A string or whole number for each text. By default it is the text's position.

        Returns:
            This index, fitted. `language_` has the language that it uses.
        """
        from domainvec.vectors.indexing import build_index  # bm25s is slow to import

        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        language = None if self.language is None else language_named(self.language)
        passages = passages_given(documents, ids)
        self.vectors_ = vectors_for(self.vectors, passages.texts(), seed)
        fitted = self.vectors_._fitted
        with threadpool_limits(1):
            self._index = build_index(passages, fitted.encoder, bool(fitted.distilled), language, seed)
        self.language_ = self._index.keywords.language
        return self

    def search(self, query: str | Iterable[str], count: int = 10) -> Any:
        """Find the documents that best match a query.

        Args:
            query: One query, or a list of them.
            count: How many hits to give at most.

        Returns:
            The hits, best first, or a list of hits for each query. A hit is the pair (id, score), with a score from
            0 to 1. It also has the document's best `passage`, and that passage's `place`. A query has no hits if it
            is empty, or if the index knows no part of it.
        """
        check_is_fitted(self)
        return self._index.search(query, count)

    def transform(self, X: Iterable[str]) -> Matrix:
        """Turn texts into the vectors that the index searches by, for use in another engine.

        Args:
            X: Documents or queries.

        Returns:
            A row of length 1 for each text. A text without a known token gets zeros.
        """
        check_is_fitted(self)
        return self._index.transform(X)

    def save(self, folder: str | Path) -> None:
        """Write the index, for `domainvec.load` and `domainvec search`. It holds the documents' whole text.

        Args:
            folder: Where to write. An earlier save there is replaced.
        """
        from domainvec.model.index import CARD

        check_is_fitted(self)
        save_folder(Path(folder).expanduser(), CARD, self._index.write)
