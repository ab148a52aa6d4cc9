"""SetFit by its own library, with its steps capped, and with the classes' names as its guide gives them."""

import math
import tempfile

import numpy as np
import torch
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments, get_templated_dataset
from sklearn.pipeline import Pipeline

from benchmarks.case import Case, Line, Part
from benchmarks.packing import pack_batches
from benchmarks.rivals import class_names, train_head
from benchmarks.scoring import scored, timed

ROUNDS = 20  # its paper's pairs for each text


def _train(train: Part, body: str, steps: int) -> Pipeline:
    """It trains on a GPU if there is one, and as our teacher does in bfloat16 if the processor has that."""
    classes, numbers = np.unique(train.labels, return_inverse=True)
    named = get_templated_dataset(candidate_labels=class_names(train).tolist())
    texts, numbers = [*train.texts, *named["text"]], [*numbers.tolist(), *named["label"]]
    prefix = "query: " if "e5" in body.rpartition("/")[2] else ""  # as e5's model card asks
    prefixed = [prefix + text for text in texts]
    is_half = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    model = SetFitModel.from_pretrained(body)
    pack_batches(model.model_body[0].auto_model)
    with tempfile.TemporaryDirectory() as scratch:
        settings = TrainingArguments(scratch, num_iterations=ROUNDS, save_strategy="no", show_progress_bar=False)
        settings.max_steps = min(steps, math.ceil(2 * ROUNDS * len(texts) / settings.embedding_batch_size))
        trainer = Trainer(model, settings, Dataset.from_dict({"text": prefixed, "label": numbers}))
        with torch.autocast("cpu", torch.bfloat16, is_half, cache_enabled=False):
            trainer.train_embeddings(prefixed, numbers)
    del model.model_body[0].auto_model.forward  # it predicts as the library has it
    return train_head(Part.of(texts, classes[numbers]), lambda new: model.encode([prefix + text for text in new]))


def setfit(case: Case, steps: int) -> list[Line]:
    return [scored("setfit", *timed(lambda: _train(case.train, case.teacher, steps)), case.data)]
