"""Write an ONNX graph, a node at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from domainvec.core.arrays import Matrix

OPSET = 17
STEPS = 127  # a byte has so many steps on each side of zero


def in_bytes(matrix: Matrix, peaks: Matrix) -> tuple[Any, Matrix]:
    """Round a matrix to bytes, and give their scales. `peaks` has the largest size in each row, or in each column."""
    scales = np.maximum(peaks, 1e-12) / STEPS
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)


class GraphBuilder:
    """Each method gives the name of the tensor that it adds."""

    def __init__(self) -> None:
        self.weights: dict[str, Any] = {}
        self.nodes: list[onnx.NodeProto] = []

    def constant(self, value: Any) -> str:
        """Add a constant. Double precision becomes single."""
        name, array = f"constant {len(self.weights)}", np.asarray(value)
        self.weights[name] = array.astype(np.float32) if array.dtype == np.float64 else array
        return name

    def add(self, kind: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Add a node. An input is the name of a tensor, or a constant."""
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        output = output or f"value {len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def floats(self, name: str) -> str:
        return self.add("Cast", name, to=onnx.TensorProto.FLOAT)

    def graph(self, name: str, inputs: Sequence[Any], outputs: Sequence[Any]) -> onnx.GraphProto:
        used = {name for node in self.nodes for name in node.input}
        weights = [numpy_helper.from_array(array, name) for name, array in self.weights.items() if name in used]
        return helper.make_graph(self.nodes, name, inputs, outputs, weights)
