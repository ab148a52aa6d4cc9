# Judge each cell, collect the scores, and export the best.

CELLS = paths.cells([*plan.cells, *plan.models])


rule classify:
    """Score one cell over all its runs: Kim's CNN on its vectors, which are built in memory, or its own learner."""
    input:
        unpack(lambda wildcards: paths.all_trainings(cell_of(wildcards))),
        **TASK,
    output:
        scores=RESULTS / "cells/{cell}.json",
        probabilities=RESULTS / "cells/{cell}.npz",
    log:
        LOGS / "classify/{cell}.log",
    benchmark:
        BENCHMARKS / "classify/{cell}.tsv"
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(classifying),
        runtime=minutes(classifying),
    params:
        cell=lambda wildcards: str(cell_of(wildcards)),
        settings=lambda wildcards: cell_of(wildcards).spec.settings(study),
        model=lambda wildcards: model_digest(MODEL) if cell_of(wildcards).spec.base_model == "whole" else None,
        runs=study.run_count,
        seed=study.seed,
        epochs=lambda wildcards: study.classifier.epochs if cell_of(wildcards).has_vectors else None,
        code=lambda wildcards: digest(
            "classify.py",
            cell_of(wildcards).method,
            unused=[] if cell_of(wildcards).has_vectors else ["paper.cnn"],
        ),
    script:
        "../../scripts/classify.py"


rule scores:
    """Collect every cell and run, with the aliases, the exported models and the method `best`."""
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
        aliases={str(alias): str(cell) for alias, cell in plan.aliases.items()},
        code=digest("scores.py"),
    script:
        "../../scripts/scores.py"


JUDGED = [cell for cell in plan.cells if cell.has_vectors]
VECTORS = JUDGED or [plan.unevaluated]
SETTINGS = {cell.method: cell.spec.settings(study) for cell in VECTORS}
BLEND_INPUTS = {
    **TASK,
    **paths.for_members(),
    **({"teacher": TEACHER.folder} if TEACHER else {}),
    "unlabelled": rules.folds.output.unlabelled,
    "cells": paths.cells(JUDGED),
}
BLEND_PARAMS = {
    "cell": None if JUDGED else str(plan.unevaluated),
    "settings": SETTINGS,
    "cap": study.export_general_words,
    "seed": study.seed,
    "runs": study.runs,
    "epochs": study.classifier.epochs,
    "model": lambda _: model_digest(MODEL) if study.export_encoder and not plan.tunes else None,
}

if SCORED:

    rule blend:
        """Score the blend on each run."""
        input:
            **BLEND_INPUTS,
            **paths.all_trainings(*VECTORS),
        output:
            scores=RESULTS / "cells/blend.json",
            probabilities=RESULTS / "cells/blend.npz",
        log:
            LOGS / "blend.log",
        benchmark:
            BENCHMARKS / "blend/blend.tsv"
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=memory(exporting),
            runtime=minutes(exporting),
        params:
            **BLEND_PARAMS,
            scored_runs=study.run_count,
            code=digest("blend.py", *SETTINGS),
        script:
            "../../scripts/blend.py"


if study.task and not plan.tunes:

    rule best:
        """Train the blend on all the labels, and export it with its vectors."""
        input:
            **BLEND_INPUTS,
            **paths.recipes(*VECTORS),
        output:
            **({"encoder": directory(RESULTS / "best/encoder")} if study.export_encoder else {}),
            vectors=RESULTS / "best/vectors.bin",
            weights=RESULTS / "best/weights.npz",
            card=RESULTS / "best/model.json",
            requirements=RESULTS / "best/requirements.txt",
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
            **BLEND_PARAMS,
            code=digest("best.py", *SETTINGS),
        script:
            "../../scripts/best.py"

elif not study.task:

    rule unevaluated:
        """Without labels, export the vectors that are likely to serve best."""
        input:
            **paths.export(plan.unevaluated),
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
            cell=str(plan.unevaluated),
            settings=plan.unevaluated.spec.settings(study),
            cap=study.export_general_words,
            code=digest("export.py", plan.unevaluated.method),
        script:
            "../../scripts/export.py"
