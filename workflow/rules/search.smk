# Search: index the domain's documents, and judge the index and every kind of vectors on the study's queries.


rule passages:
    """Cut the documents into passages, each with its id and its place."""
    input:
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
    threads: 1
    resources:
        mem_mb=memory(indexing),
        runtime=minutes(indexing),
    params:
        sources=inputs.dump("domain"),
        data=lambda _: data_digest(inputs.watched("domain")),
        data_dir=verbatim(study.data_dir),
        code=digest("passages.py"),
    script:
        "../../scripts/passages.py"


rule build_index:
    """Index the passages for BM25, and by the encoder, once that has trained on crops of them."""
    input:
        passages=rules.passages.output.folder,
        encoder=rules.encoder.output.folder,
    output:
        folder=directory(paths.index),
    log:
        LOGS / "build_index.log",
    benchmark:
        BENCHMARKS / "build_index/build_index.tsv"
    conda:
        ENV
    threads: 1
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


if study.queries:

    rule judgements:
        """Read the queries and their judgements, and check them against the documents before anything trains."""
        input:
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
        threads: 1
        resources:
            mem_mb=memory(holding),
            runtime=minutes(holding),
        params:
            queries=inputs.dump("queries"),
            judgements=inputs.dump("judgements"),
            data=lambda _: data_digest([*inputs.watched("queries"), *inputs.watched("judgements")]),
            code=digest("judgements.py"),
        script:
            "../../scripts/judgements.py"

    rule search:
        """Score BM25, the hybrid and each kind of vectors."""
        input:
            **paths.recipes(*plan.searchers),
            domain=paths.material["domain"],
            folder=rules.build_index.output.folder,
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
        threads: 1
        resources:
            mem_mb=memory(searching),
            runtime=minutes(searching),
        params:
            cells=[*map(str, plan.searchers)],
            settings={cell.method: cell.spec.settings(study) for cell in plan.searchers},
            model=lambda _: model_digest(MODEL) if ENCODER in plan.searchers else None,
            code=digest("search.py", *(cell.method for cell in plan.searchers)),
        script:
            "../../scripts/search.py"

    rule search_table:
        """Those scores with their intervals."""
        input:
            card=rules.search.output.card,
        output:
            table=paths.table("search"),
            figure=multiext(str(RESULTS / "figures/search"), ".png", ".pdf"),
        log:
            LOGS / "search_table.log",
        localrule: True
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=1000,
        params:
            code=digest("search_table.py"),
        script:
            "../../scripts/search_table.py"
