"""Score the blend."""

from domainvec.classify.scoring import score_blend
from domainvec.study.job import job
from domainvec.study.training import TrainingInputs

with job(snakemake) as out:
    given = TrainingInputs(snakemake.input, snakemake.params)
    scored = score_blend(given.blend, given.vectors(), given.vectors_of_run, snakemake.params.scored_runs)
    scored.save(out.scores, out.probabilities)
