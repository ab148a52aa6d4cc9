from domainvec.paper.figures import style
from domainvec.study.rivals import METHODS


def test_no_two_methods_share_a_colour():
    assert len({style(method)[0] for method in METHODS}) == len(METHODS)
