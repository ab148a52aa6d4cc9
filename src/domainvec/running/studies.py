"""`domainvec.run`. Snakemake changes logging, signals and more, so it runs in a process of its own."""

import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from domainvec.errors import InputError, plain_errors
from domainvec.running import commands
from domainvec.saving import save_file
from domainvec.settings import load_study
from domainvec.settings.study_file import read_study_file
from domainvec.study.lock import StudyLock

if TYPE_CHECKING:
    import pandas as pd

FRAMES = ".frames"  # in the results; hidden, so that no run takes its files for leftovers


def _as_json(value: Any) -> Any:
    """Convert the values that a notebook's dict may hold besides JSON's own types."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist") and getattr(value, "ndim", 0) < 2:
        return value.tolist()
    raise InputError(f"A study cannot hold a {type(value).__name__}. Save it to a file, and give that file's path.")


def _as_lines(key: str, frame: "pd.DataFrame") -> bytes:
    if frame.empty:
        raise InputError(f"In the study, {key} is a DataFrame with nothing in it.")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f'In the study, {key} has two columns named "{twice}". Rename one.')
    return frame.to_json(orient="records", lines=True, date_format="iso", default_handler=str).encode()


def _without_frames(study: Mapping[str, Any]) -> tuple[dict[str, Any], dict[Path, bytes]]:
    """Put a file's path in the place of each DataFrame. Give that study as JSON's types, and the files' content."""
    files: dict[Path, bytes] = {}
    settings = {}
    folder = Path("results", str(study.get("name")), FRAMES)
    if Path(study.get("data_dir") or ".") != Path():  # a relative path would be taken to lie in there
        folder = folder.absolute()

    def plain(key: str, value: Any) -> Any:
        if not hasattr(value, "to_json") or value.ndim != 2:
            return _as_json(value)
        names = (folder / f"{key}-{number}.jsonl" for number in itertools.count(1))
        path = next(name for name in names if name not in files)
        files[path] = _as_lines(key, value)
        return str(path)

    for key, value in study.items():
        settings[key] = json.loads(json.dumps(value, default=partial(plain, key)))
    return settings, files


def _write_changed(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        if not (path.is_file() and path.read_bytes() == content):
            save_file(path, partial(Path.write_bytes, data=content))


def run(study: Mapping[str, Any] | str | Path, cores: int | None, quiet: bool) -> "pd.DataFrame":
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(study, Mapping):
            file = Path(folder, "study.json")
            settings, frames = _without_frames(study)
            file.write_text(json.dumps(settings), encoding="utf-8")
        else:
            file = Path(study).expanduser().absolute()
            settings = read_study_file(str(file))
            frames = {}
        checked = load_study(settings)
        _write_changed(frames)
        results = Path("results", checked.name)
        _run(["--configfile", str(file), "--cores", str(cores or "all")], results, Path(folder, "refusal"), quiet)
    return _scores(results)


def _run(arguments: list[str], results: Path, refusal: Path, quiet: bool) -> None:
    began = time.time()
    lines = []
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, refusal, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PYTHONIOENCODING": "utf-8", "TTY_COMPATIBLE": "0"},
        process_group=0,
    ) as process:
        try:
            for line in process.stdout or []:
                lines.append(line)
                if not quiet:
                    print(line, end="", flush=True)
        except BaseException:  # an interrupted notebook cell stops the jobs too
            os.killpg(process.pid, signal.SIGINT)
            process.communicate()
            raise
    if process.returncode:
        refused = [refusal.read_text(encoding="utf-8")] if refusal.exists() else StudyLock(results).errors(since=began)
        if refused:
            raise InputError("\n".join(refused))
        raise RuntimeError(f"The study failed:\n{''.join(lines[-40:])}")


def _scores(results: Path) -> "pd.DataFrame":
    import pandas as pd

    task = json.loads((results / "provenance.json").read_bytes())["task"]
    scores = pd.read_csv(results / "scores.csv") if task and not task.get("labels_needed") else pd.DataFrame()
    found = json.loads((results / "answer.json").read_bytes())
    answer = " ".join([found["headline"], *found["sentences"], *found["warnings"]])
    scores.attrs = {"answer": answer, "results": str(results.absolute())}
    return scores


if __name__ == "__main__":
    refusal, *arguments = sys.argv[1:]
    try:
        with plain_errors():
            commands.run(arguments)
    except SystemExit as stop:
        if isinstance(stop.code, str):  # how the workflow refuses a study
            Path(refusal).write_text(stop.code, encoding="utf-8")
        sys.exit(bool(stop.code))
