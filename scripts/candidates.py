"""Sample the domain text, for the students' pools."""

import json

from domainvec.classifiers.pool import candidates
from domainvec.data.files.documents import documents
from domainvec.data.labels.task import Task
from domainvec.running.job import job
from domainvec.study import Source

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    texts = (document.plain() for source in params.sources for document in documents(Source(**source)))
    found = candidates(texts, Task.load(files.table, files.card), params.seed)
    out.candidates.write_text(json.dumps(found), encoding="utf-8")
