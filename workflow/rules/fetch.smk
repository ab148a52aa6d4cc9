# All that needs the network. It runs where Snakemake does, since compute nodes are often offline.

from domainvec.read.files.locate import is_list


rule fetch:
    input:
        *inputs.downloads,
        *inputs.crawls,
        *MISSING_MODELS,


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
        params:
            url=verbatim(source.url),
            sha256=source.sha256,
            format=source.format,
            study=study.name,
            contact=verbatim(study.crawl.contact),
        script:
            "../../scripts/download.py"


for folder, model in MISSING_MODELS.items():

    rule:
        """Download the base model or the teacher from Hugging Face."""
        name:
            "download_model" if model == MODEL else "download_teacher"
        output:
            folder=directory(folder),
        log:
            LOGS / f"download/{folder.name}.log",
        priority: 2
        localrule: True
        conda:
            ENV
        params:
            model={"name": model.name, "revision": model.revision},
            teacher=study.teacher.name if model == TEACHER else None,
            width=plan.dims[0] if model == MODEL and follows_table(study) else 0,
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
        script:
            "../../scripts/demo_data.py"


if inputs.to_supply:
    logger.warning(inputs.request())

    rule supply:
        """The files that only the user can write. With this rule a study can be planned, and `onstart` asks for them."""
        output:
            inputs.to_supply,
        localrule: True


rule crawl:
    """Crawl a list of sites. The pages are kept under downloads/, where Snakemake cannot delete them."""
    input:
        if_changed("crawl"),
        sites=lambda wildcards: counted_by_content(sites_of(wildcards)),
    output:
        pages=WORK / "crawl/{crawl}.jsonl",
    log:
        LOGS / "crawl/{crawl}.log",
    benchmark:
        BENCHMARKS / "crawl/{crawl}.tsv"
    localrule: True
    conda:
        "../../envs/crawl.yaml"
    params:
        reads=lambda wildcards: [sites_of(wildcards)],
        limits=study.crawl.model_dump(exclude={"contact", "delay"}),  # those two change no page
    script:
        "../../scripts/crawl.py"
