"""Write a cell's vectors for its whole vocabulary."""

from domainvec.job import job
from domainvec.vectors.combine import Recipe
from domainvec.vectors.export import write_word2vec

with job(snakemake) as out:
    recipe = Recipe.load(snakemake.params.cell, dict(snakemake.input.items()), snakemake.params.vocabulary)
    write_word2vec(recipe.build_all(snakemake.params.cap), out.vectors)
