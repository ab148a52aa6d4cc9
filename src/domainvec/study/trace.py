"""The commit, the processor and the command that made a result."""

import json
import platform
import re
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from domainvec.settings import Study

PACKAGE = Path(__file__).parents[1]
# An edit to anything else in a clone, such as results, docs or a user's own files, changes no result.
CODE = (
    *("src", "scripts", "workflow", "benchmarks", "envs", "profiles"),
    *("Snakefile", "config.yaml", "pyproject.toml", "constraints.txt"),
)
DIRTY = "-dirty"
INSTRUCTIONS = ("avx2", "avx512_vnni", "avx512_bf16", "amx_int8")  # these decide the speed, and the last digits

# Snakemake hands the command to a job in this variable. As a param, a new command would rerun the job.
COMMAND = "DOMAINVEC_COMMAND"
PROGRAMS = ("domainvec", "snakemake")
TAKE_NO_SECRET = ("", "--configfile", "--configfiles", "--forcerun", "-R", "--until", "-U")
HARMLESS = re.compile(r"\d{1,4}|all|[^=]*\.ya?ml")
LEFT_OUT = "..."


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def _installed_commit() -> str | None:
    """pip notes the commit of a package that it installs from a git URL (PEP 610)."""
    source = json.loads(metadata.distribution("domainvec").read_text("direct_url.json") or "{}")
    return source.get("vcs_info", {}).get("commit_id")


def commit(package: Path = PACKAGE) -> str | None:
    """Give domainvec's own commit, or None if it is unknown. A user's repository around a .venv does not count."""
    root = package.parents[1]
    if package.parent.name == "src" and (root / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            changes = _git(root, "status", "--porcelain", "--untracked-files=normal", "--", *CODE)
            return _git(root, "rev-parse", "HEAD") + (DIRTY if changes else "")
    return _installed_commit()


def cpu() -> str:
    facts: dict[str, str] = {}
    with suppress(OSError):
        facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = facts.get("model name") or platform.processor() or platform.machine()
    details = [f"family {facts['cpu family']}"] if "cpu family" in facts else []
    details += [flag for flag in INSTRUCTIONS if flag in facts.get("flags", "").split()]
    return f"{name} ({', '.join(details)})" if details else name


def _without_places(value: str) -> str:
    """Leave out a URL, which may hold a password, and the folders of a path that leaves the working folder."""
    value = value.replace(f"{Path.cwd()}/", "")
    value = re.sub(r"\w+://.*", LEFT_OUT, value, flags=re.DOTALL)
    return re.sub(r"(?<![\w.*-])(~\w*|\.\.)?/(.*/)?", f"{LEFT_OUT}/", value, count=1, flags=re.DOTALL)


def _shown(option: str, value: str) -> str:
    if option in ("--config", "-C") and "=" in value:
        key = value.partition("=")[0]
        return _without_places(value) if key in Study.model_fields else f"{key}={LEFT_OUT}"
    return _without_places(value) if option in TAKE_NO_SECRET or HARMLESS.fullmatch(value) else LEFT_OUT


def command(arguments: Sequence[str]) -> str:
    """Spell the command line in `sys.orig_argv` so that it can be shared.

    Snakemake's plugins take passwords as options, so a value is kept only where it is known to be none.
    """
    names = [Path(argument).name for argument in arguments]
    if "domainvec.running.studies" in names:  # its arguments are scratch files
        return f"domainvec.run({LEFT_OUT})"
    start = next((at for at, name in enumerate(names) if name in PROGRAMS), None)
    if start is None:
        return f"python {LEFT_OUT}"
    words = [names[start]]
    option = ""  # the last one so far
    for argument in arguments[start + 1 :]:
        if found := re.fullmatch(r"(--[\w-]+|-\w)(=?)(.*)", argument, re.DOTALL):
            option, sign, value = found.groups()
            words.append(option + sign + (_shown(option, value) if value else ""))
        else:
            words.append(_shown(option, argument))
    return shlex.join(words)
