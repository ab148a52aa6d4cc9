"""What the README and docs show of a published study, as Markdown, with the paper's figures beside ours."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.stats import t

from domainvec.errors import listed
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
from tools.rows import datasets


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


def verdict(study: Published) -> str:
    best = [max(_papers(study.scores, dim), key=lambda line: line.mean("test_f1")) for dim in study.scores.dims]
    leader, leads = Counter(line.cell.spec.title for line in best).most_common(1)[0]
    claims = [claim for claim in study.claims if (claim.name, claim.measure) == ("interpol>domain", "f1")]
    clear = sum(claim.interval.verdict == "supported" for claim in claims)
    outcome = "confirmed" if leader == "INTERPOL" and clear == len(claims) else "not confirmed"
    return (
        f"**The paper's main claim, that INTERPOL wins, is {outcome} at this scale.** {leader} has the best mean at "
        f"{leads} of {len(best)} dims.\nINTERPOL beats DOMAIN by more than noise at {clear or 'none'} of them.\n"
        f"{wins(study)}"
    )


def wins(study: Published) -> str:
    """Which method a paper of one run would have found best."""
    counts = Counter({line.cell.spec.title: 0 for line in _papers(study.scores, study.scores.dims[0])})
    for dim in study.scores.dims:
        lines = _papers(study.scores, dim)
        counts.update(lines[at].cell.spec.title for at in np.argmax([line.values["test_f1"] for line in lines], axis=0))
    shown = [f"{title} in {count or 'none'}" for title, count in counts.most_common()]
    return f"The paper made one run at each dim. Of our {counts.total()} single runs, the best was {listed(shown)}."


def single_runs(study: Published) -> str:
    """Hold each of the paper's margins against the interval that predicts one more run of ours."""
    scores = study.scores
    tested = {dim: {line.cell.method: line.values["test_f1"] for line in _papers(scores, dim)} for dim in scores.dims}
    pairs = [(name, other) for name in paper.TABLE1[100] for other in METHODS[name].beats if other in paper.TABLE1[100]]
    factor = t.ppf(0.975, scores.runs - 1) * np.sqrt(1 + 1 / scores.runs)
    rows, is_inside, halves = [], {}, []
    for first, second in pairs:
        rows.append([f"{METHODS[first].title} over {METHODS[second].title}"])
        for dim, runs in tested.items():
            gaps, theirs = runs[first] - runs[second], paper.method_gap(dim, first, second)
            halves.append(half := factor * gaps.std(ddof=1))
            is_inside[first, second, dim] = inside = abs(theirs - gaps.mean()) <= half
            rows[-1].append(bold_if(not inside, f"{gaps.mean():+z.3f} ± {half:.3f} ({theirs:+z.3f})"))
    interpol = [inside for (first, _, _), inside in is_inside.items() if first == "interpol"]
    over_general = [is_inside["interpol", "general", dim] for dim in tested]
    above = [score > paper.TABLE1[dim]["general"].test for dim in tested for score in tested[dim]["general"]]
    caption = (
        "The gap in test F1 of a single run, with its 95% limits. The paper's gap is in brackets, "
        "and an entry is bold if that lies outside the limits."
    )
    notes = [
        f"The limits run from ±{min(halves):.3f} to ±{max(halves):.3f}. They hold {sum(interpol)} of the paper's "
        f"{len(interpol)} margins for INTERPOL, and {sum(over_general) or 'none'} of its {len(over_general)} over "
        f"GENERAL. The paper's GENERAL lies below {sum(above)} of our {len(above)} runs of GENERAL at the same dim.",
        wins(study),
    ]
    return markdown(Table(caption, ["Lead", *(f"dim {dim}" for dim in tested)], [rows], notes))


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
        return gap_entry(claim.interval, f", {claim.interval.verdict}") if claim else ""

    shown = (claim for claim in study.claims if (claim.measure, claim.rival) == ("f1", False))
    found = {(claim.name, claim.dim): claim for claim in shown}
    dims, names = study.scores.dims, dict.fromkeys(name for name, _ in found)
    rows = [[name, *(entry(found.get((name, dim))) for dim in dims)] for name in names]
    caption = "The mean difference in test F1, with its 95% interval."
    return markdown(Table(caption, ["Claim", *(f"dim {dim}" for dim in dims)], [rows]))


def beside_replication(study: Published) -> str:
    """A gain is shown for the methods that both studies have."""
    small, rows = study.paired("replication"), []
    for dim in study.scores.dims:
        before = {line.cell.method: line.values for line in tables.lines(small.scores, dim) if line.cell.dim == dim}
        for line in tables.lines(study.scores, dim):
            row, old = [str(dim), line.model], before.get(line.cell.method)
            for column in ("test_f1", "test_tuned_f1"):
                new = line.values[column]
                row.append(f"{new.mean():.3f}")
                row.append(gap_entry(corrected_t(new - old[column])) if old else "")
            rows.append(row)
    general, domain = (study.words[role] / small.words[role] for role in ("general", "domain"))
    caption = (
        f"Test F1 with {domain:.0f} times the domain words and {general:.1f} times the general ones, "
        "and its gain over the replication, with a 95% interval."
    )
    return markdown(Table(caption, ["dim", "Model", "Test", "Gain", "Test, tuned", "Gain"], [rows]))


def origins(replication: Published) -> str:
    names = [name for name in datasets("paper") if replication.has_beside(name)]
    facts = {name: replication.beside(name).facts for name in names}
    rows = [[name, made["commit"][:10], made["cpu"]] for name, made in facts.items()]
    return markdown(Table("What made the scores.", ["Study", "Commit", "Processor"], [rows]))


EXCERPTS: dict[str, Callable[[Published], str]] = {
    "headline": headline,
    "verdict": verdict,
    "single_runs": single_runs,
    "origins": origins,
    "answer": lambda study: "> " + "\n> ".join(on_vectors(study.scores, over_runs(study.scores))),
    "table1": table1,
    "table2": table2,
    "table3": table3,
    "claims": verdicts,
    "checks": checks,
    "lambda_one": lambda_one,
    "beside_replication": beside_replication,
    "corpora": lambda study: markdown(page.corpus_card(study.facts)),
    "times": lambda study: markdown(page.times(study.facts["stages"])),
}
