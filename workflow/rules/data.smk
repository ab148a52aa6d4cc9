# Files to stored corpora, and labelled sentences to folds.


rule folds:
    """Read the labelled sentences, and give each its fold."""
    input:
        sources("task"),
    output:
        **TASK,
        unlabelled=WORK / "unlabelled.jsonl",
    log:
        LOGS / "folds.log",
    priority: 2
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=1000,
    params:
        sources=inputs.dump("task"),
        data=lambda _: data_digest(inputs.watched("task")),
        split=study.asked_split,
        positive=verbatim(study.positive),
        seed=study.seed,
        code=digest("folds.py"),
    script:
        "../../scripts/folds.py"


rule read:
    """Tokenise and count a role's text, once."""
    input:
        lambda wildcards: sources(wildcards.role),
    output:
        corpus=directory(WORK / "read/{role}"),
    log:
        LOGS / "read/{role}.log",
    benchmark:
        BENCHMARKS / "read/{role}.tsv"
    priority: 1
    group:
        "text"
    conda:
        ENV
    threads: 4
    resources:
        mem_mb=memory(reading),
        runtime=minutes(reading),
    params:
        sources=lambda wildcards: inputs.dump(wildcards.role),
        data=lambda wildcards: data_digest(inputs.watched(wildcards.role)),
        code=digest("read.py"),
    script:
        "../../scripts/read.py"


rule corpus:
    """Remove duplicates, filter, sample to the cap, and shuffle."""
    input:
        unpack(lambda wildcards: TASK if study.filters_by_task(wildcards.role) else {}),
        read=rules.read.output.corpus,
    output:
        corpus=directory(WORK / "corpus/{role}"),
    log:
        LOGS / "corpus/{role}.log",
    benchmark:
        BENCHMARKS / "corpus/{role}.tsv"
    priority: 1
    group:
        "text"
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(scanning),
        runtime=minutes(scanning),
    params:
        steps=lambda wildcards: study.cleaning(wildcards.role),
        code=digest("corpus.py"),
    script:
        "../../scripts/corpus.py"


rule overlap:
    """Count the task's sentences that the corpora still hold. No training depends on this."""
    input:
        **TASK,
        **paths.corpora,
    output:
        counts=WORK / "overlap.json",
    log:
        LOGS / "overlap.log",
    group:
        "finish"
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(scanning),
        runtime=minutes(scanning),
    params:
        code=digest("overlap.py"),
    script:
        "../../scripts/overlap.py"
