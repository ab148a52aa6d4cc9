"""An ONNX graph that reads token ids, run by ONNX Runtime."""

from functools import cached_property
from typing import Any

import numpy as np

from domainvec.core.arrays import Batch, Matrix, Numbers
from domainvec.errors import InputError
from domainvec.serve.requirements import missing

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
