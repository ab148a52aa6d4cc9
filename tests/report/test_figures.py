from domainvec.methods import METHODS
from domainvec.report.figures import style


def test_no_two_methods_share_a_colour():
    assert len({style(method)[0] for method in METHODS}) == len(METHODS)
