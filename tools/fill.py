"""Rebuild the published tables and figures, and fill in the docs. It needs only results/reference/."""

import re
from pathlib import Path

from benchmarks import plan
from domainvec.paper import figures, tables
from tools import quality, speed
from tools.excerpts import EXCERPTS
from tools.published import Published
from tools.rows import Rows, not_yet

# In a Markdown file, the text between `<!-- replication: table1 -->` and `<!-- end -->` is built.
EXCERPT = re.compile(r"(<!-- (\w+): (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rebuild(study: Published) -> None:
    built = {
        "table1": tables.table1(study.scores),
        "table3": tables.table3(study.survey["cell"], study.survey["words"]),
    }
    if study.scores.series("fusion"):
        built["table2"] = tables.table2(study.scores, study.words)
    if study.claims:
        built["claims"] = tables.claims_table(study.claims)
    (study.folder / "tables").mkdir(exist_ok=True)
    for name, table in built.items():
        table.write([study.folder / f"tables/{name}.{form}" for form in ("csv", "md", "tex")])
    if "interpol" in study.scores.methods:
        (study.folder / "figures").mkdir(exist_ok=True)
        figure = figures.figure1(study.scores)
        figures.save(figure, [study.folder / f"figures/figure1.{form}" for form in ("png", "pdf")])


def main() -> None:
    studies = {path.parent.name: Published(path.parent) for path in plan.REFERENCE.glob("*/scores.csv")}
    for study in studies.values():
        rebuild(study)
    rows = Rows(plan.REFERENCE / "benchmark/rows.csv")
    speed.save_figure(rows)

    def filled(mark: re.Match[str]) -> str:
        opening, source, name, closing = mark.groups()
        if source == "benchmark":
            excerpt = (quality.EXCERPTS | speed.EXCERPTS)[name](rows)
        else:
            excerpt = EXCERPTS[name](studies[source]) if source in studies else not_yet(source)
        return f"{opening}{excerpt.strip()}\n\n{closing}"

    for page in (Path("README.md"), *Path("docs").glob("*.md")):
        page.write_text(EXCERPT.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
