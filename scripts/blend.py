"""Score the blend."""

from domainvec.data.labels.task import Task
from domainvec.evaluation.material import Material
from domainvec.evaluation.results import read_cells
from domainvec.evaluation.scores import Scores
from domainvec.running.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    task, cells = Task.load(files.table, files.card), read_cells(files.cells)
    scores = Scores.collect(cells, {})
    picks = scores.recommended_for_runs(None if task.card["split"] == "given" else task.fold_count)
    blend = Material.of_job(task, files, params, scores.recommended(), picks).blend(
        len(picks), params.seed, params.epochs
    )
    blend.score([*map(str, picks)], cells[scores.recommended()]).save(out.scores, out.probabilities)
