"""A transformer as an ONNX graph in 8 bits, which a CPU runs several times as fast as torch does.

ONNX Runtime's own quantiser scales a whole batch by its largest number, so a text's vector would depend on the other
texts. Here each token has a scale of its own.
"""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from domainvec.core.arrays import Matrix, Numbers, unit
from domainvec.encode.graph_builder import OPSET, STEPS, GraphBuilder, in_bytes
from domainvec.serve.graph import IDS, MASK, Graph
from domainvec.serve.transformer import Transformer

log = logging.getLogger(__name__)

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
ZERO = np.uint8(128)
LEAST_COSINE = 0.97  # a graph is used if its centred vectors of UNLIKE_TEXTS are so close to torch's, on the mean
ROWS_AT_ONCE = 10_000  # a multilingual table is large, and rounding makes copies
MOST_WEIGHTS = 450_000_000  # ONNX holds 2 GB
# The graph's scales come from this text, so that they hold nothing of the user's.
PROBE = "Is it true that 3 of the old machines failed on Monday? No, I think we love them, and they work well."
UNLIKE_TEXTS = (
    "Why does the printer on the second floor stop whenever somebody sends it a large file?",
    "We love this soup, and the children ask for it whenever the weather turns cold and wet.",
    "The court ruled that the bank must repay 40 million to its customers before the end of May.",
    "After two days of fever and a dry cough, the patient was sent home with advice to rest.",
    "What a dreadful match: our team lost again, and the crowd left long before the final whistle!",
    "Stars of this mass burn their hydrogen slowly, and so they outlive the sun many times over.",
)


class Pooled(torch.nn.Module):
    """A sentence encoder as a function from token ids to vectors."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        if model.device.type == "cpu" and hasattr(model[0], "auto_model"):
            model[0].auto_model.set_attn_implementation("eager")  # it trains far faster on short texts

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.model({IDS: ids, MASK: mask})["sentence_embedding"]


class _ByteTable(torch.nn.Module):
    """A token table in a byte a number."""

    def __init__(self, table: torch.nn.Embedding) -> None:
        super().__init__()
        parts = []
        for ids in torch.arange(len(table.weight)).split(ROWS_AT_ONCE):
            rows = table(ids).detach().numpy()  # a table may do more than look a row up: Gemma's multiplies it
            parts.append(in_bytes(rows, np.abs(rows).max(axis=1, keepdims=True)))
        self.steps, self.scales = (torch.from_numpy(np.vstack(each)) for each in zip(*parts, strict=True))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.steps[ids].float() * self.scales[ids]


@contextmanager
def _small_table(network: Pooled) -> Iterator[None]:
    """Hold the token table in bytes for a while. It is most of a multilingual model, and an export copies it often."""
    model = network.model[0].auto_model
    table = model.get_input_embeddings()
    model.set_input_embeddings(_ByteTable(table))
    try:
        yield
    finally:
        model.set_input_embeddings(table)


def _traced(network: Pooled, probes: Numbers) -> onnx.ModelProto:
    ids = torch.from_numpy(probes[:2])
    mask = torch.ones_like(ids)
    mask[1, -1] = 0  # without padding, the trace would take a short cut that ignores the mask
    axes = {name: {0: "texts", 1: "tokens"} for name in (IDS, MASK)}
    stream: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (ids, mask),
            stream,
            input_names=[IDS, MASK],
            output_names=["vectors"],
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(stream.getvalue())


def _peaks(model: onnx.ModelProto, names: list[str], probes: Numbers) -> dict[str, Matrix]:
    """The largest value in each channel of these tensors."""
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    found = Graph(model.SerializeToString()).run(probes, names)
    del model.graph.output[1:]
    return {name: np.abs(one).reshape(-1, one.shape[-1]).max(axis=0) for name, one in zip(names, found, strict=True)}


class _Quantiser(GraphBuilder):
    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__()
        self.weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}

    def is_product(self, node: onnx.NodeProto) -> bool:
        """Whether the node multiplies a tensor by a matrix of weights."""
        weights = self.weights.get(node.input[1]) if node.op_type == "MatMul" else None
        return weights is not None and weights.ndim == 2 and weights.dtype == np.float32

    def tokens(self, name: str, smoothing: Matrix) -> tuple[str, str]:
        """A tensor in bytes, and the scale of each of its tokens."""
        smooth = self.add("Mul", name, 1 / smoothing)
        peak = self.add("Max", self.add("ReduceMax", self.add("Abs", smooth), axes=[-1]), 1e-12)
        scaled = self.add("Mul", smooth, self.add("Reciprocal", peak))
        return self.add("QuantizeLinear", scaled, 1 / STEPS, ZERO), peak

    def product(self, node: onnx.NodeProto, tokens: tuple[str, str], smoothing: Matrix) -> None:
        weights = self.weights[node.input[1]] * smoothing[:, None]
        # A processor without VNNI adds two neighbouring products in 16 bits, so two weights together must fit a byte.
        peaks = np.abs(np.vstack([weights, weights[1:] + weights[:-1]])).max(axis=0, keepdims=True)
        steps, scales = in_bytes(weights, peaks)
        product = self.add("MatMulIntegerToFloat", tokens[0], steps, 1 / STEPS, scales[0], ZERO, domain=RUNTIME)
        self.add("Mul", product, tokens[1], output=node.output[0])


def _quantise(model: onnx.ModelProto, probes: Numbers) -> None:
    """Put the model's matrix products in 8 bits, in place.

    A few channels are far larger than the rest, so the weights take on a part of that (SmoothQuant).
    """
    new = _Quantiser(model)
    sources = dict.fromkeys(node.input[0] for node in model.graph.node if new.is_product(node))
    peaks = _peaks(model, list(sources), probes)
    tokens: dict[str, tuple[str, str]] = {}
    for node in model.graph.node:
        if new.is_product(node):
            source = node.input[0]
            smoothing = np.sqrt(np.maximum(peaks[source], np.median(peaks[source]) + 1e-6))
            if source not in tokens:
                tokens[source] = new.tokens(source, smoothing)
            new.product(node, tokens[source], smoothing)
        else:
            new.nodes.append(node)
    model.graph.CopyFrom(new.graph("transformer", model.graph.input, model.graph.output))
    model.opset_import.append(helper.make_opsetid(RUNTIME, 1))


def _likeness(found: Matrix, expected: Matrix) -> float:
    """The mean cosine after centring. Many models' vectors lie in a cone so narrow that any two are close."""
    found, expected = unit(found), unit(expected)
    centre = expected.mean(axis=0)
    return float(np.mean(np.sum(unit(found - centre) * unit(expected - centre), axis=1)))


def _even_ids(transformer: Transformer, texts: Sequence[str]) -> Numbers:
    """A row of token ids for each text, cut to the length of the shortest."""
    rows = transformer.ids(texts, transformer.prompt())
    length = min(transformer.max_tokens, *map(len, rows))
    return np.array([[*ids[: length - 1], ids[-1]] for ids in rows], np.int64)


def quantised(transformer: Transformer) -> Graph | None:
    """The transformer's graph in 8 bits, or None if that cannot be made or strays from the transformer."""
    network = Pooled(transformer.model).eval()
    if sum(weights.numel() for weights in network.parameters()) > MOST_WEIGHTS:
        return None
    words = PROBE.split()
    probes = _even_ids(transformer, [" ".join(words[start:] + words[:start]) for start in range(0, len(words), 4)])
    ids = torch.from_numpy(_even_ids(transformer, UNLIKE_TEXTS))
    try:
        with torch.no_grad():
            expected = network(ids, torch.ones_like(ids)).numpy()
        with _small_table(network):
            model = _traced(network, np.delete(probes, 1, axis=1))  # a shorter trace shows if the shape is fixed
        _quantise(model, probes)
        graph = Graph(model.SerializeToString(), torch.get_num_threads())
        cosine = _likeness(graph.run(ids.numpy())[0], expected)
    except Exception as error:  # each architecture fails with classes of its own
        log.info(f"The transformer stays in torch, since it cannot be exported: {error}")
        return None
    log.info(f"In 8 bits, the transformer's centred vectors have a cosine of {cosine:.4f} with its own.")
    return graph if cosine >= LEAST_COSINE else None
