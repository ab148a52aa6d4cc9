"""What the README and docs show of a published study, as Markdown, with the paper's figures beside ours."""

from collections.abc import Callable
from dataclasses import replace

from domainvec.paper import reported as paper
from domainvec.paper import tables
from domainvec.paper.claims import Claim
from domainvec.paper.intervals import corrected_t, over_runs
from domainvec.paper.layout import Table, bold_if, markdown
from domainvec.paper.scores import Scores
from domainvec.study import page
from domainvec.study.answer import on_vectors
from domainvec.study.rivals import METHODS
from tools.checks import checks, gap_entry, lambda_one
from tools.published import Published


def _papers(scores: Scores, dim: int) -> list[tables.Line]:
    return [line for line in tables.lines(scores, dim) if not line.cell.spec.rival]


def headline(study: Published) -> str:
    scores, rows = study.scores, {}
    for dim in scores.dims:
        lines = _papers(scores, dim)
        best = max(line.mean("test_f1") for line in lines)
        for line in (*lines, *tables.lines(scores, None)):
            method, ours = line.cell.spec, line.mean("test_f1")
            theirs = "" if method.rival else f" ({paper.TABLE1[dim][line.cell.method].test:.3f})"
            row = rows.setdefault(method.title, [f"Rival: {method.title}" if method.rival else method.title])
            row.append(bold_if(ours == best, f"{ours:.3f}{theirs}"))
    caption = f"Test F1, as the mean of {scores.runs} runs. The paper's single run is in brackets."
    return markdown(Table(caption, ["Model", *(f"dim {dim}" for dim in scores.dims)], [[*rows.values()]]))


def table1(study: Published) -> str:
    ours = tables.table1(study.scores)
    lines = [line for dim in study.scores.dims[::-1] for line in _papers(study.scores, dim)]
    results = [paper.TABLE1[line.dim][line.cell.method] for line in lines]
    theirs = [[f"{result.dev:.4f}", f"{result.test:.4f}", result.choice or ""] for result in results]
    theirs += [["", "", ""]] * (len(ours.rows) - len(theirs))  # the rivals
    rows = [[*row, *more] for row, more in zip(ours.rows, theirs, strict=True)]
    return markdown(replace(ours, header=[*ours.header, "Paper: dev", "test", "λ or N"], blocks=[rows]))


def table2(study: Published) -> str:
    ours = tables.table2(study.scores, study.words)
    if ours.header[1:] != [*map(str, paper.REPEATS)]:
        raise ValueError("The study's repeats are not the paper's.")
    theirs = [
        [f"Paper: dim={dim}", *(bold_if(value == max(row), f"{value:.4f}") for value in row)]
        for dim, row in paper.TABLE2.items()
    ]
    return markdown(replace(ours, blocks=[*ours.blocks, theirs]))


def table3(study: Published) -> str:
    ours = tables.table3(study.survey["cell"], study.survey["words"])
    theirs = zip(*(paper.TABLE3[name].split() for name in paper.TABLE3), strict=True)
    rows = [[*row, *words] for row, words in zip(ours.rows, theirs, strict=True)]
    header = [*ours.header, *(f"Paper: {METHODS[name].title}" for name in paper.TABLE3)]
    return markdown(replace(ours, header=header, blocks=[rows]))


def verdicts(study: Published) -> str:
    def entry(claim: Claim | None) -> str:
        if claim is None:
            return ""
        theirs = "" if claim.paper is None else f" ({claim.paper:+.3f})"
        return gap_entry(claim.interval, f", {claim.interval.verdict}{theirs}")

    shown = (claim for claim in study.claims if (claim.measure, claim.rival) == ("f1", False))
    found = {(claim.name, claim.dim): claim for claim in shown}
    dims, names = study.scores.dims, dict.fromkeys(name for name, _ in found)
    rows = [[name, *(entry(found.get((name, dim))) for dim in dims)] for name in names]
    caption = "Difference in test F1, with its 95% interval."
    if any(claim.paper for claim in found.values()):
        caption += " The paper's difference is in brackets."
    return markdown(Table(caption, ["Claim", *(f"dim {dim}" for dim in dims)], [rows]))


def beside_replication(study: Published) -> str:
    """A gain is shown where the runs pair, at the dims that both studies have."""
    small, rows = study.beside("replication"), []
    paired = study.pairs_with(small)
    for dim in study.scores.dims:
        before = {line.cell.method: line.values for line in tables.lines(small.scores, dim) if line.cell.dim == dim}
        for line in tables.lines(study.scores, dim):
            row, old = [str(dim), line.model], before.get(line.cell.method)
            for column in ("test_f1", "test_tuned_f1"):
                new = line.values[column]
                row.append(f"{new.mean():.3f}")
                if paired:
                    row.append(gap_entry(corrected_t(new - old[column])) if old else "")
            rows.append(row)
    if not paired:
        return markdown(Table("Test F1 with all the text.", ["dim", "Model", "Test", "Test, tuned"], [rows]))
    caption = "Test F1 with all the text, and its gain over the replication, with a 95% interval."
    return markdown(Table(caption, ["dim", "Model", "Test", "Gain", "Test, tuned", "Gain"], [rows]))


def times(study: Published) -> str:
    pieces = {", ".join(map(str, piece["dims"])): page.times(piece["stages"]) for piece in study.facts["pieces"]}
    blocks = [[[dims, *row] for row in table.rows] for dims, table in pieces.items()]
    first = next(iter(pieces.values()))
    return markdown(replace(first, header=["dim", *first.header], blocks=blocks) if len(pieces) > 1 else first)


EXCERPTS: dict[str, Callable[[Published], str]] = {
    "headline": headline,
    "answer": lambda study: "> " + "\n> ".join(on_vectors(study.scores, over_runs(study.scores))),
    "table1": table1,
    "table2": table2,
    "table3": table3,
    "claims": verdicts,
    "checks": checks,
    "lambda_one": lambda_one,
    "beside_replication": beside_replication,
    "corpora": lambda study: markdown(page.corpus_card(study.facts)),
    "times": times,
}
