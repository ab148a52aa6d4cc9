"""Write Tables 1 and 2."""

from domainvec.data.text.corpus import CORPUS
from domainvec.evaluation.scores import Scores
from domainvec.report.tables import table1, table2
from domainvec.running.job import job

with job(snakemake) as out:
    files = dict(snakemake.input.items())
    scores = Scores.read(files.pop("scores"))
    words = {role: CORPUS.read(f"{folder}/card.json")["kept"]["words"] for role, folder in files.items()}
    table1(scores).write(out.table1)
    table2(scores, words, snakemake.params.left_out).write(out.table2)
