# What makes a job due again, and what a run does first and last. domainvec/study/reruns.py has the reasons.

from domainvec.study.lock import StudyLock
from domainvec.study.reruns import Reruns

MISSING_MODELS = {found.folder: found for found in (MODEL, TEACHER) if found and found.missing}
lock = StudyLock(RESULTS)

with plain_errors():
    reruns = Reruns(RESULTS, rules, to_fetch=[*inputs.downloads, *MISSING_MODELS])
    if workflow.is_main_process:
        reruns.launch(path for key in (*ROLES, "task", "queries", "judgements") for path in inputs.watched(key))


def digest(script, *methods, unused=()):
    """A param that changes with a script, these methods, and the modules that they import."""
    other_engine = [] if study.word2vec.engine == "numba" else ["kernels.skipgram"]
    return code_digest(PIPELINE / "scripts" / script, methods, [*unused, *other_engine])


def cell_digest(script):
    """A cell's digest leaves out what its method never calls. So Equation 4 retrains none of the paper's spaces."""

    def of_cell(wildcards):
        cell = cell_of(wildcards)
        unused = [] if cell.spec.build else ["paper.equations"]
        unused += [] if cell.spec.base_model else ["encode.token_table"]
        unused += [] if cell.has_vectors else ["paper.cnn"]
        return digest(script, cell.method, unused=unused)

    return of_cell


def is_forced(folder):
    """Whether a file in this folder is named with --force or --forcerun."""
    asked = workflow.dag_settings
    named = [*asked.forcerun, *(asked.targets if asked.forcetargets else [])]
    return any(Path(path).is_relative_to(folder) for path in named)


def if_changed(name):
    """The first input of the rule of that name. It is newer than the outputs only if the job is due."""

    def marker(wildcards):
        if AWAITED and name != "crawl":
            sys.exit("The study's pretrained vectors are not downloaded yet. Run the target fetch first.")
        job = reruns.plan(name, dict(wildcards.items()))
        if IMPORTED:  # Snakemake does not call a module's onstart
            reruns.keep_edits([job])
        is_due = reruns.is_due(job) or any(map(is_forced, job.models))
        return reruns.marker if is_due else ancient(reruns.marker)

    return marker


def start_study():
    lock.start()
    if any(path in job.input for job in reruns.planned.values() for path in inputs.to_supply):
        sys.exit(inputs.request())
    with plain_errors():
        reruns.keep_edits(reruns.planned.values())


def finish_study():
    if workflow.touch:
        reruns.adopt(since=lock.started)
    elif "report" in reruns.planned:
        reruns.retire()
    lock.conclude()
