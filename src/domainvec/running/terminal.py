"""The calm terminal of `domainvec run`, as a logger plugin of Snakemake.

It shows the plan, then a live bar or a line for each stage, and at the end the warnings and the answer.
"""

import atexit
import logging
import os
import re
import shutil
import sys
import tempfile
import textwrap
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any, NamedTuple

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from domainvec.running.commands import UNCOUNTED
from domainvec.study.lock import StudyLock

JOBS_SHOWN = 8
QUIET_SECONDS = 300  # off a terminal, a job that ends after so long a silence gets a line
# These messages of Snakemake tell the user nothing new. If it rewords one, the user only sees a line more.
NEEDLESS = re.compile(
    "CalledProcessError|Exiting because a job|At least one job|Error in group|Trying to restart|DAG was created"
)
# This finds Snakemake's greeting, and what each running job prints on Ctrl-C.
NEEDLESS_OUTPUT = re.compile(
    rb"^Using .* default command line arguments\.\n"
    rb"|^(?:(?:Process .*:\n)?Traceback .*\n(?: .*\n)*)?KeyboardInterrupt\n",
    re.MULTILINE,
)

# The bar is drawn on this copy of the standard error, since `take_over` points the original at a file.
screen = os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding, errors="replace")


def take_over() -> str:
    """Hold back all output until the process ends, and give the plugin's name.

    Jobs write to Snakemake's own file descriptors and not to its loggers, so their warnings would tear the bar.
    """
    for number in (1, 2):
        held = tempfile.TemporaryFile()  # noqa: SIM115
        # These run in reverse, and after the workflow's last words: first the warnings, then the answer.
        atexit.register(_release, number, os.dup(number), held)
        os.dup2(held.fileno(), number)
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_domainvec", sys.modules[__name__])
    return "domainvec"


def _release(number: int, real: int, held: IO[bytes]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os.dup2(real, number)
    held.seek(0)
    content = NEEDLESS_OUTPUT.sub(b"", held.read())
    if number == 2 and b"Traceback" not in content:
        last_of_each = reversed(dict.fromkeys(reversed(content.splitlines())))
        content = b"".join(line + b"\n" for line in last_of_each if line.strip())
    elif number == 1 and os.isatty(1):  # a terminal would break a long line inside a word or a number
        width = shutil.get_terminal_size().columns
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        content = os.fsencode("\n".join(map(wrapper.fill, os.fsdecode(content).split("\n"))))
    with suppress(OSError), open(number, "wb", closefd=False) as stream:
        stream.write(content)


def _since(began: float) -> str:
    return str(timedelta(seconds=round(time.monotonic() - began)))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _logged_progress(log: str) -> str:
    try:
        with Path(log).open("rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - 300, 0))
            line = stream.read().decode(errors="replace").strip().rpartition("\n")[2]
    except OSError:
        return ""
    return line.split(" ", 2)[-1] if line.endswith(" left") else ""


class RunningJob(NamedTuple):
    rule: str
    label: str
    log: str
    began: float


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.console = Console(file=screen, markup=False, highlight=False, emoji=False)
        self.console.no_color |= self.common_settings.nocolor
        self.live: Live | None = None
        self.study = ""
        self.where = "on the cluster"
        self.answer_in: Path | None = None  # the results, if the run's targets include the answer
        self.planned: Counter[str] = Counter()  # this and `done` count the jobs of each rule
        self.done: Counter[str] = Counter()
        self.running: dict[int, RunningJob] = {}
        self.began = self.told = time.monotonic()
        self.stopped = False

    def emit(self, record: Any) -> None:
        try:
            self._show(record)
        except OSError:  # a closed terminal or pipe must not end the study
            self.live = None

    def _show(self, record: Any) -> None:
        event = getattr(record, "event", None)
        message = record.getMessage()
        self.study = getattr(record, "study", self.study)  # the Snakefile tells these two
        self.answer_in = getattr(record, "answer_in", self.answer_in)
        if event == LogEvent.RESOURCES_INFO and hasattr(record, "cores"):
            self.where = f"on {_counted(record.cores, 'core')}"
        elif event == LogEvent.RUN_INFO:
            self._plan(record.stats)
        elif event == LogEvent.JOB_INFO and record.rule_name in self.planned:
            label = " ".join([record.rule_name, *record.wildcards.values()])
            self.running[record.jobid] = RunningJob(record.rule_name, label, record.log[0], time.monotonic())
        elif event == LogEvent.JOB_FINISHED and record.job_id in self.running:
            self._finished(self.running.pop(record.job_id).rule)
        elif message.startswith("Terminating processes"):
            self.stopped = True
            self.console.print("Stopping. The same command goes on from here.")
        elif self.stopped:
            pass
        elif event == LogEvent.JOB_ERROR:
            self._failed(record.jobid, record.rule_name, record.log)
        elif event == LogEvent.GROUP_ERROR:
            for job in record.job_error_info:
                self._failed(job["jobid"], job["rule_name"], [*job["log"], *record.aux_logs])
        elif message.startswith(("Nothing to be done", "Creating conda environment", "Will exit after")):
            self.console.print(message, soft_wrap=True)
            if self.answer_in and message.startswith("Nothing"):
                StudyLock(self.answer_in).show()
        elif "CalledProcessError" in message and re.search(r"SIGKILL|exit status 137\b", message):
            print("A job was killed, perhaps for lack of memory. Fewer --cores need less.", file=sys.stderr)
        elif record.levelno >= logging.WARNING and not NEEDLESS.search(message):
            print(message, file=sys.stderr)  # held back until the end

    def _plan(self, counts: dict[str, int]) -> None:
        self.planned = Counter({rule: count for rule, count in counts.items() if rule not in (*UNCOUNTED, "total")})
        if not self.planned:
            return
        jobs = _counted(self.planned.total(), "job")
        self.console.print(f"Study {self.study}: {jobs} {self.where}.", style="bold", soft_wrap=True)
        stages = ", ".join(f"{rule}\0{count}" for rule, count in self.planned.items())
        lines = textwrap.fill(f"Plan: {stages}.", min(self.console.width, 120), subsequent_indent="  ")
        self.console.print(lines.replace("\0", " "), soft_wrap=True)
        if self.console.is_interactive:
            self.spinner = Spinner("line" if self.console.options.ascii_only else "dots")
            self.live = Live(
                console=self.console,
                get_renderable=self._picture,
                refresh_per_second=4,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self.live.start()

    def _progress(self) -> str:
        return f"{self.done.total()} of {_counted(self.planned.total(), 'job')}"

    def _finished(self, rule: str) -> None:
        self.done[rule] += 1
        was_last = self.done[rule] == self.planned[rule]
        if not self.live and (was_last or time.monotonic() - self.told >= QUIET_SECONDS):
            self.told = time.monotonic()
            news = f"{rule} is done" if was_last else "so far"
            self.console.print(f"{_since(self.began)} {news}: {self._progress()}", soft_wrap=True)
        if rule == "best" and self.done != self.planned:
            ready = f"The classifier in results/{self.study}/best/ is ready to use, while the other jobs go on."
            self.console.print(f"{_since(self.began)} {ready}", style="bold", soft_wrap=True)

    def _failed(self, number: int, rule: str, logs: list[str]) -> None:
        """Report a failed job at once, since the other jobs may go on for hours."""
        job = self.running.pop(number, None)
        see = f" See {', '.join(logs)}." if logs else ""
        self.console.print(f"The job {job.label if job else rule} failed.{see}", style="red", soft_wrap=True)

    def _picture(self) -> Group:
        bar = Table.grid(padding=(0, 1))
        filled = ProgressBar(total=self.planned.total(), completed=self.done.total(), width=30)
        bar.add_row(filled, f"{self._progress()}, {_since(self.began)}")
        running = list(self.running.values())  # a copy, since the live display has a thread of its own
        jobs = Table.grid(padding=(0, 1))
        for job in running[:JOBS_SHOWN]:
            detail = f"{_since(job.began)} {_logged_progress(job.log)}"
            jobs.add_row(self.spinner, Text(job.label), Text(detail, "dim", no_wrap=True, overflow="ellipsis"))
        if len(running) > JOBS_SHOWN:
            jobs.add_row("", f"and {len(running) - JOBS_SHOWN} more")
        return Group(bar, jobs)

    def close(self) -> None:
        if self.live:
            self.live.stop()
            self.live = None
            self.console.print(f"Ran {self._progress()} in {_since(self.began)}.")
        super().close()
