"""Train one space."""

import shutil
from pathlib import Path

from domainvec.data.text.corpus import Corpus
from domainvec.methods.cell import Cell
from domainvec.methods.spaces import train_space
from domainvec.running.job import job
from domainvec.study import Word2VecSettings
from domainvec.vectors.space import Space
from domainvec.vectors.token_table import load_table

checkpoints = Path(f"{snakemake.output.space}.checkpoint")  # no output, since Snakemake deletes those before a job
with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    space = train_space(
        Cell.parse(snakemake.wildcards.cell),
        {role: Corpus(files[role]) for role in params.passes},
        Word2VecSettings(**params.settings),
        params.seed,
        snakemake.threads,
        Space.load(files.start) if files.get("start") else None,
        load_table(files.table) if files.get("table") else None,
        checkpoints,
    )
    space.save(out.space)
shutil.rmtree(checkpoints, ignore_errors=True)
