"""The report's smaller tables: the paper's figures, shifted words, coverage, the corpus card, time, inputs."""

from collections.abc import Mapping
from datetime import timedelta

from domainvec.data.text.overlap import PHRASE
from domainvec.evaluation import paper
from domainvec.evaluation.findings import Findings
from domainvec.evaluation.neighbors import Survey
from domainvec.evaluation.scores import Scores
from domainvec.methods import METHODS
from domainvec.methods.plan import BLEND
from domainvec.report.layout import Entry, Table, entries
from domainvec.report.provenance import Provenance, Stage
from domainvec.report.tables import lines

STEPS = {
    "exact_duplicates": "exact duplicates",
    "near_duplicates": "near duplicates",
    "dissimilar": "unlike the task",
    "task_copies": "copies of the task's text",
    "over_the_cap": "over the word cap",
}


def beside_paper(scores: Scores) -> list[Table]:
    blocks: list[list[list[Entry]]] = []
    for dim in (dim for dim in paper.TABLE1 if dim in scores.dims):
        blocks.append([])
        for line in lines(scores, dim, rivals=False):
            theirs = paper.TABLE1[dim][line.cell.method]
            ours = (line.values[column].mean() for column in ("dev_f1", "test_f1"))
            figures = (f"{value:.4f}" for pair in zip(ours, theirs[:2], strict=True) for value in pair)
            blocks[-1].append(entries(dim, line.model, theirs.choice or "", *figures))
    header = ("dim", "Model", "Paper's λ or N", "Dev", "Paper's dev", "Test", "Paper's test")
    note = "The paper has one split, 2.5 billion words of Wikipedia and 160 million of unpublished security text."
    second = [entries(f"dim={dim}", *(f"{value:.4f}" for value in row)) for dim, row in paper.TABLE2.items()]
    third = [entries(METHODS[name].title, words.replace(" ", ", ")) for name, words in paper.TABLE3.items()]
    return [
        Table("Table 1 beside the paper's.", header, blocks, [note]),
        Table("The paper's Table 2.", ["N", *map(str, paper.REPEATS)], [second]),
        Table("The paper's Table 3.", ("Space", "Neighbours of “bug”"), [third]),
    ]


def shifted(survey: Survey) -> Table:
    names = [name for name in survey["shifted"][0] if name in METHODS]
    rows = [
        entries(word["word"], f"{word['cosine']:.2f}", *(", ".join(word[name]) for name in names))
        for word in survey["shifted"]
    ]
    after, before = (METHODS[name].title for name in names)
    caption = f"Frequent words with the lowest cosine between their {after} vector and their aligned {before} vector."
    return Table(caption, ("Word", "cos", f"Neighbours in {after}", f"Neighbours in {before}"), [rows])


def coverage(found: Findings) -> Table:
    """Of each method that was judged, or else of the blend's word vectors."""
    cells = {"The model's word vectors": BLEND}
    if found.scores.with_vectors:
        dim = found.scores.dims[-1]
        cells = {line.model: line.cell for rivals in (False, True) for line in lines(found.scores, dim, rivals)}
    rows = [
        entries(name, f"{known['tokens']:.1%}", f"{known['words']:.1%}")
        for name, cell in cells.items()
        if (known := found.cells[cell]["coverage"])
    ]
    return Table("How much of the task's text has a vector.", ("Model", "Tokens", "Distinct tokens"), [rows])


def corpus_card(facts: Provenance) -> Table:
    blocks, notes = [], []
    for role, card in facts["corpora"].items():
        steps = {
            "read": card["read"],
            **{f"dropped: {STEPS[s]}": n for s, n in card["dropped"].items()},
            "kept": card["kept"],
        }
        blocks.append([entries(role, step, f"{n['documents']:,}", f"{n['words']:,}") for step, n in steps.items()])
        if card["files_skipped"]:
            notes.append(f"Stray files skipped among the {role} text: {card['files_skipped']:,}.")
        if overlap := (facts["overlap"] or {}).get(role):
            notes.append(f"Task sentences of {PHRASE} words or more in the kept {role} text: {overlap['sentences']:,}.")
    for role, space in facts["pretrained"].items():
        blocks.append([entries(role, f"pretrained vectors, {space['dim']} dims", "", f"{space['words']:,}")])
    return Table(
        "What each corpus kept. Words leave punctuation out.", ("Corpus", "Step", "Documents", "Words"), blocks, notes
    )


def times(stages: Mapping[str, Stage]) -> Table:
    rows = [
        entries(name, stage["jobs"], timedelta(seconds=round(stage["seconds"])), f"{stage['peak_mb']:,} MB")
        for name, stage in stages.items()
    ]
    return Table("Time per stage, summed over its jobs.", ("Stage", "Jobs", "Time", "Peak memory"), [rows])


def inputs(facts: Provenance) -> Table:
    sources = {role: card["sources"] for role, card in facts["corpora"].items()}
    sources |= {role: card["sources"] for role, card in facts["pretrained"].items()}
    sources |= {"task": facts["task"]["sources"]} if facts["task"] else {}
    sources |= facts.get("judged", {})
    rows = [
        entries(role, source["name"], f"{source['bytes']:,}", source["sha256"])
        for role, files in sources.items()
        for source in files
    ]
    if model := facts.get("base_model"):
        name = "@".join(filter(None, (model["name"], model["revision"])))
        rows.append(entries("base model", name, "", model["sha256"]))
    return Table("Inputs.", ("Role", "Source", "Bytes", "SHA-256"), [rows])
