# The folder that users see. Jobs write under work/, and publish copies; domainvec/study/results.py says why.


rule start:
    """Begin with an empty work/, unless Snakemake saw it being filled."""
    input:
        anything_newer,
    output:
        stamp=WORK / "start/{number}",
    log:
        LOGS / "start/{number}.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../../scripts/start.py"


rule started:
    """Every other rule comes after this one."""
    input:
        lambda _: trusted_start(),
    output:
        touch(STARTED),
    localrule: True


rule restore:
    """Publish a result again, whose copy was deleted."""
    input:
        lambda wildcards: originals(wildcards.name),
    output:
        stamp=temp(WORK / "restored/{name}"),
    log:
        LOGS / "restore/{name}.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../../scripts/restore.py"


rule result:
    """Let a published file be a target, or the input of another workflow. `update` keeps Snakemake from deleting it."""
    input:
        by_name,
    output:
        update(FOLDER / "{name}"),
    wildcard_constraints:
        name=PUBLISHED + r"\.\w+",
    localrule: True


rule result_folder:
    input:
        by_name,
    output:
        update(directory(FOLDER / "{name}")),
    wildcard_constraints:
        name="best|encoder|index|best/encoder",
    localrule: True


rule tidy:
    """Move the results that the study no longer makes to outdated/."""
    input:
        everything,
    output:
        names=TIDIED,
    log:
        LOGS / "tidy.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=500,
    params:
        asked_for=lambda wildcards, input: set(asked_for),  # with `input`, Snakemake reruns nothing for a change
    script:
        "../../scripts/tidy.py"
