"""Write the folder `encoder`."""

from domainvec.encode.fitting import GENERAL_WORDS, vectors_from_job
from domainvec.paper.cell import Cell
from domainvec.paper.recipe import Recipe, files_of
from domainvec.read.vocabulary import counts_to_save
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = dict(snakemake.input.items()), snakemake.params
    recipe = Recipe.load(Cell.parse(params.cell), files_of(params.cell, files), params.settings)
    vectors = vectors_from_job(recipe, counts_to_save(files["domain"]), files, min(params.cap, GENERAL_WORDS))
    vectors.save(out.model, params.as_in_python)
