"""Train one space."""

from domainvec.encode.token_table import load_table
from domainvec.paper.cell import Cell
from domainvec.paper.word2vec import train_space
from domainvec.read.space import Space
from domainvec.read.text.corpus import Corpus
from domainvec.settings import Word2VecSettings
from domainvec.study.job import checkpoints, job

with job(snakemake) as out, checkpoints(snakemake) as kept:
    files, params = snakemake.input, snakemake.params
    space = train_space(
        Cell.parse(snakemake.wildcards.cell),
        {role: Corpus(files[role]) for role in params.passes},
        Word2VecSettings(**params.settings),
        params.seed,
        snakemake.threads,
        Space.load(files.start) if files.get("start") else None,
        load_table(files.table) if files.get("table") else None,
        kept,
    )
    space.save(out.space)
