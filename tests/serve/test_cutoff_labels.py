"""How `cutoff` reads the labels of its sample."""

import numpy as np
import pytest

from domainvec.serve.cutoffs import Sample

TEXTS = ["one", "two"]


@pytest.mark.parametrize(("no", "yes"), [(0, 1), ("0", "1"), ("0.0", "1.0"), ("False", "True")])
@pytest.mark.parametrize("form", [list, np.array])
def test_flags_mean_the_same_as_text_and_as_numbers(form, no, yes):
    sample = Sample.of(TEXTS, form([[yes, no, no], [no, yes, yes]]), ["a", "b", "c"], multilabel=True)
    assert sample.labels.tolist() == [[1, 0, 0], [0, 1, 1]]


def test_classes_whose_names_end_like_numbers_stay_apart():
    assert Sample.of(TEXTS, ["v1", "v1.0"], ["v1", "v1.0"], multilabel=False).labels.tolist() == [[1, 0], [0, 1]]


def test_a_number_is_its_class_however_it_is_written():
    assert Sample.of(TEXTS, [-1.0, "1.0"], [-1, 1], multilabel=False).labels.tolist() == [[1, 0], [0, 1]]


def test_a_label_with_a_full_stop_is_its_class_unless_the_model_has_that_very_name():
    def columns(classes):
        return Sample.of(["a", "b"], ["Billing.", "**repair**"], classes, False).labels.argmax(axis=1).tolist()

    assert columns(["repair", "billing"]) == [1, 0]
    assert columns(["repair", "Billing.", "billing"]) == [1, 0]
