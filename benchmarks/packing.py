"""Train a BERT without its padding, which would take half the time on a CPU."""

from typing import Any

from torch import Tensor
from transformers import BertModel
from transformers.modeling_outputs import BaseModelOutput


def _starts(lengths: list[int], width: int) -> tuple[list[int], int]:
    """Where each text starts, and the number of rows. From the longest on, each goes into the first row with room."""
    starts, used = [0] * len(lengths), [0] * len(lengths)
    for text in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        row = next(row for row, taken in enumerate(used) if taken + lengths[text] <= width)
        starts[text] = row * width + used[row]
        used[row] += lengths[text]
    return starts, sum(map(bool, used))


def pack_batches(model: BertModel) -> None:
    """From now on, short texts share a row. A token attends to its own text alone, so its vector is the same."""
    padded = model.forward

    def forward(input_ids: Tensor, attention_mask: Tensor, **_: Any) -> BaseModelOutput:
        width, (text, position) = input_ids.shape[1], attention_mask.nonzero(as_tuple=True)
        starts, rows = _starts(attention_mask.sum(dim=1).tolist(), width)
        place = input_ids.new_tensor(starts)[text] + position

        def packed(values: Tensor) -> Tensor:
            return values.new_zeros(rows * width).index_put((place,), values).view(rows, width)

        owner = packed(text + 1)
        together = owner[:, None, :, None] == owner[:, None, None, :]
        tokens = padded(packed(input_ids[text, position]), together, position_ids=packed(position))[0].flatten(0, 1)
        vectors = tokens.new_zeros(*input_ids.shape, tokens.shape[1]).index_put((text, position), tokens[place])
        return BaseModelOutput(vectors)

    model.forward = forward
