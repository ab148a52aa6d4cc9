"""Equations 3 to 5, and the rivals that combine vectors."""

import numpy as np
import pytest
from scipy.stats import ortho_group
from sklearn.cross_decomposition import CCA
from sklearn.decomposition import PCA

from domainvec.errors import InputError
from domainvec.paper.equations import align
from domainvec.paper.neighbors import compare, shifted_words
from domainvec.read.space import Space
from domainvec.read.vocabulary import check_shared
from domainvec.settings import load_study
from domainvec.study.plan import Plan
from domainvec.study.rivals import METHODS
from support.world import recipe

WORDS = [f"w{number}" for number in range(2000)]


def space(**vectors):
    return Space(list(vectors), np.array(list(vectors.values()), np.float32))


def planted(matrix, noise=0.0):
    """A domain space that is `general @ matrix`, with its words in another order."""
    random = np.random.default_rng(0)
    general = 0.5 + random.normal(size=(len(WORDS), len(matrix))) * np.linspace(0.3, 1, len(matrix))
    domain = general @ matrix + noise * random.normal(size=(len(WORDS), matrix.shape[1]))
    return Space(WORDS[::-1], domain[::-1].astype(np.float32)), Space(WORDS, general.astype(np.float32))


RECTANGULAR = np.random.default_rng(1).normal(size=(12, 7))


def test_alignment_recovers_a_planted_linear_map():
    np.testing.assert_allclose(align(*planted(RECTANGULAR)[::-1])["matrix"], RECTANGULAR, atol=1e-4)


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 1e-4), (0.5, 0.01)])
def test_sgd_reaches_the_same_w(noise, tolerance):
    spaces = planted(RECTANGULAR, noise)[::-1]
    np.testing.assert_allclose(align(*spaces, method="sgd")["matrix"], align(*spaces)["matrix"], atol=tolerance)


def test_procrustes_recovers_a_rotation_and_leaves_its_scale():
    rotation = ortho_group.rvs(9, random_state=0)
    found = align(*planted(3 * rotation)[::-1], method="procrustes")
    np.testing.assert_allclose(found["matrix"], rotation, atol=1e-4)


SPACES = {"domain": space(bug=[1, 0], exploit=[2, 2]), "general": space(beetle=[1, 1, 1], bug=[0, 1, 2], ant=[1, 0, 0])}
W = {"matrix": np.array([[1, 0], [0, 2], [1, 1]], np.float32)}  # carries bug to [2, 4]


def vectors(cell, fit=W, vocabulary="union", cap=None):
    built = recipe(cell, SPACES, fit, vocabulary=vocabulary).build_all(SPACES["domain"].words, cap)
    return dict(zip(built.words, built.matrix.tolist(), strict=True))


def test_equation_4_on_a_worked_example():
    # 0.75 × [1, 0] + 0.25 × [2, 4]
    assert vectors("interpol-d2-l0.25") == {"bug": [1.25, 1], "exploit": [2, 2], "beetle": [2, 3], "ant": [1, 0]}
    assert vectors("interpol-d2-l1.0", vocabulary="domain") == {"bug": [2, 4], "exploit": [2, 2]}


def test_equation_5_on_a_worked_example():
    assert vectors("concat-d2") == {"bug": [1, 0, 0, 1, 2]}


def test_reverse_mixes_in_the_general_space_and_lambda_still_weighs_general():
    found = vectors("reverse-d2-l0.25", {"matrix": np.array([[4, 0, 0], [0, 1, 0]], np.float32)})
    assert found == {"bug": [3, 0.25, 0.5], "exploit": [8, 2, 0], "beetle": [1, 1, 1], "ant": [1, 0, 0]}


def test_the_export_keeps_the_most_frequent_general_only_words():
    assert list(vectors("interpol-d2-l0.5", cap=1)) == ["bug", "exploit", "beetle"]


def built(method, domain, general):
    spaces = {"domain": domain, "general": general}
    return recipe(f"{method}-d{domain.dim}", spaces, METHODS[method].map.fit(spaces, {})).build(WORDS).matrix


def test_svd_is_the_pca_of_concat():
    domain, general = planted(RECTANGULAR, 1)
    expected = PCA(7, svd_solver="full").fit_transform(np.hstack([domain.rows(WORDS), general.matrix]))
    np.testing.assert_allclose(abs(built("svd", domain, general)), abs(expected), atol=5e-3)


def test_cca_is_the_mean_of_scikit_learns_two_projections():
    domain, general = planted(RECTANGULAR, 2)
    first, second = CCA(7, max_iter=5000, tol=1e-12).fit_transform(domain.rows(WORDS), general.matrix)
    expected, found = first / first.std(axis=0) + second / second.std(axis=0), built("cca", domain, general)
    assert all(abs(np.corrcoef(expected[:, k], found[:, k])[0, 1]) > 0.999 for k in range(7))


def test_the_cap_also_holds_for_a_cell_of_one_space_and_spares_the_domains_and_the_tasks_words():
    general = recipe("general-d3", {"general": SPACES["general"]})
    assert general.build_all({"bug"}, cap=0).words == ["bug"]
    assert general.build_all({"bug"}, cap=1).words == ["beetle", "bug"]
    kept = general.build_all({"bug"}, cap=0, also={"ant"})
    assert (kept.words, kept.matrix.tolist()) == (["bug", "ant"], [[0, 1, 2], [1, 0, 0]])


STUDY = load_study(
    {"name": "x", "general": "g", "domain": "d", "task": "t", "dims": [7], "lambdas": [0.5], "repeats": [2]}
    | {"base_model": "m", "rivals": [name for name, method in METHODS.items() if method.rival and not method.blends]}
)


PAPERS = ["domain-d7", "general-d7", "concat-d7", "fusion-d7-n2", "interpol-d7-l0.5"]
CELLS, _ = Plan(STUDY).judged([*PAPERS, *Plan(STUDY).rival_grid])


@pytest.mark.parametrize("cell", [cell for cell in CELLS if cell.has_vectors], ids=str)
def test_every_method_builds_vectors_and_exports_the_ones_that_it_is_scored_on(cell):
    random = np.random.default_rng(0)
    spaces = {
        name: Space(WORDS[at * 10 : 200 + at * 10], random.normal(size=(200, 7)).astype(np.float32))
        for at, name in enumerate(Plan(STUDY).spaces(cell))
    }
    fit = cell.spec.map.fit(spaces, cell.spec.map.settings(STUDY)) if cell.spec.map else {}
    made = recipe(str(cell), spaces, fit, **cell.spec.settings(STUDY))
    task_words = WORDS[:220:3]
    scored, exported = made.build(task_words), made.build_all(WORDS[:50], cap=5, also=task_words)
    assert len(scored.words) > 60 and scored.dim >= 7 and scored.matrix.std() > 0.1
    np.testing.assert_allclose(exported.rows(scored.words), scored.matrix, atol=1e-5)
    assert [word for word in task_words if word in exported] == scored.words
    assert len(exported.words) <= 50 + 5 + len(task_words)


def test_too_few_shared_words_are_named():
    with pytest.raises(InputError, match="share 1 words, too few to align 3 dimensions"):
        check_shared(SPACES["general"].words, SPACES["domain"].words, 3)


def test_a_word_that_a_space_lacks_has_no_neighbours_there():
    found = compare(recipe("interpol-d2-l0.5", SPACES, W), ["Exploit"], cap=0)["Exploit"]
    assert found == {"domain": [("bug", 0.7071)], "general": [], "interpol": [("bug", 0.9899)]}


def test_the_word_whose_meaning_was_changed_is_the_most_shifted():
    words = [a + b + "x" for a in "abcdef" for b in "abcdef"]
    general = np.random.default_rng(0).normal(size=(36, 4)).astype(np.float32)
    domain = general * np.where(np.arange(36) == 20, -1, 1)[:, None]
    spaces = {"domain": Space(words, domain), "general": Space(words, general)}
    shown = recipe("interpol-d4-l0.5", spaces, align(spaces["general"], spaces["domain"]))
    assert shifted_words(shown)[0]["word"] == words[20]


def test_a_word_of_grammar_is_not_shown_as_changed_in_meaning():
    words = ["there", "been", *(a + b + "x" for a in "abcdef" for b in "abcdef")]
    general = np.random.default_rng(0).normal(size=(38, 4)).astype(np.float32)
    domain = general * np.where(np.arange(38) < 3, -1, 1)[:, None]
    spaces = {"domain": Space(words, domain), "general": Space(words, general)}
    shown = recipe("interpol-d4-l0.5", spaces, align(spaces["general"], spaces["domain"]))
    found = [entry["word"] for entry in shifted_words(shown)]
    assert found[0] == "aax" and not {"there", "been"} & set(found)
