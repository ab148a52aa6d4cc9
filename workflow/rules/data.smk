# Files to stored corpora and spaces, and labelled sentences to folds.


rule folds:
    """Read the labelled sentences, and give each its fold."""
    input:
        if_changed("folds"),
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
    params:
        sources=inputs.dump("task"),
        reads=verbatim(inputs.watched("task")),
        split=study.asked_split,
        positive=verbatim(study.positive),
        seed=study.seed,
        code=digest("folds.py"),
    script:
        "../../scripts/folds.py"


rule read:
    """Tokenise and count a role's text, once."""
    input:
        if_changed("read"),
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
        reads=lambda wildcards: inputs.watched(wildcards.role),
        code=digest("read.py"),
    script:
        "../../scripts/read.py"


rule corpus:
    """Remove duplicates, filter, sample to the cap, and shuffle."""
    input:
        if_changed("corpus"),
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
        if_changed("overlap"),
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
    resources:
        mem_mb=memory(scanning),
        runtime=minutes(scanning),
    params:
        code=digest("overlap.py"),
    script:
        "../../scripts/overlap.py"


rule pretrained:
    """Read a file of pretrained vectors, once."""
    input:
        if_changed("pretrained"),
        lambda wildcards: sources(f"{wildcards.role}_vectors"),
    output:
        space=directory(WORK / "pretrained/{role}"),
    log:
        LOGS / "pretrained/{role}.log",
    benchmark:
        BENCHMARKS / "pretrained/{role}.tsv"
    priority: 1
    conda:
        ENV
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        sources=lambda wildcards: inputs.dump(f"{wildcards.role}_vectors"),
        reads=lambda wildcards: inputs.watched(f"{wildcards.role}_vectors"),
        code=digest("pretrained.py"),
    script:
        "../../scripts/pretrained.py"
