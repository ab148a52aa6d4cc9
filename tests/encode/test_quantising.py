"""The teacher in 8 bits gives its own vectors, or else it stays in torch."""

import numpy as np
import pytest
import torch

from domainvec.core.arrays import unit
from domainvec.encode import quantising
from domainvec.encode.teacher import Teacher
from domainvec.serve.transformer import Transformer
from support import models, world

pytestmark = pytest.mark.slow
TEXTS = world.documents(1, ["zoo", "net", "sky"], 30, words=8)


def centred_cosine(folder, transformer):
    found, own = transformer(TEXTS), Transformer(folder)(TEXTS)
    return np.sum(unit(found - own.mean(axis=0)) * unit(own - own.mean(axis=0)), axis=1).mean()


def test_a_token_table_keeps_the_factor_that_gemma_gives_it(tmp_path):
    from transformers import Gemma3TextConfig, Gemma3TextModel

    folder = models.write_sentence_encoder(tmp_path / "gemma")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "head_dim": 16}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    tokens = models.tokeniser("wordpiece").get_vocab_size()
    Gemma3TextModel(Gemma3TextConfig(vocab_size=tokens, initializer_range=0.1, **sizes, **heads)).save_pretrained(
        folder
    )
    transformer = Teacher(folder).transformer
    assert transformer.graph
    assert centred_cosine(folder, transformer) > 0.99


def test_a_wrong_graph_is_refused_although_all_vectors_lie_in_a_narrow_cone(tmp_path, monkeypatch):
    from transformers import BertModel

    folder = models.write_sentence_encoder(tmp_path / "cone")
    model = BertModel.from_pretrained(folder)
    with torch.no_grad():
        model.encoder.layer[-1].output.LayerNorm.bias += 5
    model.save_pretrained(folder)
    assert Teacher(folder).transformer.graph
    byte_table = quantising._ByteTable
    monkeypatch.setattr(quantising, "_ByteTable", lambda table: byte_table(table[::-1].copy()))
    assert centred_cosine(folder, Teacher(folder).transformer) > 0.99
