# What the named targets stand for.

from contextlib import suppress

from domainvec.errors import InputError
from domainvec.study.job_records import by_output

asked_for = set()  # the names of the targets


def growth_if_wanted(_):
    """Once they have been asked for, the curves stay in the report and keep up with the study."""
    is_wanted = "curves" in asked_for or paths.curves.exists()
    return {"growth": paths.curves} if plan.scored and is_wanted else {}


def kept_up():
    """Once they have been asked for, the index and a cell's vectors keep up with the study while it can make them."""
    files = [paths.stamp("index")] if study.domain and (RESULTS / "index").exists() else []
    for path in map(Path, by_output(reruns.records)):
        if path.parent == RESULTS / "vectors" and path.exists():
            with suppress(InputError):
                paths.export(plan.resolve(Cell.parse(path.stem)))
                files.append(path)
    return files


def target(*names):
    def files(_):
        asked_for.update(names)
        with plain_errors():
            found = paths.targets(*names)
        if "report" not in names:
            return found
        logger.info(f"Report: {RESULTS}/report.html", extra={"answer_in": RESULTS})
        return [*found, *kept_up()]

    return files
