# The paper: word2vec on each text, the alignment, Kim's CNN on every cell of the grid, and Tables 1–3 and Figure 1.

from domainvec.paper.method import LAMBDA

# A cell is one method at one point of dim × λ × N. The rivals, such as TF-IDF, join the grid from outside.
GRID = [
    *expand("{method}-d{dim}", method=["domain", "general", "concat"], dim=plan.dims),
    *expand("fusion-d{dim}-n{n}", dim=plan.dims, n=study.repeats),
    *expand("interpol-d{dim}-l{weight}", dim=plan.dims, weight=map(LAMBDA.show, study.lambdas)),
    *plan.rival_grid,
]
# Some cells are others in disguise, as λ = 0 is DOMAIN. Each is judged once, if the study has its texts.
CELLS, ALIASES = plan.judged(GRID)


# Priorities put this rule and `folds` before the training, so that a fault in the data costs no hours.
rule check:
    """Stop early if the two vocabularies cannot be aligned."""
    input:
        if_changed("check"),
        **paths.material,
    output:
        counts=WORK / "vocabulary/d{dim}.json",
    log:
        LOGS / "check/d{dim}.log",
    priority: 1
    localrule: True
    conda:
        ENV
    params:
        min_count=study.word2vec.min_count,
        width=lambda wildcards: plan.widths.get("general", int(wildcards.dim)),
        code=digest("check.py"),
    script:
        "../../scripts/check.py"


# Training goes before the classifiers. One of those, on its one core, would hold back a training that asks for all cores.
rule train:
    """Train the space of a method that has texts."""
    input:
        if_changed("train"),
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
        code=cell_digest("train.py"),
    script:
        "../../scripts/train.py"


rule align:
    """Learn W, which carries general vectors into the domain space (Eq. 3), or a rival's linear map."""
    input:
        if_changed("align"),
        unpack(lambda wildcards: paths.spaces(map_of(wildcards))),
        checked=lambda wildcards: [WORK / f"vocabulary/d{map_of(wildcards).dim}.json"] if study.has("general") else [],
    output:
        fit=WORK / "alignment/{fit}-{point}.npz",
    log:
        LOGS / "align/{fit}-{point}.log",
    benchmark:
        BENCHMARKS / "align/{fit}-{point}.tsv"
    priority: 0.25
    group:
        lambda wildcards: "domain_space" if "domain" in map_of(wildcards).spec.spaces else None
    conda:
        ENV
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        method=lambda wildcards: map_of(wildcards).method,
        settings=lambda wildcards: map_of(wildcards).spec.map.settings(study),
        code=lambda wildcards: digest("align.py", map_of(wildcards).method),
    script:
        "../../scripts/align.py"


rule classify:
    """Score one cell over all its runs: Kim's CNN on its vectors, which are built in memory, or its own learner."""
    input:
        if_changed("classify"),
        unpack(lambda wildcards: paths.all_trainings(cell_of(wildcards))),
        **TASK,
    output:
        scores=RESULTS / "cells/{cell}.json",
        probabilities=RESULTS / "cells/{cell}.npz",
    log:
        LOGS / "classify/{cell}.log",
    benchmark:
        BENCHMARKS / "classify/{cell}.tsv"
    wildcard_constraints:
        cell=rf"(?!(?:blend|student|cascade)\.){CELL_PATTERN}",  # the exported models have rules of their own
    conda:
        ENV
    resources:
        mem_mb=memory(classifying),
        runtime=minutes(classifying),
    params:
        cell=lambda wildcards: str(cell_of(wildcards)),
        settings=lambda wildcards: cell_of(wildcards).spec.settings(study),
        reads=lambda wildcards: MODEL_FILES if cell_of(wildcards).spec.base_model == "whole" else [],
        runs=study.run_count,
        seed=study.seed,
        epochs=lambda wildcards: study.classifier.epochs if cell_of(wildcards).has_vectors else None,
        code=cell_digest("classify.py"),
    script:
        "../../scripts/classify.py"


rule grid:
    """Collect the scores of every cell and run."""
    input:
        if_changed("grid"),
        cells=paths.cells(CELLS),
    output:
        scores=WORK / "grid.csv",
    log:
        LOGS / "grid.log",
    localrule: True
    conda:
        ENV
    params:
        aliases=ALIASES,
        code=digest("scores.py"),
    script:
        "../../scripts/scores.py"


rule table1:
    """Table 1: each method's F1 at each dim."""
    input:
        if_changed("table1"),
        scores=grid_for("table1"),
    output:
        table=table("table1"),
    log:
        LOGS / "table1.log",
    localrule: True
    conda:
        ENV
    params:
        code=digest("table1.py", *plan.methods),
    script:
        "../../scripts/table1.py"


rule table2:
    """Table 2: FUSION's F1 by N."""
    input:
        if_changed("table2"),
        **paths.corpora,
        scores=grid_for("table2"),
    output:
        table=table("table2"),
    log:
        LOGS / "table2.log",
    localrule: True
    conda:
        ENV
    params:
        code=digest("table2.py"),
    script:
        "../../scripts/table2.py"


rule neighbors:
    """Find the neighbours of Table 3, and the words whose meaning differs most."""
    input:
        if_changed("neighbors"),
        **paths.shown(),
    output:
        survey=RESULTS / "neighbors.json",
    log:
        LOGS / "neighbors.log",
    group:
        "finish"
    conda:
        ENV
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        cell=str(plan.shown),
        settings={"words": study.neighbors, **plan.shown.spec.settings(study), "cap": study.export_general_words},
        code=digest("neighbors.py", plan.shown.method),
    script:
        "../../scripts/neighbors.py"


rule table3:
    """Table 3: a word's neighbours in each space."""
    input:
        if_changed("table3"),
        survey=rules.neighbors.output.survey,
    output:
        table=table("table3"),
    log:
        LOGS / "table3.log",
    localrule: True
    conda:
        ENV
    params:
        code=digest("table3.py"),
    script:
        "../../scripts/table3.py"


rule figure1:
    """Figure 1: INTERPOL's F1 against λ."""
    input:
        if_changed("figure1"),
        scores=grid_for("figure1"),
    output:
        png=report(str(RESULTS / "figures/figure1.png"), caption="../report/figure1.rst", category="The paper"),
        pdf=RESULTS / "figures/figure1.pdf",
    log:
        LOGS / "figure1.log",
    localrule: True
    conda:
        ENV
    params:
        code=digest("figure1.py"),
    script:
        "../../scripts/figure1.py"


rule claims:
    """The verdict on each claim of the paper and of the rivals."""
    input:
        if_changed("claims"),
        **TASK,
        scores=grid_for("claims"),
        cells=paths.cells(CELLS),
    output:
        table=table("claims"),
    log:
        LOGS / "claims.log",
    localrule: True
    conda:
        ENV
    params:
        trainings=study.trainings,
        with_paper=study.compare_with_paper,
        code=digest("claims.py", *plan.methods),
    script:
        "../../scripts/claims.py"
