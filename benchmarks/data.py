"""Real text for the benchmarks: the replication's data where it is at hand, else the demo's."""

import shutil
from functools import cache, cached_property
from pathlib import Path

import yaml

from domainvec.read.files.locate import locate
from domainvec.read.labels.prepare import prepare_task
from domainvec.read.labels.task import Task
from domainvec.read.text.cleaning import Steps, clean
from domainvec.read.text.corpus import Corpus
from domainvec.read.text.reading import read_corpus
from domainvec.settings import Source, load_study
from domainvec.study import demo

ROOT = Path(__file__).parents[1]
REPLICATION, SOFTWARE = (ROOT / f"workflow/studies/{name}.yaml" for name in ("replication", "software"))
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class Data:
    def __init__(self, data_dir: str, scratch: Path) -> None:
        self.folder, self.scratch = data_dir, scratch
        config = yaml.safe_load(REPLICATION.read_text())
        found = locate(load_study(config | {"data_dir": data_dir}), scratch)
        self.name, self.sources = "MalwareTextDB, Wikipedia and security text", found.sources
        if found.downloads:
            files = {role: scratch / Path(path).name for role, path in demo.FILES.items()}
            demo.write_demo(files)
            self.name, self.sources = "the demo's", {role: [Source(path=str(path))] for role, path in files.items()}
        self.read = cache(self._read)

    @cached_property
    def task(self) -> Task:
        return prepare_task(self.sources["task"], "random", None, 0)

    def _read(self, role: str) -> Corpus:
        read_corpus(self.sources[role][:1], self.scratch / role, threads=2)
        return Corpus(self.scratch / role)

    def corpus(self, role: str, words: int) -> Corpus:
        """A seeded sample of at most that many words."""
        folder = self.scratch / f"{role}-{words}"
        if not folder.exists():
            steps = Steps(deduplicate=role == "domain", exclude_task=role == "domain", max_words=words)
            clean(self.read(role), steps, folder, task=self.task.texts)
        return Corpus(folder)

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name


def write_lines(corpus: Corpus, path: Path, per_line: int = 1000) -> Path:
    """The corpus as text. gensim's file mode needs lines of even length."""
    with path.open("w", encoding="utf-8") as stream:
        for document in corpus:
            for start in range(0, len(document), per_line):
                stream.write(" ".join(corpus.words[at] for at in document[start : start + per_line]) + "\n")
    return path
