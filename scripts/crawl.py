"""Crawl a list of sites, or finish an earlier crawl of it."""

from domainvec.data.files.locate import DOWNLOADS
from domainvec.errors import InputError
from domainvec.running.job import job
from domainvec.study import load_study

with job(snakemake) as out:
    try:
        from domainvec.data.files.crawler import crawl
    except ModuleNotFoundError as missing:
        raise InputError(f"A crawl needs {missing.name}. Install domainvec with the extra crawl: .[crawl]") from None
    crawl(snakemake.input.sites, load_study(snakemake.config).crawl, DOWNLOADS / "crawl", out.pages)
