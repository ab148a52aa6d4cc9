"""An ONNX graph that reads token ids, run by ONNX Runtime."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from domainvec.core.arrays import Batch, Matrix, Numbers, like_lengths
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

    def run(self, ids: Numbers, outputs: list[str] | None = None, mask: Numbers | None = None) -> list[Any]:
        """`ids` has a row for each text. Without a `mask`, none is padded."""
        ids = np.ascontiguousarray(ids, np.int64)
        return self._session.run(outputs, {IDS: ids, MASK: np.ones_like(ids) if mask is None else mask})

    def outputs(self, batch: Batch, tokens_at_once: int) -> list[Any]:
        """Give each output of a student, with a row for each text. A run costs it more than a little padding does."""
        if len(batch.lengths) == 1:
            return self.run(batch.ids[None])
        # A window starts at each token, so a text is padded with the tokens after it, which its mask hides.
        longest, starts = batch.lengths.max(), batch.starts
        windows = sliding_window_view(np.pad(batch.ids, (0, longest)), longest)
        masks = sliding_window_view(np.repeat(np.array([1, 0], np.int64), longest), longest)[::-1]  # by length
        groups, found = [*like_lengths(batch.lengths, tokens_at_once)], []
        for which in groups:
            lengths = batch.lengths[which]
            found.append(self.run(windows[starts[which], : lengths[0]], mask=masks[lengths, : lengths[0]]))
        order = np.concatenate(groups).argsort()
        return [np.concatenate(parts).take(order, axis=0) for parts in zip(*found, strict=True)]

    def __call__(self, batch: Batch) -> Matrix:
        """Give a transformer's vectors. Texts of one length run together, so none is padded."""
        found = [(which, self.run(ids.T)[0]) for which, ids in batch.blocks(TOKENS_AT_ONCE)]
        vectors = np.empty((len(batch.lengths), found[0][1].shape[1]), np.float32)
        for which, part in found:
            vectors[which] = part
        return vectors
