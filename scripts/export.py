"""Write a cell's vectors, as a file of their own or as the folder `best` of a study without labels."""

from domainvec.paper.cell import Cell
from domainvec.paper.recipe import Recipe, files_of
from domainvec.read.space import write_word2vec
from domainvec.read.vocabulary import counts_to_save
from domainvec.serve.classifier import VECTORS
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    recipe = Recipe.load(Cell.parse(params.cell), files_of(params.cell, files), params.settings)
    path = out.model / VECTORS if hasattr(out, "model") else out.vectors
    write_word2vec(recipe.build_to_save(counts_to_save(files.domain), params.cap), path)
