"""Write Table 2."""

from domainvec.paper.scores import Scores
from domainvec.paper.tables import table2
from domainvec.read.text.corpus import Corpus
from domainvec.study.job import job

with job(snakemake) as out:
    words = {role: Corpus(snakemake.input[role]).card["kept"]["words"] for role in ("general", "domain")}
    table2(Scores.read(snakemake.input.scores), words).write(out.table)
