"""Crawl a list of sites, or finish an earlier crawl of it."""

from domainvec.errors import InputError
from domainvec.read.files.locate import DOWNLOADS
from domainvec.settings import load_study
from domainvec.study.job import job

with job(snakemake) as out:
    try:
        from domainvec.read.files.crawler import crawl
    except ModuleNotFoundError as missing:
        raise InputError(f"A crawl needs {missing.name}. Install domainvec with the extra crawl: .[crawl]") from None
    crawl(snakemake.input.sites, load_study(snakemake.config).crawl, DOWNLOADS / "crawl", out.pages)
