"""Download the base model or the teacher."""

from domainvec.encode.hub import download, place
from domainvec.encode.token_table import check_plan
from domainvec.study.job import job

with job(snakemake, fetches=True) as out:
    params = snakemake.params
    download(**params.model, folder=out.folder)
    check_plan(place(**params.model), params.teacher, params.width)
