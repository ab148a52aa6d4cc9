# Judge each cell, collect the scores, and export the best.

CELLS = expand(RESULTS / "cells/{cell}.json", cell=map(str, grid.cells))


rule classify:
    """Score one cell with Kim's CNN, over all its runs. It builds the task's vectors in memory."""
    input:
        unpack(lambda wildcards: ingredients(wildcards.cell)),
        **TASK,
    output:
        scores=RESULTS / "cells/{cell}.json",
    log:
        LOGS / "classify/{cell}.log",
    benchmark:
        BENCHMARKS / "classify/{cell}.tsv"
    wildcard_constraints:
        cell=r"[a-z]+(-[dln][\d.]*\d)+",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(classifying),
        runtime=minutes(classifying),
    params:
        cell=lambda wildcards: str(grid.resolve(Cell.parse(wildcards.cell))),
        vocabulary=lambda wildcards: vocabulary_of(wildcards.cell),
        runs=study.run_count,
        seed=study.seed,
        epochs=study.classifier.epochs,
        code=digest("classify.py"),
    script:
        "../../scripts/classify.py"


rule tfidf:
    """Score the rival that needs no vectors."""
    input:
        **TASK,
    output:
        scores=RESULTS / "cells/tfidf.json",
    log:
        LOGS / "tfidf.log",
    benchmark:
        BENCHMARKS / "classify/tfidf.tsv"
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(classifying),
        runtime=minutes(classifying),
    params:
        runs=study.run_count,
        code=digest("tfidf.py"),
    script:
        "../../scripts/tfidf.py"


rule scores:
    """Collect every cell and run, with the aliases and the method `best`."""
    input:
        cells=CELLS,
    output:
        scores=RESULTS / "scores.csv",
    log:
        LOGS / "scores.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=1000,
    params:
        aliases={str(alias): str(cell) for alias, cell in grid.aliases.items()},
        code=digest("scores.py"),
    script:
        "../../scripts/scores.py"


if study.task:
    RECIPES = {str(cell): ingredients(cell) for cell in grid.cells if cell.has_vectors}

    rule best:
        """Export the cell with the best mean on dev: its vectors, and a classifier for `predict`."""
        input:
            **TASK,
            scores=rules.scores.output.scores,
            ingredients=sorted({path for files in RECIPES.values() for path in files.values()}),
        output:
            vectors=RESULTS / "best/vectors.bin",
            weights=RESULTS / "best/weights.npz",
            facts=RESULTS / "best/model.json",
        log:
            LOGS / "best.log",
        benchmark:
            BENCHMARKS / "best/best.tsv"
        group:
            "finish"
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=memory(exporting),
            runtime=minutes(exporting),
        params:
            recipes=RECIPES,
            vocabulary=study.alignment.vocabulary,
            cap=study.export_general_words,
            seed=study.seed,
            epochs=study.classifier.epochs,
            code=digest("best.py"),
        script:
            "../../scripts/best.py"

else:

    rule unevaluated:
        """Without labels, export INTERPOL at the paper's best λ."""
        input:
            **ingredients(grid.unevaluated),
        output:
            vectors=RESULTS / "best/vectors.bin",
        log:
            LOGS / "unevaluated.log",
        group:
            "finish"
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=memory(holding),
            runtime=minutes(holding),
        params:
            cell=str(grid.unevaluated),
            vocabulary=study.alignment.vocabulary,
            cap=study.export_general_words,
            code=digest("combine.py"),
        script:
            "../../scripts/combine.py"
