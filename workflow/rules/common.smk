# The validated study, its plan, and where its files go.

import sys

from domainvec.study import demo
from domainvec.paper.cell import PATTERN, Cell
from domainvec.study.digests import code_digest, data_digest
from domainvec.errors import InputError, plain_errors
from domainvec.study.lock import StudyLock
from domainvec.paper.axes import LABELS, TEXT
from domainvec.study.paths import Paths
from domainvec.study.plan import ENCODER, Plan, follows_table, usual_runs
from domainvec.encode.base_model import place, teacher_of
from domainvec.read.files.locate import locate
from domainvec.read.labels.preview import preview
from domainvec.settings import ROLES, load_study
from domainvec.settings.study_file import check_study_files
from domainvec.read.vectors.formats import width
from domainvec.encode.token_table import table_width

with plain_errors():
    check_study_files([] if IMPORTED else workflow.configfiles)
    study = load_study(config)
    FOLDER = Path("results", study.name)
    WORK, LOGS, BENCHMARKS = FOLDER / "work", FOLDER / "logs", FOLDER / "benchmarks"
    RESULTS = WORK / "results"  # what a job writes here is published in FOLDER
    inputs = locate(study, WORK / "crawl", demo.FILES.values(), imported=IMPORTED)
    READER = code_digest(PIPELINE / "scripts/folds.py")
    PREVIEW = preview(study, inputs, lambda: READER + data_digest(inputs.watched("task")))
    PRETRAINED = {role: source for role in ROLES for source in inputs.sources[f"{role}_vectors"]}
    MODEL = study.base_model and place(**study.base_model.model_dump(), data_dir=study.data_dir)
    TEACHER = None
    if study.teacher and study.domain:
        TEACHER = teacher_of(MODEL, **study.teacher.model_dump(), data_dir=study.data_dir)
    runs = usual_runs(study, bool(TEACHER), PREVIEW.labels, PREVIEW.fold_count)
    study = study.settled(PREVIEW.split, PREVIEW.fold_count, runs)
    # The plan needs the width of pretrained vectors. Until they are downloaded, `fetch` is all there is.
    plan = paths = None
    if not any(source.path in inputs.downloads for source in PRETRAINED.values()):
        widths = {role: width(source) for role, source in PRETRAINED.items()}
        table = table_width(MODEL) if follows_table(study) else None
        plan = Plan(study, widths, table, bool(TEACHER), enough_labels=not PREVIEW.labels_needed)
        paths = Paths(plan, WORK, MODEL and MODEL.folder)

SCORED = bool(study.task) and not PREVIEW.labels_needed
ENV = "../../envs/domainvec.yaml"
STARTED = WORK / "started"
lock = StudyLock(FOLDER)
SUMMARY = lock.summary
GROWTH = RESULTS / "curves.csv"
TASK = {"table": RESULTS / "task.csv", "card": WORK / "task.json"}
MODELS = {"model": (MODEL, study.base_model), "teacher": (TEACHER if TEACHER != MODEL else None, study.teacher)}
MISSING_MODELS = {key: (found.folder, named) for key, (found, named) in MODELS.items() if found and found.missing}
MODEL_DOWNLOADS = [folder for folder, _ in MISSING_MODELS.values()]
asked_for = set()  # the target curves, and the results that are targets by name


wildcard_constraints:
    role="general|domain",
    cell=PATTERN,
    dim=r"\d+",
    fit=r"\w+",


def verbatim(value):
    """A user's text as a param. Snakemake would take its braces for wildcards."""
    return lambda _: value


def digest(script, *methods, unused=()):
    other_engine = [] if study.word2vec.engine == "numba" else ["kernels.skipgram"]
    return code_digest(PIPELINE / "scripts" / script, methods, [*unused, *other_engine])


def sources(key):
    """The inputs of a rule that reads a key's files. Those with a digest in its params count by that, not by time."""
    by_content = [] if IMPORTED else inputs.watched(key)  # another workflow's rule may be about to make them anew
    return [STARTED, *(ancient(path) if path in by_content else path for path in inputs.files(key))]


def targets(*names):
    if not plan:
        sys.exit("The study's pretrained vectors are not downloaded yet. Run the target fetch first.")
    return paths.targets(*names)


def model_digest(model):
    """A downloaded model never changes, but the user's own folder may."""
    return data_digest([str(model.folder)]) if model and model.own else None


def cell_of(wildcards):
    """The cell that a file's name asks for."""
    with plain_errors():
        return plan.resolve(Cell.parse(wildcards.cell))


def to_export(wildcards):
    with plain_errors():
        return paths.export(cell_of(wildcards))


def map_of(wildcards):
    return paths.mapped(wildcards.fit, wildcards.point)


def growth_if_wanted(_):
    """Once they have been asked for, the curves stay in the report and keep up with the study."""
    wanted = "curves" in asked_for or (FOLDER / GROWTH.name).exists()
    return {"growth": GROWTH} if SCORED and wanted else {}
