"""A logger plugin for Snakemake. It shows a live bar on a terminal, and elsewhere prints a line per stage."""

import logging
import os
import re
import sys
import textwrap
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from domainvec.running.eta import Estimate
from domainvec.running.terminal.status import RunStatus, counted, roughly

JOBS_SHOWN = 8
QUIET_SECONDS = 300  # off a terminal, a job that ends after so long a silence gets a line
# Snakemake's own words around a failed job, which say nothing that the job has not said.
AFTER_A_FAILURE = (
    "CalledProcessError",
    "Exiting because a job",
    "At least one job",
    "Error in group",
    "Trying to restart",
)

# A copy of the real standard error, which `capture` then points at a file.
screen = os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding, errors="replace")


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def _last_line(log: str) -> str:
    """Long jobs log their own progress."""
    try:
        with Path(log).open("rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - 300, 0))
            line = stream.read().decode(errors="replace").strip().rpartition("\n")[2]
    except OSError:
        return ""
    return line.split(" ", 2)[-1] if line.endswith(" left") else ""


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.console = Console(file=screen, markup=False, highlight=False, emoji=False)
        self.console.no_color |= self.common_settings.nocolor
        self.status: RunStatus | None = None
        self.live: Live | None = None
        self.stopped = False
        self.told = 0.0  # the run's seconds at the last line of progress
        self.logs: dict[int, str] = {}

    def emit(self, record: Any) -> None:
        try:
            self._show(record)
        except OSError:  # a closed terminal or pipe must not end the study
            self.live = None

    def _show(self, record: Any) -> None:
        event, message = getattr(record, "event", None), record.getMessage()
        if hasattr(record, "estimate"):
            self._plan(record.estimate)
        elif event == LogEvent.JOB_INFO and self.status:
            self.logs[record.jobid] = record.log[0] if record.log else ""
            self.status.start(record.jobid, " ".join([record.rule_name, *record.wildcards.values()]))
        elif event == LogEvent.JOB_FINISHED and self.status:
            if rule := self.status.finish(record.job_id):
                self._progress(self.status, f"{rule} is done")
            elif self.status.elapsed - self.told >= QUIET_SECONDS:
                self._progress(self.status, "so far")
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
        elif "CalledProcessError" in message and re.search(r"SIGKILL|exit status 137\b", message):
            print("A job was killed, perhaps for lack of memory. Fewer --cores need less.", file=sys.stderr)
        elif record.levelno >= logging.WARNING and not any(words in message for words in AFTER_A_FAILURE):
            print(message, file=sys.stderr)  # held back until the end

    def _failed(self, job: int, rule: str, logs: list[str]) -> None:
        label = self.status.running.pop(job, (rule, 0))[0] if self.status else rule
        files = ", ".join(logs)
        # At once, since the other jobs may go on for hours.
        self.console.print(f"The job {label} failed.{f' See {files}.' if files else ''}", style="red", soft_wrap=True)

    def _plan(self, estimate: Estimate) -> None:
        if self.status:  # sizes have become known
            self.status.estimate = estimate
            return
        self.status = status = RunStatus(estimate)
        where = f"on {counted(estimate.cores, 'core')}" if estimate.cores else "on the cluster"
        unknown = [] if estimate.cores else ["the queue"]
        if any(rule.startswith(("download", "crawl")) for rule in status.stages):
            unknown.append("what is still to be fetched")
        besides = f", not counting {' and '.join(unknown)}" if unknown else ""
        jobs = counted(len(estimate.steps), "job")
        headline = f"Study {estimate.name}: {jobs} {where}, roughly {roughly(status.left())}{besides}."
        self.console.print(headline, style="bold", soft_wrap=True)
        stages = ", ".join(f"{rule}\0{count}" for rule, count in status.stages.items())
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

    def _progress(self, status: RunStatus, news: str) -> None:
        if not self.live:
            self.told = status.elapsed
            done, total = len(status.done), len(status.estimate.steps)
            left = f", about {roughly(status.left())} left" if done < total else ""
            self.console.print(f"{_clock(self.told)} {news}: {done} of {total} jobs{left}", soft_wrap=True)

    def _picture(self) -> Group:
        assert self.status
        # The live display has a thread of its own. It draws from a copy, since a lock could block Snakemake's.
        status = self.status.copy()
        left, done, total = status.left(), len(status.done), len(status.estimate.steps)
        bar = Table.grid(padding=(0, 1))
        bar.add_row(
            ProgressBar(total=status.elapsed + left, completed=status.elapsed, width=30),
            f"{done} of {total} jobs, {_clock(status.elapsed)}, about {roughly(left)} left",
        )
        jobs = Table.grid(padding=(0, 1))
        for job, (label, began) in list(status.running.items())[:JOBS_SHOWN]:
            detail = f"{_clock(status.began + status.elapsed - began)} {_last_line(self.logs[job])}"
            jobs.add_row(self.spinner, Text(label), Text(detail, "dim", no_wrap=True, overflow="ellipsis"))
        if len(status.running) > JOBS_SHOWN:
            jobs.add_row("", f"and {len(status.running) - JOBS_SHOWN} more")
        return Group(bar, jobs)

    def close(self) -> None:
        if self.live and self.status:
            live, self.live = self.live, None
            live.stop()
            done, total = len(self.status.done), len(self.status.estimate.steps)
            self.console.print(f"Ran {done} of {counted(total, 'job')} in {_clock(self.status.elapsed)}.")
        super().close()
