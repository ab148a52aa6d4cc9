"""The shape of the tables, and that users' words stay text in each form."""

import csv
import shutil
import subprocess

import numpy as np
import pytest
from lxml import html
from markdown_it import MarkdownIt
from matplotlib.text import Text

from domainvec.paper.cell import Cell
from domainvec.paper.claims import claims
from domainvec.paper.figures import figure1
from domainvec.paper.intervals import over_runs
from domainvec.paper.layout import Bold, Underlined, markdown
from domainvec.paper.tables import claims_table, table1, table2, table3
from support.scores import planted

REPEATS = (0, 1, 3, 5, 10, 15, 20, 25, 50, 100)
WORDS = {"general": 10_000_000, "domain": 627_312}
AWKWARD = ["a_b", "50%", "x|y", "<b>", "=cmd", "a&b", "$1", "#2", "{c}", "\\par", "~^", "*x*", "[1]", "café", "日本"]
SURVEY = (
    "interpol-d100-l0.5",
    {"[x]": {"domain": [(word, 0.5) for word in AWKWARD], "general": [], "interpol": [("b", -0.25)]}},
)


def grid(noise=0.0):
    means = {"tfidf": 0.9}
    for dim, bonus in ((100, 0.05), (200, 0), (300, 0)):
        means |= {f"domain-d{dim}": 0.6, f"general-d{dim}": 0.5, f"concat-d{dim}": 0.55, f"svd-d{dim}": 0.8}
        means |= {f"fusion-d{dim}-n{n}": 0.58 if n == 15 else 0.5 for n in REPEATS}
        means |= {f"interpol-d{dim}-l{w}": mean + bonus for w, mean in ((0.0, 0.7), (0.4, 0.65), (1.0, 0.5))}
    return planted(means, noise=noise)


def test_table_1_chooses_above_zero_and_marks_the_best_of_the_papers_methods():
    rows = table1(grid()).rows
    assert [row[1] for row in rows[:5]] == ["DOMAIN", "GENERAL", "CONCAT", "FUSION (N = 15)", "INTERPOL (λ = 0.4)"]
    assert [row[0] for row in rows if isinstance(row[3], Bold)] == [300, 200, 100]
    assert [(row[0], row[3]) for row in rows if isinstance(row[3], Underlined)] == [(100, "0.7000 ± 0.000")]
    assert [row[1] for row in rows[15:]] == [*["Rival: SVD"] * 3, "Rival: TF-IDF"]


def test_table_1_scores_each_runs_own_choice_and_shows_the_lower_median():
    scores = planted({"domain-d8": 0, "interpol-d8-l0.2": 0.5, "interpol-d8-l0.8": 0.3}, runs=2, noise=0)
    scores.values[Cell.parse("interpol-d8-l0.8")]["dev_f1"][:] = [0.9, 0.1]
    assert table1(scores).rows[1][1:4] == ["INTERPOL (λ = 0.2)", "0.7000 ± 0.283", "0.4000 ± 0.141"]


def test_the_tuned_column_of_table_1_chooses_by_the_tuned_score_on_dev():
    scores = planted({"domain-d8": 0, "interpol-d8-l0.2": 0.5, "interpol-d8-l0.8": 0.3}, runs=1, noise=0)
    scores.values[Cell.parse("interpol-d8-l0.8")]["dev_tuned_f1"][:] = 0.9
    assert table1(scores).rows[1][1:] == ["INTERPOL (λ = 0.2)", "0.5000", "0.5000", "0.3000"]


def test_table_2_has_the_papers_percent_domain_row():
    shares, *dims = table2(grid(), WORDS).rows
    assert " ".join(shares) == "% domain 0 6.27 18.82 31.37 62.73 94.10 125.46 156.83 313.66 627.31"
    bold = [[n for n, entry in zip(REPEATS, row[1:], strict=True) if isinstance(entry, Bold)] for row in dims]
    assert bold == [[15]] * 3


def test_table_2_explains_n_0_only_if_it_has_that_column():
    assert "N = 0" in markdown(table2(grid(), WORDS))
    without = planted({"domain-d8": 0.6, "fusion-d8-n1": 0.5, "fusion-d8-n3": 0.5})
    assert "N = 0" not in markdown(table2(without, WORDS))


def test_figure_1_draws_lambda_and_the_papers_other_methods_as_lines():
    axes = figure1(grid()).axes[0]
    np.testing.assert_allclose(axes.lines[0].get_xydata(), [[0, 0.7], [0.4, 0.65], [1, 0.5]])
    heights = {"DOMAIN": 0.6, "GENERAL": 0.5, "CONCAT": 0.55, "FUSION (N = 15)": 0.58}
    assert [line.get_ydata()[0] for line in axes.lines[1:]] == pytest.approx(list(heights.values()))
    assert {label.get_text(): label.xy[1] for label in axes.texts} == pytest.approx(heights | {"INTERPOL": 0.5})


def test_lines_at_one_height_get_labels_that_do_not_overlap():
    cells = ("domain-d8", "general-d8", "concat-d8", "fusion-d8-n2", "interpol-d8-l1.0")
    figure = figure1(planted(dict.fromkeys(cells, 0.6) | {"interpol-d8-l0.5": 0.4}))
    figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in figure.axes[0].texts]
    assert len(boxes) == 5 and all(box.count_overlaps(boxes) == 1 and box.y1 < figure.bbox.y1 for box in boxes)


def test_the_blend_is_left_out_of_table_1_and_figure_1():
    scores = planted({"domain-d8": 0.6, "interpol-d8-l0.2": 0.5, "blend": 0.4})
    assert "DOMAIN" in markdown(table1(scores)) and "BLEND" not in markdown(table1(scores))
    assert {label.get_text() for label in figure1(scores).axes[0].texts} == {"INTERPOL", "DOMAIN"}


def test_words_stay_text_in_markdown_and_a_missing_word_is_a_marked_gap():
    page = html.fromstring(MarkdownIt("commonmark").enable("table").render(markdown(table3(*SURVEY))))
    assert [cell.text for cell in page.xpath("//td[2]")] == AWKWARD
    assert page.xpath("//td[4]")[0].text == "(not in vocabulary)"


def test_words_stay_text_in_a_spreadsheet(tmp_path):
    table3(*SURVEY).write([tmp_path / "t.csv"])
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text(encoding="utf-8").splitlines()))
    assert [row["neighbor"] for row in rows[:15]] == [word.replace("=cmd", "'=cmd") for word in AWKWARD]
    assert rows[-1]["cosine"] == "-0.25"


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
def test_the_latex_compiles_fits_the_page_and_shows_each_word(tmp_path):
    scores = grid(0.02)
    tables = [
        table1(scores),
        table2(scores, WORDS),
        table3(*SURVEY),
        claims_table(claims(scores, over_runs(scores), True)),
    ]
    for number, table in enumerate(tables):
        table.write([tmp_path / f"t{number}.tex"])
    inputs = "".join(rf"\input{{t{number}}}" for number in range(len(tables)))
    (tmp_path / "a.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}")
    built = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert built.returncode == 0, built.stdout
    assert "Overfull" not in built.stdout and "too large" not in built.stdout
    text = subprocess.check_output(["pdftotext", "-layout", "a.pdf", "-"], cwd=tmp_path, text=True)
    assert all(word in text for word in ["50%", "x|y", "<b>", "=cmd", "a&b", "#2", "{c}", "\\par", "[1]", "[U+65E5]"])
