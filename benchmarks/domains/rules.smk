# Six studies, their twins on the official splits, and the outside rivals on the same folds.

from benchmarks.domains.studies import OUTSIDE, official, shipped
from domainvec.data.files.base_model import place
from domainvec.running import pipeline

STUDIES = [shipped(domain, DATA) for domain in DOMAINS]
MODEL = place(STUDIES[0]["base_model"], None, DATA).folder
TASK = {"table": "results/{domain}/task.csv", "card": "results/{domain}/work/task.json"}


wildcard_constraints:
    domain="|".join(DOMAINS),


for study in [*STUDIES, *map(official, STUDIES)]:
    module_name = study["name"].replace("-", "_")
    prefix = f"{module_name}_"

    module:
        name: module_name
        snakefile:
            str(pipeline() / "Snakefile")
        config:
            study

    use rule * from module_name as prefix*


rule distil:
    """model2vec's own vectors, from the model that ours start from."""
    input:
        model=MODEL,
    output:
        folder=directory(OUT / "work/distilled"),
    log:
        OUT / "logs/distil.log",
    benchmark:
        OUT / "work/distil.tsv"
    shell:
        PYTHON + ".domains.rival_model2vec {input.model:q} {output.folder} &> {log}"


rule model2vec:
    input:
        **TASK,
        distilled=rules.distil.output.folder,
        code=HERE / "domains/rival_model2vec.py",
    output:
        OUT / "work/{domain}/model2vec.json",
    log:
        OUT / "logs/model2vec/{domain}.log",
    shell:
        PYTHON + ".domains.outside model2vec results/{wildcards.domain} {output} --distilled {input.distilled} &> {log}"


rule fasttext:
    """Autotune has a budget of wall time, so it gets its cores to itself."""
    input:
        **TASK,
        code=HERE / "domains/rival_fasttext.py",
    output:
        OUT / "work/{domain}/fasttext.json",
    log:
        OUT / "logs/fasttext/{domain}.log",
    threads: 12
    params:
        seconds=config.get("autotune", 5),
    shell:
        PYTHON + ".domains.outside fasttext results/{wildcards.domain} {output} --autotune {params.seconds} &> {log}"


rule collect:
    """What is published of a domain."""
    input:
        expand(OUT / "work/{{domain}}/{rival}.json", rival=OUTSIDE),
        "results/{domain}/scores.csv",
        "results/{domain}/report.html",
        "results/{domain}-official/cells/blend.json",
    output:
        multiext(str(OUT / "{domain}") + "/", "scores.csv", "costs.csv", "official.csv", "provenance.json"),
    log:
        OUT / "logs/collect/{domain}.log",
    shell:
        PYTHON + ".domains.collect {wildcards.domain} &> {log}"


rule summary:
    input:
        expand(OUT / "{domain}/scores.csv", domain=DOMAINS),
    output:
        OUT / "tables/scores.md",
    log:
        OUT / "logs/summary.log",
    shell:
        PYTHON + ".domains.summary {OUT} &> {log}"
