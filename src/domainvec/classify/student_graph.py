"""The student as an ONNX graph, in standard operators: from token ids to logits and a label.

It is written by hand, since torch's export of the network runs a tenth slower.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from domainvec.core.arrays import Matrix
from domainvec.core.decision import Decision
from domainvec.core.layers import Head
from domainvec.encode.graph_builder import OPSET, STEPS, GraphBuilder, in_bytes
from domainvec.serve.familiarity import (
    FOREIGN,
    LEAST,
    LENGTH,
    NEW,
    NOVELTY,
    READABLE,
    REST,
    TINY,
    Fall,
    Familiarity,
    flattest,
    sharpening,
)
from domainvec.serve.graph import IDS, MASK
from domainvec.serve.student_model import NO_LABEL, UNFLATTENED

IR_VERSION = 8  # this version came with the opset, so older runtimes open the graph
VISIBLE = FOREIGN + 1  # a further column of the traits
FAR_BELOW = -1e4  # added at a padded place, so that a sigmoid or ReLU leaves nothing there
GAP = 2  # the taps of a filter are so many tokens apart


class StudentWeights(NamedTuple):
    table: Matrix  # a row per token
    gate: Head  # it reads the rows of three neighbours, and gives values and then their gates
    convolution: Head  # it reads three states. A token's state is its row plus the gated values.
    head: Head  # it reads the filters' maximum, their mean, and the states' mean


class _Writer(GraphBuilder):
    """The writer gives a batch that has no tokens one padded place, since a maximum needs one.

    It unpacks the tables by operators on constants, which a runtime works out once, as it opens the graph.
    """

    def __init__(self) -> None:
        super().__init__()
        is_empty = self.add("Cast", self.add("Equal", self.add("Size", IDS), 0), to=TensorProto.INT64)
        pads = self.add("Mul", is_empty, [0, 0, 0, 1])
        ids, mask = (self.add("Pad", name, pads) for name in (IDS, MASK))
        self.ids = self.add("Mul", self.add("Add", ids, 1), mask)  # 0 at a padded place
        inside = self.floats(mask)
        self.mask_row, self.mask_column = (self.add("Unsqueeze", inside, [axis]) for axis in (1, 2))
        self.padded = self.add("Unsqueeze", self.add("Sub", 1.0, inside), [2])

    def summed(self, weights: str, rows: str) -> str:
        return self.add("Squeeze", self.add("MatMul", weights, rows), [1])

    def halves(self, table: Matrix) -> str:
        return self.floats(self.constant(table.clip(max=60_000).astype(np.float16)))

    def stored(self, table: Matrix) -> str:
        """Store a table in a byte a number, with a scale for each row."""
        peaks = np.abs(table).max(axis=1, keepdims=True)
        scales = self.add("Div", self.halves(peaks), float(STEPS))
        return self.add("Mul", self.floats(self.constant(in_bytes(table, peaks)[0])), scales)

    def rows(self, table: str) -> str:
        """Give each token its row, and a padded place zeros."""
        return self.add("Gather", self.add("Pad", table, [1, 0, 0, 0]), self.ids)

    def windows(self, rows: str, gap: int) -> str:
        """Set each row between those `gap` places away. The mask and its opposite serve as two more inputs."""
        framed = self.add("Pad", rows, [0, gap, 0, 0, gap, 0])
        before = self.add("Slice", framed, [0], [-2 * gap], [1])
        after = self.add("Slice", framed, [2 * gap], [2**62], [1])
        return self.add("Concat", before, rows, after, self.mask_column, self.padded, axis=2)

    def layer(self, windows: str, head: Head, padded: float) -> str:
        """A padded place gets `padded` in place of the intercepts. That spares two passes over the result."""
        return self.add("MatMul", windows, np.vstack([*head, np.full_like(head.intercepts, padded)]))

    def logits(self, weights: StudentWeights) -> str:
        rows = self.rows(self.stored(weights.table))
        windows = self.windows(rows, 1)
        values, gates = map(Head, *(np.hsplit(part, 2) for part in weights.gate))
        opened = self.add("Sigmoid", self.layer(windows, gates, FAR_BELOW))
        states = self.add("Add", rows, self.add("Mul", self.layer(windows, values, 0), opened))
        found = self.add("Relu", self.layer(self.windows(states, GAP), weights.convolution, FAR_BELOW))
        count = self.add("Max", self.add("ReduceSum", self.mask_row, [2]), 1.0)
        shares = self.add("Div", self.mask_row, count)
        largest = self.add("ReduceMax", found, axes=[1], keepdims=0)
        pooled = self.add("Concat", largest, self.summed(shares, found), self.summed(shares, states), axis=1)
        return self.add("Gemm", pooled, *weights.head, output=UNFLATTENED)

    def sums(self, traits: Matrix, vectors: Matrix) -> list[str]:
        """Sum over a text's tokens each column of `traits`, and then the `vectors`."""
        amounts, flags = np.hsplit(traits, [READABLE])
        parts = self.halves(amounts), self.floats(self.constant(flags.astype(np.int8))), self.stored(vectors)
        sums = self.summed(self.mask_row, self.rows(self.add("Concat", *parts, axis=1)))
        bounds = [*range(traits.shape[1] + 1), 2**62]
        return [self.add("Slice", sums, [start], [stop], [1]) for start, stop in pairwise(bounds)]

    def familiarity(self, known: Familiarity, traits: list[str], vectors: str) -> tuple[str, str]:
        """Do what `Familiarity` does. The results are the share of a text's own probabilities, and that plus the
        share that goes by the classes' sizes.
        """
        square = self.add("Add", self.add("ReduceSumSquare", vectors, axes=[1]), traits[REST])
        nearest = self.add("ReduceMax", self.add("MatMul", vectors, known.centroids.T), axes=[1])
        cosine = self.add("Div", nearest, self.add("Sqrt", self.add("Max", square, TINY)))
        new = self.add("Div", traits[NEW], self.add("Max", traits[LENGTH], TINY))
        score = self.add("Sub", cosine, self.add("Mul", new, NOVELTY))
        words = self.add("Max", self.add("Add", traits[READABLE], traits[FOREIGN]), 1.0)
        read = self.add("Min", self.add("Div", traits[READABLE], self.add("Mul", words, known.readable)), 1.0)

        def left(fall: Fall) -> str:
            lost = self.add("Sigmoid", self.add("Mul", self.add("Sub", float(fall.middle), score), float(fall.slope)))
            return self.add("Relu", self.add("Sub", 1.0, self.add("Mul", lost, float(fall.depth))))

        both = self.add("Mul", read, left(known.far))
        return self.add("Mul", both, left(known.near)), both

    def flattened(self, logits: str, own: str, both: str, sizes: Matrix, decision: Decision) -> None:
        """Flatten the logits as `flattened` of serve/familiarity.py does."""
        multilabel = decision.thresholds is not None
        by_size = self.add("Sub", both, own, output="by size")
        rest = self.add("Sub", 1.0, both)

        def logarithms(factor: float, sizes: Matrix, flat: Matrix, output: str = "") -> str:
            probabilities = self.add("Sigmoid" if multilabel else "Softmax", self.add("Mul", logits, factor))
            parts = (own, probabilities), (by_size, sizes), (rest, flat)
            mixed = self.add("Sum", *(self.add("Mul", share, part) for share, part in parts))
            return self.add("Log", self.add("Max", mixed, LEAST), output=output)  # a fast sigmoid can dip below 0

        factor, flat = sharpening(len(sizes), multilabel), flattest(sizes, decision)
        if multilabel:
            self.add("Sub", logarithms(factor, sizes, flat), logarithms(-factor, 1 - sizes, 1 - flat), output="logits")
        else:
            logarithms(factor, sizes, flat, "logits")

    def label(self, logits: str, decision: Decision, classes: int, is_visible: str) -> None:
        shifted = self.add("Add", logits, decision.shifts(classes))
        if decision.thresholds is None:
            chosen, is_visible = self.add("ArgMax", shifted, axis=1, keepdims=0), self.add("Squeeze", is_visible, [1])
        else:
            chosen = self.add("Cast", self.add("GreaterOrEqual", shifted, 0.0), to=TensorProto.INT64)
        self.add("Where", is_visible, chosen, NO_LABEL, output="label")


def student_graph(
    weights: StudentWeights,
    decision: Decision,
    familiarity: Familiarity | None,
    sizes: Matrix,
    is_visible: NDArray[np.bool_],
    for_cascade: bool,
) -> bytes:
    """The content of model.onnx.

    A text is blank if it has no token that `is_visible`. The student's own tokens, at the end, count as words.
    """
    writer = _Writer()
    classes = len(weights.head.intercepts)
    columns = np.zeros((len(is_visible), VISIBLE + 1), np.float32)
    columns[:, READABLE] = columns[:, VISIBLE] = is_visible
    table = np.zeros((len(columns), familiarity.table.shape[1] if familiarity else 1), np.float32)
    if familiarity:
        columns[: len(familiarity.traits), :VISIBLE] = familiarity.traits
        table[: len(familiarity.table)] = familiarity.table
    *traits, vectors = writer.sums(columns, table)
    if familiarity:
        own, both = writer.familiarity(familiarity, traits, vectors)
    else:
        own = both = writer.add("Min", traits[VISIBLE], 1.0)
    logits = writer.logits(weights)
    writer.flattened(logits, own, both, sizes, decision)
    writer.label(logits, decision, classes, writer.add("Greater", traits[VISIBLE], 0.0))

    describe = helper.make_tensor_value_info
    inputs = [describe(name, TensorProto.INT64, ["texts", "tokens"]) for name in (IDS, MASK)]
    outputs = [
        describe("logits", TensorProto.FLOAT, ["texts", classes]),
        describe("label", TensorProto.INT64, ["texts"] if decision.thresholds is None else ["texts", classes]),
    ]
    if for_cascade:
        outputs.append(describe(logits, TensorProto.FLOAT, ["texts", classes]))
        shares = writer.add("Concat", own, "by size", axis=1, output="familiarity")
        outputs.append(describe(shares, TensorProto.FLOAT, ["texts", 2]))
    graph = writer.graph("student", inputs, outputs)
    return helper.make_model(
        graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)]
    ).SerializeToString()
