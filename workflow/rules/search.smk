# Search: index the domain's documents, and judge the index and every kind of vectors on the study's queries.

from domainvec.paper.cell import ENCODER


rule passages:
    """Cut the documents into passages, each with its id and its place."""
    input:
        if_changed("passages"),
        sources("domain"),
    output:
        folder=directory(WORK / "passages"),
    log:
        LOGS / "passages.log",
    benchmark:
        BENCHMARKS / "passages/passages.tsv"
    priority: 2
    conda:
        ENV
    resources:
        mem_mb=memory(indexing),
        runtime=minutes(indexing),
    params:
        sources=inputs.dump("domain"),
        reads=verbatim(inputs.watched("domain")),
        data_dir=verbatim(study.data_dir),
        code=digest("passages.py"),
    script:
        "../../scripts/passages.py"


rule build_index:
    """Index the passages for BM25, and by the encoder, once that has trained on crops of them."""
    input:
        if_changed("build_index"),
        passages=rules.passages.output.folder,
        encoder=rules.encoder.output.model,
    output:
        model=paths.stamp("index"),
    log:
        LOGS / "build_index.log",
    benchmark:
        BENCHMARKS / "build_index/build_index.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(indexing),
        runtime=minutes(indexing),
    params:
        taught=bool(TEACHER),
        language=study.language,
        seed=study.seed,
        code=digest("index.py"),
    script:
        "../../scripts/index.py"


rule judgements:
    """Read the queries and their judgements, and check them against the documents before anything trains."""
    input:
        if_changed("judgements"),
        *sources("queries"),
        *sources("judgements"),
        passages=rules.passages.output.folder,
    output:
        judged=WORK / "judged.json",
    log:
        LOGS / "judgements.log",
    priority: 2
    conda:
        ENV
    resources:
        mem_mb=memory(holding),
        runtime=minutes(holding),
    params:
        queries=inputs.dump("queries"),
        judgements=inputs.dump("judgements"),
        reads=verbatim([*inputs.watched("queries"), *inputs.watched("judgements")]),
        code=digest("judgements.py"),
    script:
        "../../scripts/judgements.py"


rule search:
    """Score BM25, the hybrid and each kind of vectors."""
    input:
        if_changed("search"),
        **paths.recipes(*plan.searchers),
        domain=paths.material["domain"],
        model=rules.build_index.output.model,
        judged=rules.judgements.output.judged,
    output:
        scores=RESULTS / "search.csv",
        card=WORK / "search.json",
    log:
        LOGS / "search.log",
    benchmark:
        BENCHMARKS / "search/search.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(searching),
        runtime=minutes(searching),
    params:
        cells=[*map(str, plan.searchers)],
        settings={cell.method: cell.spec.settings(study) for cell in plan.searchers},
        reads=verbatim(MODEL_FILES if ENCODER in plan.searchers else []),
        code=digest("search.py", *(cell.method for cell in plan.searchers)),
    script:
        "../../scripts/search.py"


rule search_table:
    """Those scores with their intervals."""
    input:
        if_changed("search_table"),
        card=rules.search.output.card,
    output:
        table=paths.table("search"),
        figure=multiext(str(RESULTS / "figures/search"), ".png", ".pdf"),
    log:
        LOGS / "search_table.log",
    localrule: True
    conda:
        ENV
    params:
        code=digest("search_table.py"),
    script:
        "../../scripts/search_table.py"
