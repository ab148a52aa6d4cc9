# Text vectors: distil the teacher, if there is one, and write the folder that other libraries open.

if TEACHER:

    rule teacher:
        """Let the teacher read a sample of the domain text."""
        input:
            texts=sources("domain"),
            model=TEACHER.folder,
        output:
            taught=WORK / "teacher.npz",
        log:
            LOGS / "teacher.log",
        benchmark:
            BENCHMARKS / "teacher/teacher.tsv"
        priority: 1
        conda:
            ENV
        threads: 1 if study.deterministic else 16
        resources:
            mem_mb=memory(teaching),
            runtime=minutes(teaching),
        params:
            sources=inputs.dump("domain"),
            data=lambda _: data_digest(inputs.watched("domain")),
            model=lambda _: model_digest(TEACHER),
            seed=study.seed,
            code=digest("teacher.py"),
        script:
            "../../scripts/teacher.py"

    rule distil:
        """Train the tables on that sample."""
        input:
            **(TASK if study.corpus.exclude_task else {}),
            taught=rules.teacher.output.taught,
        output:
            tables=directory(paths.distilled),
        log:
            LOGS / "distil.log",
        benchmark:
            BENCHMARKS / "distil/distil.tsv"
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=memory(teaching),
            runtime=minutes(teaching),
        params:
            seed=study.seed,
            code=digest("distil.py"),
        script:
            "../../scripts/distil.py"


rule encoder:
    """Write all that was learned without labels, as a sentence encoder."""
    input:
        **({"distilled": paths.distilled, "teacher": TEACHER.folder} if TEACHER else {}),
        **({"base_model": MODEL.folder} if MODEL else {}),
        **paths.export(plan.unevaluated),
    output:
        folder=directory(RESULTS / "encoder"),
    log:
        LOGS / "encoder.log",
    group:
        "finish"
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        cell=str(plan.unevaluated),
        settings=plan.unevaluated.spec.settings(study),
        cap=study.export_general_words,
        as_in_python=study.as_in_python(bool(TEACHER)),
        code=digest("encoder.py", plan.unevaluated.method),
    script:
        "../../scripts/encoder.py"
