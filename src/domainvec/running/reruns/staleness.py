"""Decide from the records which jobs must run, and which results are leftovers."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from snakemake.jobs import Reason
from snakemake.settings.enums import RerunTrigger

from domainvec.running.reruns.outdated import Outdated
from domainvec.running.reruns.records import UNFINISHED, Records


class Current(Reason):
    """The reason of a job whose records match. It is deaf to file times, and to what `.snakemake/` knows by path."""

    DEAF = ("params_changed", "input_changed", "code_changed", "no_metadata", "outdated_metadata")

    @property
    def updated_input(self) -> set[str]:
        return set()

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, False if name in self.DEAF else value)


def reason_to_run(job: Any, records: Records, triggers: Collection[RerunTrigger]) -> Reason:
    reason = Reason()
    reason.missing_output.update(output for output in job.output if not Path(output).exists())
    for output in [] if reason else job.output:
        if (record := records.read(output)) is None:
            if RerunTrigger.PARAMS in triggers:
                reason.params_changed = "there is no record of the earlier ones"
            continue
        if record["settings"] == UNFINISHED:
            reason.forced = True
            continue
        if any(not (records.results / file).exists() for file in record["files"]):
            reason.forced = True
        if RerunTrigger.PARAMS in triggers and record["settings"] != records.settings(job.non_derived_params):
            reason.params_changed = "a setting, the data or the code"
        inputs = {records.name(path): path for path in job.input}
        if RerunTrigger.INPUT in triggers and inputs.keys() != record["inputs"].keys():
            reason.input_changed = True
        shared = inputs.keys() & record["inputs"].keys()
        reason.updated_input.update(inputs[n] for n in shared if records.stamp(inputs[n]) != record["inputs"][n])
    reason.derived = False
    return reason or Current()


class Leftovers:
    """After a run: the results that it did not cover, and that today's study would not make as they are."""

    def __init__(self, dag: Any, rules: Collection[Any], records: Records) -> None:
        self.dag, self.rules, self.records = dag, rules, records
        self.current = {Path(output): True for job in dag.jobs for output in job.output}

    async def find(self) -> list[Path]:
        """Files under work/ stay, since only jobs read them, and so do any that the user put among the results."""
        results = self.records.results
        owners: dict[Path, list[Path]] = {}
        for output in self.records.outputs():
            for name in record["files"] if (record := self.records.read(output)) else []:
                owners.setdefault(results / name, []).append(output)
        found = []
        for file in Outdated(results).results_in("work"):
            outputs = owners.get(file) or self._unrecorded(file)
            if outputs and not any([await self._is_current(output) for output in outputs]):
                found.append(file)
        return found

    def _unrecorded(self, file: Path) -> list[Path]:
        """The output that is this file, or a folder with it of which there is no record."""
        folders = [folder for folder in file.parents if folder.parent == self.records.results]
        return [path for path in (file, *(f for f in folders if not self.records.read(f))) if self._makers(path)]

    def _makers(self, path: Path) -> list[Any]:
        return [rule for rule in self.rules if rule.is_producer(str(path))]

    async def _is_current(self, output: Path) -> bool:
        if output not in self.current:
            self.current[output] = any([await self._would_keep(rule, output) for rule in self._makers(output)])
        return self.current[output]

    async def _would_keep(self, rule: Any, output: Path) -> bool:
        try:
            job = await self.dag.new_job(rule, targetfile=str(output))
            if reason_to_run(job, self.records, RerunTrigger.all()):
                return False
        except (Exception, SystemExit):  # the rule's own functions refuse a cell that the study can no longer make
            return False
        made = [path for path in map(Path, job.input) if self.records.holds(path) and self._makers(path)]
        return all([await self._is_current(path) for path in made])
