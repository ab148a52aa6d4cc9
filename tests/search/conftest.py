"""A small index, fitted and saved."""

import pytest

from domainvec import DomainVectors, SearchIndex
from support.searching import DOCUMENTS, FILLER


@pytest.fixture(scope="module")
def vectors():
    return DomainVectors(dim=16, min_count=2).fit(FILLER)


@pytest.fixture(scope="module")
def index(vectors):
    return SearchIndex(vectors).fit(DOCUMENTS.values(), ids=DOCUMENTS.keys())


@pytest.fixture
def saved(index, tmp_path):
    index.save(tmp_path / "index")
    return tmp_path / "index"
