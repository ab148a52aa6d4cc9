# What each target needs, as input functions.

from functools import cache

from domainvec.study.job_records import JobRecords
from domainvec.study.results import PUBLISHED, Results

results = Results(FOLDER)
TIDIED = WORK / "tidied.txt"

logger.info(f"Study: {study.name}", extra={"study": study.name})

if TIDIED.exists() and any(map(results.is_missing, TIDIED.read_text().splitlines())):
    TIDIED.unlink(missing_ok=True)  # so that `tidy` brings back what the user has deleted


@cache
def trusted_start():
    records = JobRecords(FOLDER)
    records.backdate_orphans()
    return records.first_output()


def anything_newer(wildcards):
    """A reason to run `start`, if its output is missing. The working folder is newer than a backdated file."""
    return ancient(".") if (WORK / "start" / wildcards.number).exists() else "."


def originals(name):
    """The job's outputs that stand for a path among the results."""
    top = Path(name).parts[0]
    if top in ("encoder", "index"):
        return [RESULTS / top]
    if top == "best" and paths:
        return paths.best() if name == top else [*paths.best(), RESULTS / name]
    return [RESULTS / name]


def shown(files):
    """The inputs that have these outputs made, and their copies in place."""
    return [*files, *(WORK / "restored" / name for name in results.names(files) if results.is_missing(name))]


def by_name(wildcards):
    asked_for.add(wildcards.name)
    return shown(originals(wildcards.name))


def exported():
    """Once they have been asked for, a cell's vectors keep up with the study for as long as it can make them."""
    for name in results.published():
        if Path(name).parent.name == "vectors" and (FOLDER / name).exists():
            try:
                paths.export(plan.resolve(Cell.parse(Path(name).stem)))
            except InputError:
                continue
            yield RESULTS / name


def everything(_):
    logger.info("The targets include the answer.", extra={"answer_in": FOLDER})
    files = targets("tables", "figures", "vectors", "report")
    index = [paths.index] if study.domain and (FOLDER / "index").exists() else []  # once asked for, it keeps up too
    return [*files, *index, *exported()]


def named(target):
    return lambda _: shown(targets(target))


def with_index(_):
    if not study.domain:
        sys.exit("The target index needs domain text to search.")
    return shown(targets("index"))


def with_curves(_):
    if not SCORED:
        sys.exit("The target curves needs a task with enough labels.")
    asked_for.add("curves")
    return TIDIED
