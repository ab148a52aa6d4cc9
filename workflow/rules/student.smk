# The student. One learns from all the labels and is exported. A few others each hold out some folds, and are scored.

from domainvec.paper.cell import CASCADE, STUDENT
from domainvec.study.plan import EXPORTED

STUDENTS = WORK / "student"
STUDENT_INPUTS = {**BLEND_INPUTS, **paths.recipes(*VECTORS)}


wildcard_constraints:
    part="|".join(plan.held_out) or EXPORTED,


rule candidates:
    """Sample the domain text, cut to the length of the labelled texts."""
    input:
        if_changed("candidates"),
        **TASK,
        texts=sources("domain"),
    output:
        candidates=STUDENTS / "candidates.json",
    log:
        LOGS / "candidates.log",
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
    """Tune the teacher on the labels."""
    input:
        if_changed("tune"),
        **TASK,
        teacher=TEACHER_FOLDER,
    output:
        tuning=STUDENTS / "{part}/tuning.npz",
    log:
        LOGS / "tune/{part}.log",
    benchmark:
        BENCHMARKS / "tune/{part}.tsv"
    priority: 1
    conda:
        ENV
    resources:
        mem_mb=memory(tuning),
        runtime=minutes(tuning),
    params:
        held_out=lambda wildcards: plan.held_out[wildcards.part],
        reads=verbatim(TEACHER_FILES),
        seed=study.seed,
        code=digest("tune.py"),
    script:
        "../../scripts/tune.py"


rule label:
    """Train the blend, and let it and the tuned teacher label a pool of texts."""
    input:
        if_changed("label"),
        **STUDENT_INPUTS,
        candidates=rules.candidates.output.candidates,
        tuning=rules.tune.output.tuning,
    output:
        labelled=STUDENTS / "{part}/labelled.npz",
    log:
        LOGS / "label/{part}.log",
    benchmark:
        BENCHMARKS / "label/{part}.tsv"
    priority: 1
    conda:
        ENV
    resources:
        mem_mb=memory(tuning),
        runtime=minutes(tuning),
    params:
        **BLEND_PARAMS,
        held_out=lambda wildcards: plan.held_out[wildcards.part],
        code=digest("label.py", *SETTINGS),
    script:
        "../../scripts/label.py"


rule teach:
    """Teach a student, and let it and its cascade label the folds that they have not seen."""
    input:
        if_changed("teach"),
        **STUDENT_INPUTS,
        tuning=rules.tune.output.tuning,
        labelled=rules.label.output.labelled,
    output:
        predictions=STUDENTS / "{part}/predictions.npz",
    log:
        LOGS / "teach/{part}.log",
    benchmark:
        BENCHMARKS / "teach/{part}.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(tuning),
        runtime=minutes(tuning),
    params:
        **BLEND_PARAMS,
        held_out=lambda wildcards: plan.held_out[wildcards.part],
        code=digest("teach.py", *SETTINGS),
    script:
        "../../scripts/teach.py"


rule student:
    """Score the student and the cascade on each run."""
    input:
        if_changed("student"),
        **TASK,
        predictions=expand(rules.teach.output.predictions, part=[part for part in plan.held_out if part != EXPORTED]),
    output:
        student=multiext(str(RESULTS / f"cells/{STUDENT}"), ".json", ".npz"),
        cascade=multiext(str(RESULTS / f"cells/{CASCADE}"), ".json", ".npz"),
    log:
        LOGS / "student.log",
    localrule: True
    conda:
        ENV
    params:
        runs=study.run_count,
        code=digest("student.py"),
    script:
        "../../scripts/student.py"


if plan.tunes:

    rule best:
        """Teach the student that knows all the labels, and export it beside the word vectors."""
        input:
            if_changed("best"),
            **STUDENT_INPUTS,
            tuning=STUDENTS / f"{EXPORTED}/tuning.npz",
            labelled=STUDENTS / f"{EXPORTED}/labelled.npz",
        output:
            model=paths.stamp("best"),
        log:
            LOGS / "best.log",
        benchmark:
            BENCHMARKS / "best/best.tsv"
        conda:
            ENV
        resources:
            mem_mb=memory(tuning),
            runtime=minutes(tuning),
        params:
            **BLEND_PARAMS,
            held_out=[],
            with_teacher=study.export_encoder,
            code=digest("best_student.py", *SETTINGS),
        script:
            "../../scripts/best_student.py"
