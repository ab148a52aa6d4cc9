"""A rough time for each job of a run, at the rates of docs/performance.md. The terminal corrects it as jobs end."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from domainvec.data.files.locate import Inputs, paths
from domainvec.study import Study

START_SECONDS = {"classify": 3, "blend": 3, "best": 3, "train": 2, "teacher": 8, "distil": 4}  # mostly imports
OTHER_SECONDS = 2
BYTES_PER_WORD, COMPRESSION = 6.5, 3
READ_WORDS, CLEAN_WORDS = 500_000, 1_400_000  # per second
TRAIN_WORDS = {"gensim": 170_000, "numba": 2_300_000}  # per second and thread, at 100 dims
TAUGHT_WORDS, TEACHER_WORDS, DISTIL_WORDS = 400_000, 4000, 30_000  # in a full sample; per second
TEACHER_TOKENS_SECONDS = 20
CUT_WORDS, INDEX_WORDS, CROP_WORDS, ENCODE_WORDS = 3_000_000, 200_000, 100_000, 400_000  # per second
CROP_SECONDS = 30  # at most
EPOCH_SECONDS = 0.3  # per MB of labelled text, at 100 dims
LINEAR_SECONDS = 3  # per run and MB of labelled text, for a rival with a logistic head
LEAST_SECONDS = 3.5  # of a training that chooses its epochs, since a small task gets more
DEMO_BYTES = {"general": 3.6e6, "domain": 3.4e6, "task": 250_000}  # before its files are written


class JobTime(NamedTuple):
    rule: str
    seconds: float
    threads: int


class Estimate(NamedTuple):
    name: str
    steps: dict[int, JobTime]  # by job id, each after those that it reads from
    cores: int | None  # None on a cluster


@dataclass(frozen=True)
class Eta:
    study: Study
    inputs: Inputs
    results: Path

    def _bytes(self, key: str) -> float:
        sources = [str(source.path) for source in self.inputs.sources.get(key, [])]
        if any(path in self.inputs.generated and not Path(path).exists() for path in sources):
            return DEMO_BYTES.get(key, 0)
        files = (path for source in sources for path in paths(source))
        packed = (".gz", ".tgz", ".bz2", ".xz", ".zip", ".xlsx", ".parquet")
        return sum(path.stat().st_size * (COMPRESSION if path.suffix in packed else 1) for path in files)

    def _words(self, role: str) -> float:
        """All that is read, before any cap."""
        tokens = self.results / "work/read" / role / "tokens.i32"
        return tokens.stat().st_size / 4 if tokens.is_file() else self._bytes(role) / BYTES_PER_WORD

    def estimate(self, jobs: Iterable[Any], cores: int | None) -> Estimate:
        study, words = self.study, cache(self._words)
        table = self.results / "task.csv"
        task_mb = (table.stat().st_size if table.is_file() else self._bytes("task")) / 1e6

        def kept(role: str) -> float:
            return min(words(role), study.cleaning(role)["max_words"] or math.inf)

        def work(job: Any) -> float:
            dim = re.search(r"-d(\d+)", job.wildcards_dict.get("cell", ""))
            width = 0.5 + int(dim[1]) / 200 if dim else 1
            classifier = (study.classifier.epochs or 8) * max(task_mb * EPOCH_SECONDS * width, 0.05)
            if not study.classifier.epochs:
                classifier = max(classifier, LEAST_SECONDS * width)
            match job.rule.name:
                case "read":
                    return words(job.wildcards.role) / READ_WORDS / job.threads
                case "corpus":
                    return words(job.wildcards.role) / CLEAN_WORDS
                case "train":
                    epoch = sum(kept(role) * times for role, times in job.params.get("passes", {}).items())
                    return study.word2vec.epochs * epoch * width / TRAIN_WORDS[study.word2vec.engine] / job.threads**0.7
                case "classify":
                    return study.run_count * (classifier if dim else task_mb * LINEAR_SECONDS)
                case "teacher":
                    return min(words("domain"), TAUGHT_WORDS) / TEACHER_WORDS + TEACHER_TOKENS_SECONDS
                case "distil":
                    return min(words("domain"), TAUGHT_WORDS) / DISTIL_WORDS
                case "passages":
                    return words("domain") / CUT_WORDS
                case "build_index":
                    return words("domain") / INDEX_WORDS + min(words("domain") / CROP_WORDS, CROP_SECONDS)
                case "search":
                    return len(job.params.get("cells", ())) * (1 + words("domain") / ENCODE_WORDS)
                case "blend":
                    return study.run_count * 2 * classifier
                case "best":
                    return 2 * classifier
            return 0

        steps = {
            job.jobid: JobTime(job.rule.name, START_SECONDS.get(job.rule.name, OTHER_SECONDS) + work(job), job.threads)
            for job in jobs
            if job.output
        }
        return Estimate(study.name, steps, cores)
