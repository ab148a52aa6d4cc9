# The student. One learns from all the labels and is exported. A few others each hold out some folds, and are scored.

from domainvec.paper.cell import CASCADE, STUDENT
from domainvec.study.plan import EXPORTED

SCORED_STUDENTS = {part: folds for part, folds in plan.held_out.items() if part != EXPORTED}


wildcard_constraints:
    part="|".join(plan.held_out) or EXPORTED,


# The priorities put all that `best` needs before the scoring, so that the user can start to use the model.
rule candidates:
    """Sample the domain text, cut to the length of the labelled texts."""
    input:
        if_changed("candidates"),
        **TASK,
        texts=sources("domain"),
    output:
        candidates=WORK / "student/candidates.json",
    log:
        LOGS / "candidates.log",
    priority: 0.25
    conda:
        ENV
    resources:
        mem_mb=memory(teaching),
        runtime=minutes(teaching),
    params:
        sources=inputs.dump("domain"),
        reads=verbatim(inputs.watched("domain")),
        seed=study.seed,
        code=digest("candidates.py"),
    script:
        "../../scripts/candidates.py"


rule tune:
    """Tune the teacher, let it and the blend label a pool of texts, and teach a student those labels."""
    input:
        if_changed("tune"),
        **BLEND_INPUTS,
        **paths.recipes(*VECTORS),
        candidates=rules.candidates.output.candidates,
    output:
        taught=directory(WORK / "student/{part}"),
    log:
        LOGS / "tune/{part}.log",
    benchmark:
        BENCHMARKS / "tune/{part}.tsv"
    priority: lambda wildcards: 1 if wildcards.part == EXPORTED else 0.25
    conda:
        ENV
    resources:
        mem_mb=memory(tuning),
        runtime=minutes(tuning),
    params:
        **BLEND_PARAMS,
        held_out=lambda wildcards: plan.held_out[wildcards.part],
        code=digest("tune.py", *SETTINGS),
    script:
        "../../scripts/tune.py"


rule student:
    """Score the student and the cascade on each run."""
    input:
        if_changed("student"),
        **TASK,
        taught=expand(rules.tune.output.taught, part=SCORED_STUDENTS),
    output:
        student=multiext(str(RESULTS / f"cells/{STUDENT}"), ".json", ".npz"),
        cascade=multiext(str(RESULTS / f"cells/{CASCADE}"), ".json", ".npz"),
    log:
        LOGS / "student.log",
    conda:
        ENV
    resources:
        mem_mb=memory(tuning),
        runtime=minutes(tuning),
    params:
        held_out=list(SCORED_STUDENTS.values()),
        runs=study.run_count,
        code=digest("student.py"),
    script:
        "../../scripts/student.py"
