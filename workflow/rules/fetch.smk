# All that needs the network. It runs where Snakemake does, since compute nodes are often offline.

from domainvec.read.files.locate import is_list


rule fetch:
    input:
        *inputs.downloads,
        *inputs.crawls,
        *MODEL_DOWNLOADS,


# A file has a rule only while it is missing, so Snakemake never deletes it or fetches it again.
for number, (path, source) in enumerate(inputs.downloads.items(), 1):

    rule:
        """Download one source."""
        name:
            f"download_{number}"
        output:
            file=directory(path) if is_list(source.url) else path,
        log:
            LOGS / f"download/{number}.log",
        localrule: True
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=500,
        params:
            url=verbatim(source.url),
            sha256=source.sha256,
            format=source.format,
            study=study.name,
            contact=verbatim(study.crawl.contact),
        script:
            "../../scripts/download.py"


for key, (folder, named) in MISSING_MODELS.items():

    rule:
        """Download the base model or the teacher from Hugging Face."""
        name:
            f"download_{key}"
        output:
            folder=directory(folder),
        log:
            LOGS / f"download/{key}.log",
        priority: 2
        localrule: True
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=1000,
        params:
            model=named.model_dump(),
        script:
            "../../scripts/download_model.py"


MISSING_DEMO_FILES = {role: path for role, path in demo.FILES.items() if not Path(path).exists()}

if MISSING_DEMO_FILES:

    rule demo_data:
        """Write the demo's three inputs, which then take the same path as anyone's."""
        output:
            **MISSING_DEMO_FILES,
        log:
            LOGS / "demo_data.log",
        localrule: True
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=1000,
        script:
            "../../scripts/demo_data.py"


rule crawl:
    """Crawl a list of sites. The pages are kept under downloads/, where Snakemake cannot delete them."""
    input:
        STARTED,
        sites=lambda wildcards: inputs.crawls[str(WORK / f"crawl/{wildcards.crawl}.jsonl")],
    output:
        pages=WORK / "crawl/{crawl}.jsonl",
    log:
        LOGS / "crawl/{crawl}.log",
    benchmark:
        BENCHMARKS / "crawl/{crawl}.tsv"
    localrule: True
    conda:
        "../../envs/crawl.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        limits=study.crawl.model_dump(exclude={"contact", "delay"}),  # those two change no page
    script:
        "../../scripts/crawl.py"
