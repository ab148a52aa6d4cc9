"""Draw Figure 1."""

from domainvec.analysis.scores import Scores
from domainvec.job import job
from domainvec.report.figures import figure1, save

with job(snakemake) as out:
    scores = Scores.read(snakemake.input.scores)
    save(figure1(scores, scores.dims[-1]), out.figure)
