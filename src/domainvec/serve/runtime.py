"""The packages that a server needs, and a graph that ONNX Runtime runs."""

import re
from functools import cached_property
from importlib import metadata
from typing import Any

import numpy as np

from domainvec.core.arrays import Batch, Matrix, Numbers
from domainvec.errors import InputError

REQUIREMENTS = "requirements.txt"
FOR_MODELS = ("numpy", "regex", "tokenizers")
FOR_GRAPHS = "onnxruntime"
FOR_SEARCH = {"bm25s": "bm25s", "Stemmer": "pystemmer"}  # by module
FOR_FILES = ("chardet", "pydantic")
FOR_FORMATS = {
    "python_calamine": "python-calamine",
    "pyarrow": "pyarrow",
    "backports": "backports.zstd",
    "html_text": "html-text",
}


def requirement(package: str) -> str:
    """The package with the versions that domainvec works with, such as `numpy<3,>=2.2`."""
    lines = (line.partition(";")[0] for line in metadata.requires("domainvec") or ())
    return next((line for line in lines if re.split(r"[^\w.-]", line)[0] == package), package)


def missing(module: str) -> str:
    """What to tell a user whose install lacks this module."""
    if module not in (*FOR_MODELS, FOR_GRAPHS, *FOR_SEARCH, *FOR_FILES, *FOR_FORMATS):
        return f"This needs {module}, which is not installed. Install domainvec whole, without --no-deps."
    names = FOR_FILES if module in FOR_FILES else [(FOR_FORMATS | FOR_SEARCH).get(module, module)]
    packages = " ".join(f"'{requirement(name)}'" for name in names)
    return f"This needs {module}, which is not installed. Run: pip install {packages}"


def _file(purpose: str, *lines: str) -> str:
    head = [
        f"# To {purpose}, where DOMAINVEC is a clone, a wheel or a git URL of domainvec:",
        "#   pip install -r requirements.txt",
        "#   pip install --no-deps DOMAINVEC",
    ]
    return "\n".join([*head, *map(requirement, FOR_MODELS), *lines]) + "\n"


def serving_requirements(*packages: str) -> str:
    """An export's `requirements.txt`. `packages` are what it needs beyond any other model."""
    more = map(requirement, packages)
    return _file("serve this model", *more, "# Only for `domainvec predict` on a file:", *map(requirement, FOR_FILES))


def search_requirements() -> str:
    return _file("search this index", *map(requirement, FOR_SEARCH.values()))


IDS, MASK = "input_ids", "attention_mask"
TOKENS_AT_ONCE = 256  # with so few, a transformer's work stays in the processor's cache


class Graph:
    def __init__(self, content: bytes, threads: int = 1) -> None:
        self.content = content
        self.threads = threads

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self.content, self.threads)

    @cached_property
    def _session(self) -> Any:
        try:
            import onnxruntime
        except ImportError:
            raise InputError(missing("onnxruntime")) from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # the runtime would keep a plan for each shape of a batch
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return onnxruntime.InferenceSession(self.content, options, providers=["CPUExecutionProvider"])

    def run(self, ids: Numbers, outputs: list[str] | None = None) -> list[Any]:
        """`ids` has a row for each text, and no padding."""
        ids = np.ascontiguousarray(ids, np.int64)
        return self._session.run(outputs, {IDS: ids, MASK: np.ones_like(ids)})

    def outputs(self, batch: Batch, tokens_at_once: int) -> list[Any]:
        """Each output, with a row for each text. Texts of one length run together, so none is padded."""
        outputs: list[Any] = []
        for which, ids in batch.blocks(tokens_at_once):
            parts = self.run(ids.T)
            outputs = outputs or [np.empty((len(batch.lengths), *part.shape[1:]), part.dtype) for part in parts]
            for output, part in zip(outputs, parts, strict=True):
                output[which] = part
        return outputs

    def __call__(self, batch: Batch) -> Matrix:
        """A transformer's vectors."""
        return self.outputs(batch, TOKENS_AT_ONCE)[0]
