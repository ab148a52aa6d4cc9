# Each method from a few labels, and suggested labels against random ones.

from benchmarks.few_labels.settings import DRAWS, INTENTS, LABELS, TITLES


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
        directory(OUT / "work/few_labels/{dataset}"),
    log:
        OUT / "logs/few_labels/{dataset}.log",
    wildcard_constraints:
        dataset="|".join(LABELS),
    shell:
        PYTHON + ".few_labels vectors {DATA:q} {wildcards.dataset} {output} &> {log}"


rule few_labels:
    input:
        task_archive,
        vectors=branch(evaluate("{method} == 'blend'"), then=rules.few_labels_vectors.output),
    output:
        OUT / "pieces/few_labels/{dataset}-{labels}-{method}.csv",
    log:
        OUT / "logs/few_labels/{dataset}-{labels}-{method}.log",
    shell:
        PYTHON + ".few_labels {wildcards.method} {DATA:q} {wildcards.dataset} {output} --labels {wildcards.labels}"
        " --vectors={input.vectors} &> {log}"


rule suggested:
    input:
        archives_of,
        vectors=rules.few_labels_vectors.output,
    output:
        OUT / "pieces/suggested/{dataset}-{draw}.csv",
    log:
        OUT / "logs/suggested/{dataset}-{draw}.log",
    shell:
        PYTHON + ".few_labels suggested {DATA:q} {wildcards.dataset} {output} --draw {wildcards.draw}"
        " --vectors={input.vectors} &> {log}"


def pieces_of(methods):
    return [
        expand(rules.few_labels.output, dataset=dataset, labels=labels, method=methods)
        for dataset, labels in LABELS.items()
    ]


FEW_LABELS = {
    "few_labels": pieces_of([method for method in TITLES if method != "setfit"]),
    "setfit": pieces_of("setfit"),
    "suggested": expand(rules.suggested.output, dataset="hwu64", draw=range(DRAWS)),
}
