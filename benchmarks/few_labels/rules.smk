# Each method from a few labels, and suggested labels against random ones.

from benchmarks.few_labels.settings import DRAWS, INTENTS, LABELS, LABELS_WITH_E5, ending


def archives_of(wildcards, roles=("domain", "task")):
    if wildcards.dataset in INTENTS:
        return archive_path(DATA, "intents")
    study = shipped(wildcards.dataset, DATA)
    given = [study[role] if isinstance(study[role], list) else [study[role]] for role in roles]
    return [Path(DATA, source["path"]) for sources in given for source in sources]


def task_archive(wildcards):
    return archives_of(wildcards, ["task"])


rule few_labels_vectors:
    input:
        archives_of,
    output:
        directory(OUT / "work/few_labels/{dataset}{ending}"),
    log:
        OUT / "logs/few_labels/{dataset}{ending}.log",
    wildcard_constraints:
        dataset="|".join({*LABELS, *DOMAINS}),
        ending="(_e5)?",
    shell:
        PYTHON + ".few_labels vectors{wildcards.ending} {DATA:q} {wildcards.dataset} {output} &> {log}"


def vectors_of(wildcards):
    if not wildcards.method.startswith(("blend", "student")):
        return []
    return OUT / f"work/few_labels/{wildcards.dataset}{ending(wildcards.method)}"


rule few_labels:
    input:
        task_archive,
        vectors=vectors_of,
    output:
        OUT / "pieces/few_labels/{dataset}-{labels}-{method}-{draw}.csv",
    log:
        OUT / "logs/few_labels/{dataset}-{labels}-{method}-{draw}.log",
    shell:
        PYTHON + ".few_labels {wildcards.method} {DATA:q} {wildcards.dataset} {output} --labels {wildcards.labels}"
        " --draw {wildcards.draw} --vectors={input.vectors} &> {log}"


rule suggested:
    input:
        archives_of,
        vectors=OUT / "work/few_labels/{dataset}",
    output:
        OUT / "pieces/suggested/{dataset}-{draw}.csv",
    log:
        OUT / "logs/suggested/{dataset}-{draw}.log",
    shell:
        PYTHON + ".few_labels suggested {DATA:q} {wildcards.dataset} {output} --draw {wildcards.draw}"
        " --vectors={input.vectors} &> {log}"


rule no_class:
    input:
        archive_path(DATA, "intents"),
        vectors=OUT / "work/few_labels/clinc150",
    output:
        OUT / "pieces/no_class/{dataset}.csv",
    log:
        OUT / "logs/no_class/{dataset}.log",
    shell:
        PYTHON + ".no_class {DATA:q} {wildcards.dataset} {input.vectors} {output} &> {log}"


def pieces_of(methods, settings=LABELS):
    return [
        expand(
            rules.few_labels.output,
            dataset=dataset,
            labels=labels,
            method=methods,
            draw=range(1 if dataset in INTENTS else DRAWS),
        )
        for dataset, labels in settings.items()
    ]


FEW_LABELS = {
    "few_labels": pieces_of(["blend", "tfidf", "wordllama", "encoder"]),
    "student": pieces_of("student"),
    "setfit": pieces_of("setfit"),
    "student_e5": pieces_of("student_e5", LABELS_WITH_E5),
    "setfit_e5": pieces_of("setfit_e5", LABELS_WITH_E5),
    "no_class": expand(rules.no_class.output, dataset=INTENTS),
    "suggested": expand(rules.suggested.output, dataset="hwu64", draw=range(DRAWS)),
}
