"""Collect and draw the curves."""

from domainvec.paper.figures import save
from domainvec.paper.judging import read_cells
from domainvec.read.labels.task import Task
from domainvec.read.text.corpus import Corpus
from domainvec.study import curves
from domainvec.study.job import job

with job(snakemake) as out:
    files = snakemake.input
    words = sum(Corpus(folder).card["kept"]["words"] for folder in files.corpus)
    points = curves.collect(snakemake.params.curves, read_cells(files.cells), Task.load(files.table, files.card), words)
    points.to_csv(out.points, index=False, float_format="%.6f")
    for name, figure in curves.pictures(points).items():
        save(figure, getattr(out, name))
