# Six studies, their twins on the official splits, and the outside rivals on the same folds.

from benchmarks.domains.studies import OUTSIDE, official, shipped
from domainvec.running import pipeline

STUDIES = [shipped(domain, DATA) for domain in DOMAINS]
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


rule wordllama:
    input:
        **TASK,
    output:
        OUT / "work/{domain}/wordllama.json",
    log:
        OUT / "logs/wordllama/{domain}.log",
    shell:
        PYTHON + ".domains.outside wordllama results/{wildcards.domain} {output} &> {log}"


rule fasttext:
    """It runs twelve threads, and its autotune has a budget of wall time. So it gets its cores to itself."""
    input:
        **TASK,
        pretrained="results/{domain}/work/spaces/fusion-d100-n10",
        code=HERE / "domains/rival_fasttext.py",
    output:
        OUT / "work/{domain}/fasttext.json",
    log:
        OUT / "logs/fasttext/{domain}.log",
    threads: 12
    params:
        seconds=config.get("autotune", 0),
    shell:
        PYTHON + ".domains.outside fasttext results/{wildcards.domain} {output} --pretrained {input.pretrained}"
        " --autotune {params.seconds} &> {log}"


rule official_blend:
    input:
        "results/{domain}-official/cells/blend.json",
    output:
        OUT / "pieces/official/{domain}-blend.csv",
    log:
        OUT / "logs/official/{domain}.log",
    shell:
        PYTHON + ".domains.official {wildcards.domain} results/{wildcards.domain}-official {output} &> {log}"


rule official_student:
    input:
        OUT / "work/few_labels/{domain}",
    output:
        OUT / "pieces/official/{domain}-student.csv",
    log:
        OUT / "logs/official/{domain}-student.log",
    shell:
        PYTHON + ".domains.official_student {DATA:q} {wildcards.domain} {input} {output} &> {log}"


rule finetuned:
    input:
        table="results/{domain}-official/task.csv",
        card="results/{domain}-official/work/task.json",
    output:
        OUT / "pieces/official/{domain}-finetuned.csv",
    log:
        OUT / "logs/finetuned/{domain}.log",
    shell:
        PYTHON + ".domains.rival_finetuned {wildcards.domain} results/{wildcards.domain}-official {output} &> {log}"


rule collect:
    """What is published of a domain."""
    input:
        expand(OUT / "work/{{domain}}/{rival}.json", rival=OUTSIDE),
        "results/{domain}/scores.csv",
        "results/{domain}/report.html",
    output:
        multiext(str(OUT / "{domain}") + "/", "scores.csv", "costs.csv", "provenance.json"),
    log:
        OUT / "logs/collect/{domain}.log",
    shell:
        PYTHON + ".domains.collect {wildcards.domain} &> {log}"


rule summary:
    input:
        expand(OUT / "{domain}/scores.csv", domain=DOMAINS),
        expand([*rules.official_blend.output, *rules.official_student.output, *rules.finetuned.output], domain=DOMAINS),
    output:
        OUT / "tables/scores.md",
    log:
        OUT / "logs/summary.log",
    shell:
        PYTHON + ".domains.summary {OUT} &> {log}"
