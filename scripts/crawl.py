"""Crawl a list of sites, or finish an earlier crawl of it."""

from domainvec.job import job
from domainvec.sources.crawler import crawl
from domainvec.sources.locate import DOWNLOADS
from domainvec.study import CrawlSettings

with job(snakemake) as out:
    crawl(snakemake.input.sites, CrawlSettings(**snakemake.params.limits), DOWNLOADS / "crawl", out.pages)
