"""Draw Figure 1."""

from domainvec.evaluation.scores import Scores
from domainvec.report.figures import figure1, save
from domainvec.running.job import job

with job(snakemake) as out:
    scores = Scores.read(snakemake.input.scores)
    save(figure1(scores, scores.dims[-1]), out.figure)
