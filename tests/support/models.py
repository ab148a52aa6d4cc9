"""Tiny base models in folders, with the three kinds of tokeniser, trained on the made-up language."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from support import world

WIDTH = 12
KINDS = {
    "wordpiece": "bert.embeddings.word_embeddings.weight",
    "bytepair": "wte.weight",
    "unigram": "embeddings",  # as in model2vec's folders
}


def tokeniser(kind):
    """In WordPiece, a word is its topic and then an ending, so an unseen ending keeps the topic."""
    if kind == "wordpiece":
        letters = "abcdefghijklmnopqrstuvwxyz"
        pieces = ["[PAD]", "[UNK]", ".", *world.TOPICS, *world.COMMON, *letters, *(f"##{x}" for x in letters)]
        made = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"))
        made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        made.add_special_tokens(["[PAD]", "[UNK]"])
        made.enable_padding(length=16)  # as sentence-transformers saves it
        return made
    if kind == "bytepair":
        made, trainer = Tokenizer(models.BPE()), trainers.BpeTrainer(vocab_size=70, show_progress=False)
        made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    else:
        made = Tokenizer(models.Unigram())
        trainer = trainers.UnigramTrainer(
            vocab_size=60, special_tokens=["<unk>"], unk_token="<unk>", show_progress=False
        )
        made.pre_tokenizer = pre_tokenizers.Metaspace()
    made.train_from_iterator(world.documents(0, [*world.TOPICS], 50), trainer)
    return made


def write(folder, kind="wordpiece", **more):
    folder.mkdir(parents=True)
    made = tokeniser(kind)
    made.save(str(folder / "tokenizer.json"))
    table = np.random.default_rng(0).normal(1, 1, (made.get_vocab_size(), WIDTH)).astype(np.float32)
    other = {"position_embeddings.weight": np.zeros((500, WIDTH), np.float32)}
    save_file({**other, KINDS[kind]: table, **more}, folder / "model.safetensors")
    return folder


def write_transformer(folder, layers=1):
    """A whole BERT, with random weights."""
    import torch
    from transformers import BertConfig, BertModel

    made = tokeniser("wordpiece")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": layers, "num_attention_heads": 2, "intermediate_size": 32}
    model = BertModel(BertConfig(vocab_size=made.get_vocab_size(), **sizes))
    model.save_pretrained(folder)
    made.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]", "model_max_length": 128}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def write_sentence_encoder(folder, pooling="mean", max_tokens=128, layers=1, **settings):
    """That BERT with its pooling, as sentence-transformers saves it. `settings` may hold its prompts."""
    write_transformer(folder, layers)
    stages = {"": "Transformer", "1_Pooling": "Pooling", "2_Normalize": "Normalize"}
    modes = {"pooling_mode_mean_tokens": pooling == "mean", "pooling_mode_cls_token": pooling == "cls"}
    files = {
        "modules.json": [
            {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for at, (path, kind) in enumerate(stages.items())
        ],
        "1_Pooling/config.json": {"word_embedding_dimension": 32, **modes},
        "sentence_bert_config.json": {"max_seq_length": max_tokens, "do_lower_case": False},
        "config_sentence_transformers.json": {"prompts": {}, "default_prompt_name": None, **settings},
    }
    (folder / "1_Pooling").mkdir()
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def write_static_encoder(folder):
    """A table alone, as sentence-transformers lays it out."""
    table = np.random.default_rng(0).normal(size=(tokeniser("wordpiece").get_vocab_size(), WIDTH)).astype(np.float32)
    save_file({"embedding.weight": table}, write(folder / "0_StaticEmbedding") / "model.safetensors")
    stage = {"idx": 0, "name": "0", "path": "0_StaticEmbedding", "type": "sentence_transformers.models.StaticEmbedding"}
    (folder / "modules.json").write_text(json.dumps([stage]))
    return folder


def full_width(text):
    """The text with its letters and digits as a Japanese keyboard writes them."""
    return "".join(chr(ord(letter) + 0xFEE0) if letter.isalnum() else letter for letter in text)
