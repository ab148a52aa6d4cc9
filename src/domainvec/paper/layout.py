"""A table, and how it is written as CSV, Markdown, LaTeX and terminal text.

pandas' writers are not used, since none of them escapes all that a user's words may hold.
"""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from domainvec.errors import printable
from domainvec.read.spreadsheets import as_text


class Bold(str):
    """An entry that stands out. The terminal gives it a star."""


class Underlined(Bold):
    """An entry that stands out among the bold ones."""


def bold_if(condition: bool, text: str) -> str:
    return Bold(text) if condition else text


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    blocks: Sequence[Sequence[Sequence[object]]]  # groups of rows, with a line between them
    notes: Sequence[str] = ()
    columns: Sequence[str] = ()  # The CSV form is for programs, so it has its own columns and holds plain numbers.
    records: Sequence[Sequence[object]] = ()

    @property
    def rows(self) -> list[Sequence[object]]:
        return [row for block in self.blocks for row in block]

    def write(self, paths: Sequence[Path]) -> None:
        """Write the table to each path, in the form that its suffix names."""
        for path in paths:
            with path.open("w", encoding="utf-8", newline="") as stream:
                if path.suffix == ".csv":
                    rows = (map(_csv_entry, record) for record in (self.columns, *self.records))
                    csv.writer(stream, lineterminator="\n").writerows(rows)
                else:
                    stream.write({".md": markdown, ".tex": latex}[path.suffix](self))


def _csv_entry(entry: object) -> object:
    if isinstance(entry, float):
        return round(float(entry), 6)
    return as_text(entry) if isinstance(entry, str) else entry


def _aligned(table: Table, spell: Callable[[object], str]) -> list[list[str]]:
    """Spell the header and each row, and pad the entries to the width of their column."""
    rows = [[*map(spell, row)] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [[text.ljust(width) for text, width in zip(row, widths, strict=True)] for row in rows]


def _terminal_text(entry: object) -> str:
    text = re.sub(r"[\t\n]", " ", printable(str(entry)))
    return f"{text} *" if isinstance(entry, Bold) else text


def terminal(table: Table) -> str:
    lines = ("  ".join(row).rstrip() for row in _aligned(table, _terminal_text))
    return "\n".join([printable(table.caption), "", *lines])


def _markdown_text(entry: object) -> str:
    text = re.sub(r"([\\`*_\[\]<>|~$&#])", r"\\\1", printable(" ".join(str(entry).split())))
    text = f"**{text}**" if isinstance(entry, Bold) else text
    return f"<ins>{text}</ins>" if isinstance(entry, Underlined) else text


def markdown(table: Table) -> str:
    header, *rows = _aligned(table, _markdown_text)
    lines = [f"| {' | '.join(row)} |" for row in (header, ["-" * max(len(name), 1) for name in header], *rows)]
    return "\n\n".join([_markdown_text(table.caption), "\n".join(lines), *map(_markdown_text, table.notes)]) + "\n"


_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: "{" + mark + "}" for mark in "[]*"},  # After \\, these would be read as its arguments.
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


def _latex_mark(mark: str) -> str:
    if mark in _LATEX or " " <= mark <= "~" or mark.lower() in _PDFLATEX_LETTERS:
        return _LATEX.get(mark, mark)
    return rf"\unichar{{{mark if mark.isprintable() else ''}}}{{{ord(mark):04X}}}"


def _latex_text(entry: object) -> str:
    text = "".join(map(_latex_mark, " ".join(str(entry).split())))
    text = rf"\textbf{{{text}}}" if isinstance(entry, Bold) else text
    return rf"\underline{{{text}}}" if isinstance(entry, Underlined) else text


def latex(table: Table) -> str:
    """Give a float for `\\input` that needs no package. A long table continues in further floats."""
    pages: list[list[str]] = [[]]
    for block in table.blocks:
        if pages[-1] and len(pages[-1]) + len(block) > 45:
            pages.append([])
        pages[-1] += [" & ".join(map(_latex_text, row)) + r" \\" for row in block] + [r"\hline"]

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
