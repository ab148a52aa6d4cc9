"""Sample the domain text, for the students' pools."""

import json

from domainvec.classify.committee import candidates
from domainvec.read.files.documents import documents
from domainvec.read.labels.task import Task
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    texts = (document.plain() for source in params.sources for document in documents(Source(**source)))
    found = candidates(texts, Task.load(files.table, files.card), params.seed)
    out.candidates.write_text(json.dumps(found), encoding="utf-8")
