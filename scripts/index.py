"""Write the folder `index`."""

from pathlib import Path

from domainvec.model.passages import Passages
from domainvec.model.static_encoder import StaticEncoder
from domainvec.running.job import job
from domainvec.vectors.indexing import build_index

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    passages, encoder = Passages.load(Path(files.passages)), StaticEncoder.load(Path(files.encoder))
    build_index(passages, encoder, params.taught, params.language, params.seed).write(out.folder)
