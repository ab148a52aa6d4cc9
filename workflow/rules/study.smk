# The validated study, its plan, and where its files go. Planning needs no network.

import sys

from domainvec.encode.hub import place, teacher_of
from domainvec.read.files.locate import locate
from domainvec.read.labels.preview import preview
from domainvec.errors import plain_errors
from domainvec.paper.cell import CELL_PATTERN, Cell
from domainvec.encode.adapted import DIM_WITHOUT_GENERAL
from domainvec.study.plan import Plan, follows_table, usual_runs
from domainvec.study import demo
from domainvec.study.digests import code_digest, data_digest
from domainvec.study.paths import Paths
from domainvec.study.reruns import as_input
from domainvec.settings import ROLES, load_study
from domainvec.settings.study_file import check_study_files
from domainvec.read.pretrained import width
from domainvec.encode.token_table import table_width

# In a module, `workflow.basedir` would be the importer's folder.
PIPELINE = Path(str(workflow.current_basedir)).absolute().parents[1]
IMPORTED = PIPELINE != Path(str(workflow.basedir)).absolute()

# A study of your own replaces the demo, and inherits nothing from it.
if not (IMPORTED or workflow.configfiles):

    configfile: PIPELINE / "config.yaml"


with plain_errors():
    check_study_files([] if IMPORTED else workflow.configfiles)
    study = load_study(config)
    RESULTS = Path("results", study.name)
    WORK, LOGS, BENCHMARKS = RESULTS / "work", RESULTS / "logs", RESULTS / "benchmarks"
    inputs = locate(study, WORK / "crawl", demo.FILES.values(), imported=IMPORTED)

    reader = code_digest(PIPELINE / "scripts/folds.py")
    task = preview(study, inputs, lambda: reader + data_digest(inputs.watched("task")))
    MODEL = study.base_model and place(**study.base_model.model_dump(), data_dir=study.data_dir)
    TEACHER = None
    if study.teacher and study.domain:
        TEACHER = teacher_of(MODEL, **study.teacher.model_dump(), data_dir=study.data_dir, fetch=False)
    runs = usual_runs(study, bool(TEACHER), task.labels, task.fold_count)
    study = study.settled(task.split, task.fold_count, runs)

    # Until pretrained vectors are downloaded, their width is unknown and only `fetch` can run.
    pretrained = {role: source for role in ROLES for source in inputs.sources[f"{role}_vectors"]}
    AWAITED = [source.path for source in pretrained.values() if source.path in inputs.downloads]
    widths = {role: DIM_WITHOUT_GENERAL if AWAITED else width(source) for role, source in pretrained.items()}
    table = table_width(MODEL) if follows_table(study) else None
    plan = Plan(study, widths, table, bool(TEACHER), enough_labels=not task.labels_needed)

ENV = "../../envs/domainvec.yaml"
TASK = {"table": RESULTS / "task.csv", "card": WORK / "task.json"}
# A model's folder counts by its content, in the param `reads`, and never by its time.
MODEL_FOLDER = ancient(as_input(MODEL.folder)) if MODEL else []
TEACHER_FOLDER = ancient(as_input(TEACHER.folder)) if TEACHER else []
MODEL_FILES = [str(MODEL.folder)] if MODEL else []
TEACHER_FILES = [str(TEACHER.folder)] if TEACHER else []
paths = Paths(plan, RESULTS, MODEL_FOLDER)

logger.info(f"Study: {study.name}", extra={"study": study.name})


wildcard_constraints:
    role="general|domain",
    cell=CELL_PATTERN,
    dim=r"\d+",
    fit=r"\w+",
