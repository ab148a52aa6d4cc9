"""The estimators take the columns of pandas, Polars and Arrow."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from domainvec import DomainVectors, InputError, TextClassifier
from support import world

pytestmark = pytest.mark.slow
TOPICS = ["zoo", "net", "sky"]
TEXTS = world.documents(1, TOPICS, 90, words=6)
NEW = world.documents(2, TOPICS, 3, words=8)
QUICK = {"runs": 1, "epochs": 4}


@pytest.fixture(scope="module")
def vectors():
    return DomainVectors(dim=8).fit(world.documents(0, TOPICS, 600))


@pytest.mark.parametrize(
    "form",
    [list, pd.Series, pl.Series, pa.array, lambda a: pl.DataFrame({"a": a}), lambda a: pd.array(a).astype(object)],
)
def test_a_column_of_any_library_may_have_nulls(vectors, form):
    model = TextClassifier(vectors, **QUICK).fit(form([*TEXTS, None, "artba"]), form([*[1, 2, 3] * 30, 1, None]))
    assert model.predict(form([NEW[0], None, NEW[1]])).tolist() == [1, None, 2]
    assert vectors.transform(form([NEW[0], None])).any(axis=1).tolist() == [True, False]


def test_a_polars_column_of_lists_is_multilabel(vectors):
    model = TextClassifier(vectors, **QUICK).fit(TEXTS, pl.Series([["zoo"], ["net", "any"], ["sky"]] * 30))
    assert model.classes_.tolist() == ["any", "net", "sky", "zoo"]


def test_a_whole_polars_frame_is_named():
    with pytest.raises(InputError, match="table of 2 columns"):
        TextClassifier().fit(pl.DataFrame({"text": NEW, "label": TOPICS}), TOPICS)
