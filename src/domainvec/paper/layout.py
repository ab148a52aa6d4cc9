"""A table, and how it is written as CSV, Markdown, LaTeX and terminal text. Users' words stay text in each."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from domainvec.errors import printable
from domainvec.read.spreadsheets import as_text


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False
    underlined: bool = False


def entries(*texts: object) -> list[Entry]:
    return [Entry(str(text)) for text in texts]


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    blocks: Sequence[Sequence[Sequence[Entry]]]  # groups of rows, with a line between them
    notes: Sequence[str] = ()
    columns: Sequence[str] = ()  # of the CSV form, which holds plain numbers for programs
    records: Sequence[Sequence[Any]] = ()

    @property
    def rows(self) -> list[Sequence[Entry]]:
        return [row for block in self.blocks for row in block]

    def write(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if path.suffix == ".csv":
                with path.open("w", encoding="utf-8", newline="") as stream:
                    csv.writer(stream, lineterminator="\n").writerows(
                        map(_csv_value, record) for record in (self.columns, *self.records)
                    )
            else:
                path.write_text({".md": markdown, ".tex": latex}[path.suffix](self), encoding="utf-8")


def _csv_value(value: Any) -> Any:
    return as_text(value) if isinstance(value, str) else round(float(value), 6) if isinstance(value, float) else value


def _aligned(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [[text.ljust(width) for text, width in zip(row, widths, strict=True)] for row in rows]


def terminal(table: Table) -> str:
    rows = [table.header, *([entry.text + (" *" if entry.bold else "") for entry in row] for row in table.rows)]
    shown = [[re.sub(r"[\t\n]", " ", printable(text)) for text in row] for row in rows]
    return "\n".join([printable(table.caption), "", *("  ".join(row).rstrip() for row in _aligned(shown))])


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~$&#])", r"\\\1", printable(" ".join(text.split())))


def markdown(table: Table) -> str:
    def styled(entry: Entry) -> str:
        text = f"**{_markdown_text(entry.text)}**" if entry.bold else _markdown_text(entry.text)
        return f"<ins>{text}</ins>" if entry.underlined else text

    header, *rows = _aligned([[*map(_markdown_text, table.header)], *([*map(styled, row)] for row in table.rows)])
    lines = [f"| {' | '.join(row)} |" for row in (header, ["-" * max(len(name), 1) for name in header], *rows)]
    return "\n\n".join([_markdown_text(table.caption), "\n".join(lines), *map(_markdown_text, table.notes)]) + "\n"


_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: "{" + mark + "}" for mark in "[]*"},  # after \\ they would be arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "λ": r"$\lambda$",
    "×": r"$\times$",
    "–": "--",
    "“": "``",
    "”": "''",
}
_PDFLATEX_LETTERS = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœčšžřěłśźżńćğış")
# Other characters would stop pdfLaTeX, so there they are shown by number. XeLaTeX and LuaLaTeX set them.
_UNICODE_MACRO = r"\ifdefined\Umathchar\def\unichar#1#2{#1}\else\def\unichar#1#2{[U+#2]}\fi"


def _latex_text(text: str) -> str:
    def spell(mark: str) -> str:
        plain = " " <= mark <= "~" or mark.lower() in _PDFLATEX_LETTERS
        return _LATEX.get(mark) or (
            mark if plain else rf"\unichar{{{mark if mark.isprintable() else ''}}}{{{ord(mark):04X}}}"
        )

    return "".join(map(spell, " ".join(text.split())))


def latex(table: Table) -> str:
    """A float for `\\input`, which needs no package. A long table continues in further floats."""

    def styled(entry: Entry) -> str:
        text = rf"\textbf{{{_latex_text(entry.text)}}}" if entry.bold else _latex_text(entry.text)
        return rf"\underline{{{text}}}" if entry.underlined else text

    pages: list[list[str]] = [[]]
    for block in table.blocks:
        if pages[-1] and len(pages[-1]) + len(block) > 45:
            pages.append([])
        pages[-1] += [" & ".join(map(styled, row)) + r" \\" for row in block] + [r"\hline"]

    wide = len(table.header) > 6
    caption = _latex_text(re.sub(r"^Table \d+: ", "", table.caption))
    lines = []
    for page in pages:
        lines += [r"\begin{table}[htbp]", _UNICODE_MACRO, r"\centering"]
        lines += [r"\scriptsize\setlength{\tabcolsep}{3pt}" if wide else r"\footnotesize\setlength{\tabcolsep}{4pt}"]
        lines += [rf"\begin{{tabular}}{{{'l' * len(table.header)}}}", r"\hline"]
        lines += [" & ".join(map(_latex_text, table.header)) + r" \\", r"\hline", *page, r"\end{tabular}"]
        if page is pages[-1]:
            lines += [rf"\caption[]{{{' '.join([caption, *map(_latex_text, table.notes)])}}}"]
        lines += [r"\end{table}"]
    return "\n".join(lines) + "\n"
