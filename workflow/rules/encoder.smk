# Vectors for other programs: any cell's word vectors, and text vectors from a base model and a teacher.


rule token_table:
    """Read the base model's token table and tokeniser, once."""
    input:
        if_changed("token_table"),
        model=MODEL_FOLDER,
    output:
        table=directory(paths.token_table),
    log:
        LOGS / "token_table.log",
    priority: 1
    conda:
        ENV
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        reads=verbatim(MODEL_FILES),
        code=digest("token_table.py"),
    script:
        "../../scripts/token_table.py"


rule teacher:
    """Let the teacher read a sample of the domain text, and distil it."""
    input:
        if_changed("teacher"),
        **(TASK if study.corpus.exclude_task else {}),
        texts=sources("domain"),
        model=TEACHER_FOLDER,
    output:
        tables=directory(paths.distilled),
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
        reads=verbatim([*inputs.watched("domain"), *TEACHER_FILES]),
        seed=study.seed,
        code=digest("teacher.py"),
    script:
        "../../scripts/teacher.py"


rule encoder:
    """Write all that was learned without labels, as a sentence encoder."""
    input:
        if_changed("encoder"),
        **({"distilled": paths.distilled, "teacher": TEACHER_FOLDER} if TEACHER else {}),
        **({"base_model": MODEL_FOLDER} if MODEL else {}),
        **paths.export(plan.unevaluated),
    output:
        model=paths.stamp("encoder"),
    log:
        LOGS / "encoder.log",
    group:
        "finish"
    conda:
        ENV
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


rule export:
    """Write any cell's vectors, in the grid or not, in word2vec format."""
    input:
        if_changed("export"),
        unpack(to_export),
    output:
        vectors=RESULTS / "vectors/{cell}.{format,txt|bin}",
    log:
        LOGS / "export/{cell}.{format}.log",
    conda:
        ENV
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        cell=lambda wildcards: str(cell_of(wildcards)),
        settings=lambda wildcards: cell_of(wildcards).spec.settings(study),
        cap=study.export_general_words,
        code=lambda wildcards: digest("export.py", cell_of(wildcards).method),
    script:
        "../../scripts/export.py"
