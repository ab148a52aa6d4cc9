"""Make Snakemake go by the records, for every rule of ours. It offers no hook for that, so this wraps its methods.

`onstart` and `onsuccess` would not do: they are skipped in a module, in a dry run, and when there is nothing to do.
Snakemake does not promise to keep the wrapped methods, so run tests/running/test_records.py on each new version.
"""

from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from snakemake.jobs import Job
from snakemake.logging import logger

from domainvec.errors import InputError, plain_errors
from domainvec.running.eta import Eta
from domainvec.running.job import writing_to
from domainvec.running.lock import StudyLock
from domainvec.running.reruns.outdated import Outdated
from domainvec.running.reruns.outputs import is_kept, whole
from domainvec.running.reruns.records import Records
from domainvec.running.reruns.replacing import mend
from domainvec.running.reruns.staleness import Leftovers, reason_to_run


def _is_from(pipeline: Path, rule: Any) -> bool:
    return Path(str(rule.snakefile)).absolute().is_relative_to(pipeline / "workflow/rules")


@cache
def _spare_results(pipeline: Path) -> None:
    """Snakemake deletes a job's outputs before it starts, and again if it fails. Our jobs replace them on success.

    Its flag `update` would not do: after a failure it deletes the output and copies a backup into its place.
    """
    remove, cleanup = Job.remove_existing_output, Job.cleanup

    def spared(job: Any) -> list[Any]:
        return [output for output in job.output if is_kept(output)] if _is_from(pipeline, job.rule) else []

    async def remove_others(job: Any) -> None:
        if not (kept := spared(job)):
            return await remove(job)
        for file in (*job.output, *job.log):
            if file not in kept:
                await file.remove()

    async def clean_others(job: Any, skip_outputs: Iterable[Any]) -> None:
        await cleanup(job, [*skip_outputs, *spared(job)])

    Job.remove_existing_output, Job.cleanup = remove_others, clean_others


def attach(workflow: Any, lock: StudyLock, eta: Eta, pipeline: Path) -> None:
    """`pipeline` is the folder of our Snakefile. A job on a cluster's node leaves the records to the main process."""
    _spare_results(pipeline)
    attached = vars(workflow).setdefault("domainvec_hooks", {})  # a module is read once for each `use rule`
    if workflow.is_main_process and lock.results not in attached:
        attached[lock.results] = Hooks(workflow, lock, eta, pipeline)


class Hooks:
    def __init__(self, workflow: Any, lock: StudyLock, eta: Eta, pipeline: Path) -> None:
        self.workflow, self.lock, self.eta, self.pipeline = workflow, lock, eta, pipeline
        self.records, self.outdated = Records(lock.results), Outdated(lock.results)
        self.writing = False  # as opposed to a dry run, or a listing
        self.started = False
        self.told: set[Path] = set()  # the files in outdated/ that the user has heard of
        self.calm = "domainvec" in workflow.output_settings.log_handler_settings
        self.judged: set[Any] = set()
        self.planned: list[Any] = []
        self.begun: dict[Any, tuple[str, dict[str, str]]] = {}
        self._wrap(workflow, "execute", "_prepare_dag")

    def _wrap(self, target: Any, *names: str) -> None:
        """Our method of each name takes the place of theirs, and gets that as its first argument."""
        for name in names:
            setattr(target, name, partial(getattr(self, name), getattr(target, name)))

    def _is_ours(self, rule: Any) -> bool:
        return _is_from(self.pipeline, rule)

    def _recorded(self, job: Any) -> bool:
        """Downloads lie outside the results, and are left to Snakemake."""
        return self._is_ours(job.rule) and bool(job.output) and all(map(self.records.holds, job.output))

    def execute(self, original: Any, executor_plugin: Any, *arguments: Any, **options: Any) -> Any:
        self.writing = not executor_plugin.common_settings.dryrun_exec
        try:
            outcome = original(executor_plugin, *arguments, **options)
        finally:
            self._tell_kept()
        if self.writing:
            self._clear_leftovers()
        summary = self.lock.results / "work/summary.txt"
        if self.calm and not self.planned and summary in self._outputs():
            self.lock.show(summary)
        return outcome

    def _prepare_dag(self, original: Any, *arguments: Any, **options: Any) -> None:
        with plain_errors():  # only now are all the rules of an importing workflow known
            for path, refusal in self.eta.inputs.awaited.items():
                if not any(rule.is_producer(path) for rule in self.workflow.rules):
                    raise InputError(refusal)
        original(*arguments, **options)
        self._wrap(self.workflow.dag, "update_needrun", "register_running", "finish")

    async def update_needrun(self, original: Any, **options: Any) -> None:
        dag = self.workflow.dag
        for job in filter(self._recorded, set(dag.jobs) - self.judged):
            dag._reason[job] = reason_to_run(job, self.records, self.workflow.rerun_triggers)
            self.judged.add(job)
        await original(**options)
        if self.writing and any(self._is_ours(job.rule) and self._logs_here(job) for job in dag.needrun_jobs()):
            self._start()

    def _logs_here(self, job: Any) -> bool:
        return any(map(self.records.holds, job.log))

    def register_running(self, original: Any, jobs: Any) -> None:
        """What the user may change while a job runs is noted before it starts."""
        if self.writing and not self.planned:
            dag = self.workflow.dag
            self.planned = [job for level in dag.toposorted(set(dag.needrun_jobs())) for job in level]
            self._tell_estimate()
        for job in filter(self._recorded, self._members(jobs)):
            job._expand_params()  # anew, since another workflow's job may have just made a source
            outside = {path: self.records.stamp(path) for path in job.input if not self.records.holds(path)}
            self.begun[job] = self.records.settings(job.non_derived_params), outside
            for output in job.output:
                self.records.void(output)
        original(jobs)

    async def finish(self, original: Any, finished: Any, **options: Any) -> Any:
        for job in filter(self._recorded, self._members([finished])):
            settings, outside = self.begun.pop(job)
            inputs = {self.records.name(path): outside.get(path) or self.records.stamp(path) for path in job.input}
            try:
                for output in job.output:
                    self.records.write(output, settings, inputs)
            except OSError as error:
                logger.warning(f"{job.output[0]} will be made again, since its record was not saved ({error}).")
        if any(not any(map(self.records.holds, job.input)) for job in self._members([finished])):
            self._tell_estimate()  # a source has arrived or was read, so its size is known
        return await original(finished, **options)

    def _tell_estimate(self) -> None:
        """Only the calm terminal has a use for it."""
        if self.calm:
            cores = self.workflow.cores if self.workflow.local_exec else None
            logger.info("", extra={"estimate": self.eta.estimate(self.planned, cores)})

    def _members(self, jobs: Any) -> list[Any]:
        """The single jobs among jobs and groups, each after those that it reads from."""
        if not self.writing:
            return []
        levels = (self.workflow.dag.toposorted(set(job)) if job.is_group() else [[job]] for job in jobs)
        return [job for group in levels for level in group for job in level]

    def _start(self) -> None:
        if self.started:
            return
        self.lock.start()
        with plain_errors(), writing_to(self.lock.results):
            self.outdated.begin()
            for place in {whole(output) for output in self._outputs() if is_kept(output)}:
                mend(place)
            if not self.records.folder.exists():
                self._keep_unrecorded()
                self.records.folder.mkdir(parents=True)
        self.started, self.told = True, self._kept()

    def _keep_unrecorded(self) -> None:
        rules, found = self._rules(), self.outdated.results_in()
        made = any(rule.is_producer(str(path)) for file in found for path in (file, file.parent) for rule in rules)
        if made and not self.workflow.touch:
            self.outdated.keep(found)
            logger.warning(
                f"The results in {self.lock.results} have no record of what made them, "
                f"so they will be made again. The earlier ones are kept in {self.outdated.folder}."
            )

    def _kept(self) -> set[Path]:
        folder = self.outdated.folder
        return {file.relative_to(folder) for file in folder.rglob("*") if not file.is_dir()}

    def _tell_kept(self) -> None:
        """For the jobs, which a user cannot hear on a cluster."""
        if self.started and (files := self._kept() - self.told):
            names = ", ".join(sorted({file.parts[0] for file in files}))
            logger.warning(
                f"Kept what was edited, or could not be made again as it was, in {self.outdated.folder}, from: {names}."
            )

    def _rules(self) -> list[Any]:
        return [rule for rule in self.workflow.rules if self._is_ours(rule)]

    def _outputs(self) -> list[Path]:
        return [Path(output) for job in self.workflow.dag.jobs if self._recorded(job) for output in job.output]

    def _clear_leftovers(self) -> None:
        """A run that asks for nothing to look at, such as `fetch`, leaves the results as they are."""
        if all(output.is_relative_to(self.lock.results / "work") for output in self._outputs()):
            return
        if files := self.workflow.async_run(Leftovers(self.workflow.dag, self._rules(), self.records).find()):
            self._start()
            with plain_errors(), writing_to(self.lock.results):
                self.outdated.move(files)
            names = ", ".join(sorted({file.relative_to(self.lock.results).parts[0] for file in files}))
            logger.warning(f"Moved what no longer fits the study to {self.outdated.folder}, from: {names}.")
