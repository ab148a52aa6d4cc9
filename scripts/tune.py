"""Train a student, and save it alone and as a cascade, with the texts that it learned from."""

import json
from pathlib import Path

from domainvec.classify.student import teach_student
from domainvec.study.job import checkpoints, job
from domainvec.study.training import TrainingInputs

with job(snakemake) as out, checkpoints(snakemake) as kept:
    given = TrainingInputs(snakemake.input, snakemake.params)
    candidates = json.loads(Path(snakemake.input.candidates).read_bytes())
    held_out = snakemake.params.held_out
    taught = teach_student(given.vectors(held_out), given.task, given.settings, candidates, held_out, kept)
    taught.student().save(out.taught / "student")
    taught.cascade().save(out.taught / "cascade")
    (out.taught / "pool.json").write_text(json.dumps(taught.labelled.pool.texts), encoding="utf-8")
