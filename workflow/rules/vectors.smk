# Train or import the spaces, align them, and export them.


rule pretrained:
    """Read a file of pretrained vectors, once."""
    input:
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
    threads: 1
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        sources=lambda wildcards: inputs.dump(f"{wildcards.role}_vectors"),
        data=lambda wildcards: data_digest(inputs.watched(f"{wildcards.role}_vectors")),
        code=digest("pretrained.py"),
    script:
        "../../scripts/pretrained.py"


if MODEL:

    rule token_table:
        """Read the base model's token table and tokeniser, once."""
        input:
            STARTED,
            model=MODEL.folder,
        output:
            table=directory(paths.token_table),
        log:
            LOGS / "token_table.log",
        priority: 1
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=memory(holding),
            runtime=minutes(holding),
        params:
            data=lambda _: model_digest(MODEL),
            code=digest("token_table.py"),
        script:
            "../../scripts/token_table.py"


# Priorities put this rule and `folds` before the training. An `ancient` input would be a firmer gate, but
# Snakemake then overlooks the changed settings of every job behind a gate that reruns.
rule check:
    """Stop early if the two vocabularies cannot be aligned."""
    input:
        **paths.material,
    output:
        counts=WORK / "vocabulary/d{dim}.json",
    log:
        LOGS / "check/d{dim}.log",
    priority: 1
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=1000,
    params:
        min_count=study.word2vec.min_count,
        width=lambda wildcards: plan.widths.get("general", int(wildcards.dim)),
        code=digest("check.py"),
    script:
        "../../scripts/check.py"


# It goes before the classifiers. One of those, on its one core, would hold back a training that asks for all cores.
rule train:
    """Train the space of a method that has texts."""
    input:
        unpack(lambda wildcards: paths.training(cell_of(wildcards))),
    output:
        space=directory(WORK / "spaces/{cell}"),
    log:
        LOGS / "train/{cell}.log",
    benchmark:
        BENCHMARKS / "train/{cell}.tsv"
    priority: 0.5
    group:
        lambda wildcards: "domain_space" if wildcards.cell.startswith("domain") else None
    conda:
        ENV
    threads: lambda wildcards: 16 if cell_of(wildcards).spec.seeded and not study.deterministic else 1
    resources:
        mem_mb=memory(training),
        runtime=minutes(training),
    params:
        passes=lambda wildcards: cell_of(wildcards).passes,
        settings=study.word2vec.model_dump(exclude={"seeds"}),
        seed=study.seed,
        deterministic=study.deterministic,
        code=lambda wildcards: digest("train.py", cell_of(wildcards).method),
    script:
        "../../scripts/train.py"


rule align:
    """Learn W, which carries general vectors into the domain space (Eq. 3), or a rival's linear map."""
    input:
        unpack(lambda wildcards: paths.spaces(map_of(wildcards))),
        checked=lambda wildcards: [WORK / f"vocabulary/d{map_of(wildcards).dim}.json"] if study.has("general") else [],
    output:
        fit=WORK / "alignment/{fit}-{point}.npz",
    log:
        LOGS / "align/{fit}-{point}.log",
    benchmark:
        BENCHMARKS / "align/{fit}-{point}.tsv"
    group:
        lambda wildcards: "domain_space" if "domain" in map_of(wildcards).spec.spaces else None
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        method=lambda wildcards: map_of(wildcards).method,
        settings=lambda wildcards: map_of(wildcards).spec.map.settings(study),
        code=lambda wildcards: digest("align.py", map_of(wildcards).method),
    script:
        "../../scripts/align.py"


rule export:
    """Write any cell's vectors, in the grid or not, in word2vec format."""
    input:
        unpack(to_export),
    output:
        vectors=RESULTS / "vectors/{cell}.{format,txt|bin}",
    log:
        LOGS / "export/{cell}.{format}.log",
    conda:
        ENV
    threads: 1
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


rule neighbors:
    """Find the neighbours of Table 3, and the words whose meaning differs most."""
    input:
        **paths.shown(),
    output:
        survey=RESULTS / "neighbors.json",
    log:
        LOGS / "neighbors.log",
    group:
        "finish"
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        cell=str(plan.shown),
        settings={"words": study.neighbors, **plan.shown.spec.settings(study), "cap": study.export_general_words},
        code=digest("neighbors.py", plan.shown.method),
    script:
        "../../scripts/neighbors.py"
