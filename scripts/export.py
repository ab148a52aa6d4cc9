"""Write a cell's vectors for its whole vocabulary."""

from domainvec.methods.cell import Cell
from domainvec.methods.recipe import Recipe, files_of
from domainvec.running.job import job
from domainvec.vectors.vocabulary import counts_to_save
from domainvec.vectors.writing import write_word2vec

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    recipe = Recipe.load(Cell.parse(params.cell), files_of(params.cell, files), params.settings)
    write_word2vec(recipe.build_to_save(counts_to_save(files.domain), params.cap), out.vectors)
