"""Download the base model."""

import shutil

from domainvec.data.files.hub import ORIGIN, ORIGIN_FILE, download
from domainvec.running.job import job

with job(snakemake) as out:
    _, origin = download(**snakemake.params.model, folder=out.folder)
    shutil.rmtree(out.folder / ".cache", ignore_errors=True)
    ORIGIN.write(out.folder / ORIGIN_FILE, origin)
