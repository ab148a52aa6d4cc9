"""The commands `run` and `init`."""

import argparse
import atexit
import itertools
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from domainvec.errors import writing_to
from domainvec.running import pipeline
from domainvec.study.lock import StudyLock

GROUPS = ("all", "fetch", "tables", "figures", "vectors", "curves", "index")
TARGETS = (*GROUPS, "table1", "table2", "table3", "figure1")
UNCOUNTED = (*GROUPS, "model_file", "model_folder", "supply")  # the rules that run nothing
# The values of these options of Snakemake may look like targets or study files.
TAKE_TARGETS = ("--until", "-U", "--forcerun", "-R", "--omit-from", "-O", "--prioritize", "-P", "--allowed-rules")
TAKE_ONE = ("--cores", "-c", "--jobs", "-j", "--directory", "-d", "--report")
SET_CORES = ("--cores", "-c", "--jobs", "-j")
# These options ask for Snakemake's own words, or for something other than running jobs.
OWN_OUTPUT = re.compile(
    r"-[fFk]*[npqtlSDhv]|--(dry|touch|verbose|quiet|print|debug|show-|logger|lint|list|report|help|version|generate-"
    r"|dag|d3dag|rulegraph|filegraph|summary|detailed-|archive|unlock|delete-|cleanup-|conda-c|container|immediate-)"
    r"|dryrun$|touch$"
)
STARTED_AGAIN = "DOMAINVEC_STARTED_AGAIN"
WHICH = '#!/bin/sh\ncommand -v "$1"\n'


def snakemake_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Give the study files, and Snakemake's arguments. Targets go first, since some options swallow what follows."""
    studies: list[str] = []
    targets: list[str] = []
    rest: list[str] = []
    option = ""  # the last one so far
    for previous, argument in itertools.pairwise(["", *arguments]):
        option = argument if argument.startswith("-") else option
        if argument in ("--configfile", "--configfiles"):
            continue
        is_value = previous.endswith("-profile") or (previous in TAKE_ONE and not _is_study(argument))
        if argument.startswith("-") or "=" in argument or is_value:
            rest.append(argument)
        elif _is_study(argument) or previous in ("--configfile", "--configfiles"):
            studies.append(argument)
        elif option not in TAKE_TARGETS and (argument in TARGETS or _is_result(argument)):
            targets.append(os.path.normpath(argument))
        else:
            rest.append(argument)
    if not any(argument.startswith((*SET_CORES, "--profile")) for argument in rest):
        rest += ["--cores", "all"]
    return studies, [*targets, *rest, *(["--configfile", *studies] if studies else [])]


def _is_study(argument: str) -> bool:
    return argument.lower().endswith((".yaml", ".yml", ".json")) and not _is_result(argument)


def _is_result(argument: str) -> bool:
    return Path(argument).parts[:1] == ("results",)


def _try_writing(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def _working_folder(arguments: Sequence[str]) -> Path:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", nargs="?")
    return Path(parser.parse_known_args(arguments)[0].directory or ".").absolute()


def environment(folder: Path) -> dict[str, str]:
    """Give the variables for a run in `folder`. The caches go there too, if the home cannot be written."""
    with writing_to(folder):
        _try_writing(folder / ".snakemake")
    variables = dict(os.environ)
    try:
        _try_writing(Path(variables.get("XDG_CACHE_HOME") or Path.home() / ".cache", "snakemake"))
    except (OSError, RuntimeError):  # RuntimeError: the user has no home at all
        variables["XDG_CACHE_HOME"] = str(folder / ".snakemake/cache")
        variables.setdefault("MPLCONFIGDIR", str(folder / ".snakemake/cache/matplotlib"))
    return variables


def provide_which() -> None:
    """Snakemake's Slurm plugin runs `which` as it is imported, even for a local run. Minimal containers have none."""
    import platformdirs

    if shutil.which("which"):
        return
    folder = platformdirs.user_cache_path("domainvec") / "bin"  # where a cluster's nodes find it too
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(folder)])
    if not shutil.which("which"):
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "which").write_text(WHICH, encoding="utf-8")
            (folder / "which").chmod(0o755)


def _start_again_if_asked() -> None:
    """A base model may turn out to need another plan once it is downloaded. That happens at most once."""
    if StudyLock.needs_new_plan and STARTED_AGAIN not in os.environ:
        os.execve(sys.executable, sys.orig_argv, os.environ | {STARTED_AGAIN: "1"})


def run(arguments: Sequence[str]) -> None:
    # A server imports this module too, and lacks the libraries that the settings need.
    from domainvec.settings.study_file import check_study_files

    studies, arguments = snakemake_arguments(arguments)
    check_study_files(studies)
    calm = not any(map(OWN_OUTPUT.match, arguments))
    if "--verbose" in arguments:
        arguments.remove("--verbose")  # a second one reaches Snakemake, and adds its debugging lines
    if not studies and Path("study.yaml").exists():
        print("This runs the demo. For your own study: domainvec run study.yaml", file=sys.stderr)
    os.environ |= environment(_working_folder(arguments))
    provide_which()
    atexit.register(_start_again_if_asked)  # it runs last, once the terminal has had its output
    from snakemake.cli import main  # only now, since Snakemake reads the variables on import

    if calm:
        from domainvec.running import terminal

        arguments += ["--logger", terminal.take_over()]
    sys.argv = ["snakemake", *arguments, "--snakefile", str(pipeline() / "Snakefile")]
    main(sys.argv[1:])


def init(_: argparse.Namespace) -> None:
    files = {"study.yaml": "workflow/study.template.yaml", "profiles/slurm/config.yaml": "profiles/slurm/config.yaml"}
    for target, template in files.items():
        if Path(target).exists():
            print(f"Kept {target}, which exists.")
        else:
            with writing_to(Path(target).parent):
                Path(target).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(pipeline() / template, target)
            print(f"Wrote {target}.")
    print("Name your files in study.yaml, then: domainvec run study.yaml")
