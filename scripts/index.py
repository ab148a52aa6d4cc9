"""Write the folder `index`."""

from pathlib import Path

from domainvec.search.passages import Passages
from domainvec.search.searcher import build_index
from domainvec.serve.static_encoder import StaticEncoder
from domainvec.study.job import job
from domainvec.study.replacing import model_of

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    passages, encoder = Passages.load(Path(files.passages)), StaticEncoder.load(model_of(files.encoder))
    build_index(passages, encoder, params.taught, params.language, params.seed).write(out.model)
