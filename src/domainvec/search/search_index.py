"""`SearchIndex`, which builds the index that a study exports."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from domainvec.core.tokeniser import language_named
from domainvec.encode.domain_vectors import MAX_SEED, DomainVectors, vectors_for
from domainvec.errors import whole_number
from domainvec.saving import barriers
from domainvec.search.index import Index
from domainvec.search.searcher import Searcher, build_index, files_given, passages_given


class SearchIndex(Searcher, BaseEstimator):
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
        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        language = None if self.language is None else language_named(self.language)
        passages = passages_given(documents, ids).checked()
        self.vectors_ = vectors_for(self.vectors, passages.texts(), seed)
        fitted = self.vectors_._fitted
        with threadpool_limits(1):
            self._index = build_index(passages, fitted.encoder, bool(fitted.distilled), language, seed)
        self._barriers = barriers(files_given(documents))
        self.language_ = self._index.keywords.language
        return self

    def _current(self) -> Index:
        check_is_fitted(self)
        return self._index
