"""Write Tables 1 and 2, the table of claims, and Figure 1."""

from pathlib import Path

from domainvec.paper.claims import study_claims
from domainvec.paper.figures import figure1, save
from domainvec.paper.findings import Findings
from domainvec.paper.tables import claims_table, table1, table2
from domainvec.read.text.corpus import CORPUS
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    found = Findings.load(files, params.trainings)
    words = {folder.name: CORPUS.read(folder / "card.json")["kept"]["words"] for folder in map(Path, files.corpora)}
    table1(found.scores).write(out.table1)
    table2(found.scores, words, params.left_out).write(out.table2)
    claims_table(study_claims(found, params.with_paper), found.trainings).write(out.claims)
    if snakemake.output.get("figure1"):
        save(figure1(found.scores, found.scores.dims[-1]), out.figure1)
