"""Draw Figure 1."""

from domainvec.paper.figures import figure1, save
from domainvec.paper.scores import Scores
from domainvec.study.job import job

with job(snakemake) as out:
    save(figure1(Scores.read(snakemake.input.scores)), [out.png, out.pdf])
