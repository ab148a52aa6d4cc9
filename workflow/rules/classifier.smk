# The blend's score, and the folder best/.

from domainvec.study.plan import EXPORTED

JUDGED = [cell for cell in CELLS if cell.has_vectors]
VECTORS = JUDGED or [plan.unevaluated]
SETTINGS = {cell.method: cell.spec.settings(study) for cell in VECTORS}
BLEND_INPUTS = {
    **TASK,
    **paths.for_members(),
    **({"teacher": TEACHER_FOLDER} if TEACHER else {}),
    "unlabelled": rules.folds.output.unlabelled,
    "cells": paths.cells(JUDGED),
}
BLEND_PARAMS = {
    "cell": str(VECTORS[0]),
    "settings": SETTINGS,
    "cap": study.export_general_words,
    "seed": study.seed,
    "runs": study.runs,
    "epochs": study.classifier.epochs,
    "reads": verbatim(MODEL_FILES if study.export_encoder and not plan.tunes else []),
}


rule blend:
    """Score the blend on each run."""
    input:
        if_changed("blend"),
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
    resources:
        mem_mb=memory(exporting),
        runtime=minutes(exporting),
    params:
        **BLEND_PARAMS,
        scored_runs=study.run_count,
        code=digest("blend.py", *SETTINGS),
    script:
        "../../scripts/blend.py"


if study.task:

    rule best:
        """Export the model that has learned from all the labels, with its word vectors."""
        input:
            if_changed("best"),
            **BLEND_INPUTS,
            **paths.recipes(*VECTORS),
            taught=WORK / f"student/{EXPORTED}" if plan.tunes else [],
        output:
            model=paths.stamp("best"),
        log:
            LOGS / "best.log",
        benchmark:
            BENCHMARKS / "best/best.tsv"
        priority: 1
        # On a cluster a group starts and ends as one, so it would tie `best` and `encoder` to each other's waits.
        group:
            None if plan.tunes else "finish"
        conda:
            ENV
        resources:
            mem_mb=memory(exporting),
            runtime=minutes(exporting),
        params:
            **BLEND_PARAMS,
            exported=str(plan.exported),
            code=digest("best.py", *SETTINGS),
        script:
            "../../scripts/best.py"

else:

    rule unevaluated:
        """Without labels, export the vectors that are likely to serve best."""
        input:
            if_changed("unevaluated"),
            **paths.export(plan.unevaluated),
        output:
            model=paths.stamp("best"),
        log:
            LOGS / "best.log",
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
            code=digest("export.py", plan.unevaluated.method),
        script:
            "../../scripts/export.py"
