# What each kind of job asks of a cluster, as functions of its wildcards, input and threads.

from domainvec.study import resources


def memory(need):
    return lambda wildcards, input, threads, attempt: need(wildcards, input, threads).mem_mb(attempt)


def minutes(need):
    return lambda wildcards, input, threads, attempt: need(wildcards, input, threads).runtime(attempt)


def reading(wildcards, input, threads):
    return resources.scanning([source.path for source in inputs.sources[wildcards.role]], threads)


def scanning(wildcards, input, threads):
    return resources.scanning(input)


def holding(wildcards, input, threads):
    return resources.holding(input)


def training(wildcards, input, threads):
    return resources.training(study, cell_of(wildcards), paths.corpora, threads)


def classifying(wildcards, input, threads):
    return resources.classifying(study, input.table, plan.dims[-1], set(input))


def exporting(wildcards, input, threads):
    return resources.judging_and_holding(study, input.table, plan.dims[-1], set(input))


def teaching(wildcards, input, threads):
    return resources.teaching(TEACHER_FILES, [source.path for source in inputs.sources["domain"]])


def tuning(wildcards, input, threads):
    return resources.tuning(TEACHER_FILES, set(input))


def indexing(wildcards, input, threads):
    if input.get("passages"):
        return resources.indexing([input.passages], [RESULTS / "encoder"])
    return resources.indexing([source.path for source in inputs.sources["domain"]])


def searching(wildcards, input, threads):
    return resources.searching(
        WORK / "passages", {*input, RESULTS / "index"}, len(plan.searchers), ENCODER in plan.searchers
    )
