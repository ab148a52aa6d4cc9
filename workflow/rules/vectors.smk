# Train or import the spaces, align them, and combine them.


rule pretrained:
    """Read a file of pretrained vectors, once."""
    input:
        lambda wildcards: inputs.files(f"{wildcards.role}_vectors"),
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


# Priorities put this rule and `folds` before the training. An `ancient` input would be a firmer gate, but
# Snakemake then overlooks the changed settings of every job behind a gate that reruns.
rule check:
    """Stop early if the two vocabularies cannot be aligned."""
    input:
        **{role: material(role) for role in ROLES},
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
        width=lambda wildcards: grid.widths.get("general", int(wildcards.dim)),
        code=digest("check.py"),
    script:
        "../../scripts/check.py"


rule train:
    """Train word2vec: GENERAL, DOMAIN, or FUSION with N repeats of the domain text."""
    input:
        unpack(corpora),
    output:
        space=directory(WORK / "spaces/{cell}"),
    log:
        LOGS / "train/{cell}.log",
    benchmark:
        BENCHMARKS / "train/{cell}.tsv"
    group:
        lambda wildcards: "domain_space" if wildcards.cell.startswith("domain") else None
    conda:
        ENV
    threads: 1 if study.deterministic else 16
    resources:
        mem_mb=memory(training),
        runtime=minutes(training),
    params:
        passes=lambda wildcards: Cell.parse(wildcards.cell).passes,
        settings=study.word2vec.model_dump(),
        seed=study.seed,
        deterministic=study.deterministic,
        code=digest("train.py", unused=["vectors.skipgram"] * (study.word2vec.engine != "numba")),
    script:
        "../../scripts/train.py"


rule align:
    """Learn W, which carries general vectors into the domain space (Eq. 3), or a rival's linear map."""
    input:
        unpack(lambda wildcards: ingredients(Cell("concat", int(wildcards.dim)))),  # both spaces
        checked=rules.check.output.counts,
    output:
        fit=WORK / "alignment/{fit}-d{dim}.npz",
    log:
        LOGS / "align/{fit}-d{dim}.log",
    benchmark:
        BENCHMARKS / "align/{fit}-d{dim}.tsv"
    group:
        "domain_space"
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        settings=solver,
        code=digest("align.py"),
    script:
        "../../scripts/align.py"


rule combine:
    """Write any cell's vectors, in the grid or not, in word2vec format (Eq. 4 and 5)."""
    input:
        unpack(lambda wildcards: ingredients(wildcards.cell)),
    output:
        vectors=RESULTS / "vectors/{cell}.{format,txt|bin}",
    log:
        LOGS / "combine/{cell}.{format}.log",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        cell=lambda wildcards: str(grid.resolve(Cell.parse(wildcards.cell))),
        vocabulary=lambda wildcards: vocabulary_of(wildcards.cell),
        cap=study.export_general_words,
        code=digest("combine.py"),
    script:
        "../../scripts/combine.py"


rule neighbors:
    """Find the neighbours of Table 3, and the words whose meaning differs most."""
    input:
        **ingredients(grid.shown),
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
        cell=str(grid.shown),
        settings={"words": study.neighbors, "vocabulary": study.alignment.vocabulary, "cap": study.export_general_words},
        code=digest("neighbors.py"),
    script:
        "../../scripts/neighbors.py"
