"""Write the folder `encoder`."""

from domainvec.methods.cell import Cell
from domainvec.methods.domain_vectors import GENERAL_WORDS, vectors_from_job
from domainvec.methods.recipe import Recipe, files_of
from domainvec.running.job import job
from domainvec.vectors.vocabulary import counts_to_save

with job(snakemake) as out:
    files, params = dict(snakemake.input.items()), snakemake.params
    recipe = Recipe.load(Cell.parse(params.cell), files_of(params.cell, files), params.settings)
    vectors = vectors_from_job(recipe, counts_to_save(files["domain"]), files, min(params.cap, GENERAL_WORDS))
    vectors.save(out.folder, params.as_in_python)
