"""What the README and docs/benchmark.md show of the scores, as Markdown."""

import numpy as np

from benchmarks import plan
from domainvec.errors import listed
from domainvec.paper import tables
from domainvec.paper.layout import Table, bold_if, markdown
from domainvec.study.rivals import METHODS
from tools.published import Published
from tools.rows import DASH, Rows, datasets, not_yet, ranked, shown, spelled, title, two_digits

# By title, the method and the model of a row's line.
OURS = {"student": ("student", "student"), "cascade": ("student", "cascade"), "blend": ("blend", "blend")}
CHEAP = {"TF-IDF": ("tfidf", "tfidf"), "WordLlama": ("wordllama", "wordllama"), "frozen e5": ("frozen", "frozen")}
SETFIT = {"SetFit, capped": ("setfit", "setfit")}
MINILM = {"student, MiniLM": ("student_minilm", "student"), "cascade, MiniLM": ("student_minilm", "cascade")}
SEARCHERS = {
    "the index, with e5": ("index", "hybrid"),
    "the index, with MiniLM": ("index_minilm", "hybrid"),
    "the index without a teacher": ("index_alone", "hybrid"),
    "CROPS, with e5": ("index", "crops"),
    "BM25": ("index_alone", "bm25"),
    "e5 itself": ("encoder", "encoder"),
}
SENTENCES = datasets("sentences")


def _labels(dataset: str, size: str) -> str:
    return plan.Row(dataset, "", size, 0).labels


def headline(rows: Rows) -> str:
    student, setfit, tfidf = (rows.mean((name, name), SENTENCES, "more") for name in ("student", "setfit", "tfidf"))
    if np.isnan(student):
        return "[The benchmark](docs/benchmark.md) has no published score for the student yet."
    parts = [
        f"From {_labels(SENTENCES[0], 'more')} labels, the student scored a macro F1 of {student:.3f} on the mean of "
        f"[{len(SENTENCES)} tasks](docs/benchmark.md#the-student)."
    ]
    if not np.isnan(setfit):
        parts.append(f"SetFit, on the same base model and with its steps capped, scored {setfit:.3f}.")
    if not np.isnan(tfidf):
        parts.append(f"TF-IDF scored {tfidf:.3f}.")
    if len(speeds := rows.lines("speeds")):
        ours, theirs = map(two_digits, speeds.set_index("model").loc[["student", "teacher"], "per_second"])
        parts.append(f"On one core, the student [labels {ours} texts a second](docs/performance.md#predicting),")
        parts.append(f"and its teacher reads {theirs}.")
    return "\n".join(parts)


def student(rows: Rows) -> str:
    def processors(method: str) -> set[str]:
        return {cpu for dataset in SENTENCES for cpu in rows.lines(method, dataset, "more")["cpu"]}

    lines = []
    for name, source in (OURS | SETFIT | MINILM).items():
        columns = ("score", "calibration_error", "seconds", "peak_mb")
        score, error, seconds, memory = (rows.mean(source, SENTENCES, "more", column) for column in columns)
        time = two_digits(seconds) if len(processors("student") | processors(source[0])) < 2 else ""
        lines.append([name, spelled(score), spelled(error), time, two_digits(memory / 1000)])
    caption = f"The mean of {listed([*map(title, SENTENCES)])}, with {_labels(SENTENCES[0], 'more')} labels."
    header = ["Model", "Test macro F1", "Calibration error", "Training, CPU s", "Peak memory, GB"]
    return shown(caption, header, lines, "sentences more")


def _losses(scores: dict[str, dict[str, float]]) -> str:
    """Name each case in which the blend or a rival is ahead of the student. `scores` go by case and then by model."""
    names = {"blend": "The blend", "frozen e5": "Frozen e5", "SetFit, capped": "SetFit, with its steps capped,"}
    sentences = []
    for rival in ["blend", *CHEAP, *SETFIT]:
        if cases := [case for case, own in scores.items() if own.get(rival, np.nan) > own["student"]]:
            sentences.append(f"- {names.get(rival, rival)} is ahead of the student on {listed(cases)}.")
    return "\n".join(["\n", *sentences])


def few_labels(rows: Rows) -> str:
    models = OURS | CHEAP | SETFIT
    lines, scores = [], {}
    for dataset in datasets("sentences", "intents"):
        for size in ("few", "more"):
            own = {name: rows.mean(source, [dataset], size) for name, source in models.items()}
            scores[f"{title(dataset)} with {_labels(dataset, size)}"] = own
            lines.append([title(dataset), _labels(dataset, size), *ranked([*own.values()])])
    caption = "Test accuracy on the intents, and test macro F1 on the others. The best of a full line is bold."
    return shown(caption, ["Task", "Labels", *models], lines, "sentences intents few more", 2).strip() + _losses(scores)


def all_labels(rows: Rows) -> str:
    models = OURS | CHEAP
    lines, scores = [], {}
    for dataset in datasets("sentences", "domains", "intents"):
        scores[title(dataset)] = own = {name: rows.mean(source, [dataset], "all") for name, source in models.items()}
        margin = spelled(rows.mean(OURS["student"], [dataset], "all", "margin"))
        lines.append(
            [title(dataset), plan.reading(dataset).get("measure", "accuracy"), *ranked([*own.values()]), margin]
        )
    caption = "Test scores. The best of a full line is bold. The last column is half the student's 95% interval."
    header = ["Task", "Measure", *models, "±"]
    return shown(caption, header, lines, "sentences domains intents all", 2).strip() + _losses(scores)


def suggested(rows: Rows) -> str:
    if not len(found := rows.lines("suggested")):
        return not_yet("suggested")
    means = found.pivot_table("score", "labelled", "model")[["suggested", "random"]]
    lines = [[f"{count:.0f}", *ranked(scores.tolist())] for count, scores in means.iterrows()]
    caption = f"The blend's test accuracy, as the mean of {found['draw'].nunique()} seeds."
    return markdown(Table(caption, ["Labels", *means], [lines]))


def no_class(rows: Rows) -> str:
    known = [name for name in datasets("intents") if "strange" in plan.reading(name)]
    forms = {"auroc": ".3f", "sure_of_strange": ".1%", "sure_of_known": ".0%"}
    lines = [
        [name, *(spelled(rows.mean(source, known, "more", column), form) for column, form in forms.items())]
        for name, source in (OURS | SETFIT).items()
    ]
    caption = "Telling texts of no class from the test texts, by the probability of the predicted label."
    header = ["Model", "AUROC", "No class, 0.8 or more", "Known, 0.8 or more"]
    return shown(caption, header, lines, f"{' '.join(known)} more")


def search(rows: Rows) -> str:
    names = datasets("search")
    choices = [*([name] for name in names), names]
    columns = [ranked([rows.mean(source, choice, "all") for source in SEARCHERS.values()]) for choice in choices]
    caption = "nDCG@10. The best of a full column is bold."
    return shown(caption, ["Method", *map(title, names), "mean"], [*zip(SEARCHERS, *columns, strict=True)], "search")


def languages(rows: Rows) -> str:
    models = {"blend": OURS["blend"], "TF-IDF": CHEAP["TF-IDF"]}
    lines = [
        [title(name), _labels(name, size), *ranked([rows.mean(source, [name], size) for source in models.values()])]
        for name in datasets("languages")
        for size in ("more", "all")
    ]
    return shown("Test macro F1. The better of a line is bold.", ["Task", "Labels", *models], lines, "languages", 2)


def word_vectors(rows: Rows) -> str:
    columns = {}
    for name in datasets("vectors"):
        columns[title(name)] = {}
        if len(rows.lines("study", name)):
            scores = Published(plan.REFERENCE / plan.study_of(name)[0]).scores
            lines = [*tables.lines(scores, scores.dims[0]), *tables.lines(scores, None)]
            best = max(line.mean("test_tuned_f1") for line in lines)
            for line in lines:
                mean, sd = line.mean("test_tuned_f1"), line.sd("test_tuned_f1")
                columns[title(name)][line.cell.method] = bold_if(mean == best, f"{mean:.3f} ± {sd:.3f}")
    methods = [method for method in METHODS if any(method in column for column in columns.values())]
    lines = [[METHODS[method].title, *(column.get(method, DASH) for column in columns.values())] for method in methods]
    caption = "Tuned test F1, as the mean ± SD of the runs. The best of a column is bold."
    return shown(caption, ["Method", *columns], lines, "vectors")


def origins(rows: Rows) -> str:
    """The paper's studies have their own page."""
    lines = []
    for group in dict.fromkeys(data["group"] for data in plan.DATASETS.values() if data["group"] != "paper"):
        planned = [row for row in plan.ROWS.values() if row.group == group]
        found = rows.table[rows.table["dataset"].isin(datasets(group))]
        commits = " ".join(sorted({str(commit)[:10] for commit in found["commit"]}))
        counts = f"{sum(map(rows.has, planned))} of {len(planned)}"
        lines.append([group, ", ".join(map(title, datasets(group))), counts, commits])
    notes = [f"Measured on: {cpu}." for cpu in sorted(set(rows.table["cpu"]))]
    return markdown(Table("What is published.", ["Group", "Data sets", "Rows", "Commits"], [lines], notes))


SECTIONS = (student, few_labels, suggested, all_labels, no_class, search, languages, word_vectors, origins)
EXCERPTS = {excerpt.__name__: excerpt for excerpt in (headline, *SECTIONS)}
