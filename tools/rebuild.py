"""`make tables`: rebuild results/reference/ and the docs' excerpts of it, from the saved scores alone."""

import re
from pathlib import Path

from benchmarks import summary
from benchmarks.domains import summary as domains
from domainvec.paper import figures, tables
from domainvec.paper.layout import markdown
from tools.excerpts import EXCERPTS
from tools.published import Published

# In a Markdown file, the text between `<!-- replication: table1 -->` and `<!-- end -->` is built.
EXCERPT = re.compile(r"(<!-- ([\w.-]+): (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rebuild(study: Published, folder: Path) -> None:
    built = {
        "table1": tables.table1(study.scores),
        "table3": tables.table3(study.survey["cell"], study.survey["words"]),
        "claims": tables.claims_table(study.claims),
    }
    if study.scores.series("fusion"):
        built["table2"] = tables.table2(study.scores, study.words)
    if not study.claims:
        del built["claims"]
    (folder / "tables").mkdir(exist_ok=True)
    for name, table in built.items():
        table.write([folder / f"tables/{name}.{form}" for form in ("csv", "md", "tex")])
    if "interpol" in study.scores.methods:
        (folder / "figures").mkdir(exist_ok=True)
        figure = figures.figure1(study.scores)
        figures.save(figure, [folder / f"figures/figure1.{form}" for form in ("png", "pdf")])


def main(root: Path) -> None:
    reference = root / "results/reference"
    studies = {path.parent.name: Published(path.parent) for path in reference.glob("*/scores.csv")}
    for name, study in studies.items():
        rebuild(study, reference / name)
    benchmark = domains.Benchmark(reference / "benchmark")
    domains.write(benchmark)
    summary.write(benchmark.folder)

    def excerpt(source: str, name: str) -> str:
        if source != "benchmark":
            return EXCERPTS[name](studies[source])
        return markdown(
            domains.TABLES[name](benchmark) if name in domains.TABLES else summary.TABLES[name](benchmark.folder)
        )

    def filled(mark: re.Match[str]) -> str:
        opening, source, name, closing = mark.groups()
        return f"{opening}{excerpt(source, name).strip()}\n\n{closing}"

    for page in (root / "README.md", *root.glob("docs/*.md")):
        page.write_text(EXCERPT.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")
    print(f"Rebuilt the tables and figures of: {', '.join(sorted([*studies, 'benchmark']))}")


if __name__ == "__main__":
    main(Path(__file__).parents[1])
