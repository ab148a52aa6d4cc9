"""The base model, fine-tuned on a task's official split: python -m benchmarks.domains.rival_finetuned --help"""

import argparse
import copy
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from benchmarks.domains.official import measure_of, on_official_split
from benchmarks.domains.studies import PUBLISHED, task_of
from benchmarks.few_labels.settings import TEACHER
from benchmarks.packing import pack_batches
from benchmarks.pieces import write_piece
from domainvec.core.decision import Probabilities
from domainvec.encode.hub import model_folder
from domainvec.paper.measures import Indices, decide
from domainvec.read.labels.task import Task

# One task tries every rate. The others take the one with the best mean over the epochs, on that task's dev part.
SEARCHED, RATES, BEST_RATE = "tweets", (5e-5, 1e-4, 2e-4), 1e-4
EPOCHS, FEWER_EPOCHS, MANY_SENTENCES = 5, 3, 5000
BATCH, MAX_TOKENS, WARM_UP, DROPOUT = 32, 256, 0.1, 0.1


class Network(nn.Module):
    """A linear layer on the mean of the tokens, which is how a sentence encoder learned to sum up a text."""

    def __init__(self, folder: Path, task: Task) -> None:
        super().__init__()
        self.tokeniser, self.body = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
        self.head = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(self.body.config.hidden_size, len(task.classes)))
        limit = min(MAX_TOKENS, self.body.config.max_position_embeddings)
        ids = self.tokeniser(list(task.texts), truncation=True, max_length=limit)["input_ids"]
        self.ids = [*map(torch.tensor, ids)]
        pack_batches(self.body)

    def forward(self, rows: Indices) -> Tensor:
        blank = self.tokeniser.pad_token_id
        ids = nn.utils.rnn.pad_sequence([self.ids[at] for at in rows], True, blank).to(self.body.device)
        inside = ids != blank
        tokens = self.body(input_ids=ids, attention_mask=inside).last_hidden_state * inside[..., None]
        return self.head(tokens.sum(dim=1) / inside.sum(dim=1, keepdim=True))

    @torch.no_grad()
    def probabilities(self, rows: Indices) -> Probabilities:
        self.eval()
        parts = np.array_split(rows, math.ceil(len(rows) / BATCH))
        return torch.cat([self(part) for part in parts]).softmax(dim=1).cpu().numpy()


def _epochs(folder: Path, task: Task, rate: float) -> Iterator[Network]:
    """The network after each epoch. It trains on a GPU if there is one."""
    torch.manual_seed(0)
    device, train = "cuda" if torch.cuda.is_available() else "cpu", task.split(0).train
    network, labels = Network(folder, task).to(device), torch.tensor(task.labels)
    random, batches = np.random.default_rng(0), math.ceil(len(train) / BATCH)
    epochs = FEWER_EPOCHS if len(train) > MANY_SENTENCES else EPOCHS
    optimiser = torch.optim.AdamW(network.parameters(), rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, round(WARM_UP * epochs * batches), epochs * batches)
    for _ in range(epochs):
        network.train()
        for rows in np.array_split(random.permutation(train), batches):
            nn.functional.cross_entropy(network(rows), labels[rows].to(device)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        yield network


def fine_tuned(folder: Path, task: Task, measure_name: str, rates: Sequence[float]) -> dict[str, Any]:
    """Dev chooses the learning rate, the epoch and any threshold, by the task's own measure."""
    measure, (train, dev, test) = measure_of(task, measure_name), task.split(0)
    best, weights = {"dev_score": -1.0}, {}
    for rate in rates:
        for epoch, network in enumerate(_epochs(folder, task, rate), 1):
            on_dev = network.probabilities(dev)
            decision = decide(measure.decision, task.labels[dev], on_dev, task.positive, task.labels[train])
            score = measure.score(task.labels[dev], decision.labels(on_dev))
            print(f"Learning rate {rate}, epoch {epoch}: {score:.4f} on dev", flush=True)
            if score > best["dev_score"]:
                best = {"rate": f"{rate:.0e}", "epoch": epoch, "dev_score": score}
                weights, chosen = copy.deepcopy(network.state_dict()), decision
    network.load_state_dict(weights)
    predicted = chosen.labels(network.probabilities(test))
    return on_official_split(predicted, task, measure_name)._asdict() | best


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("domain", choices=PUBLISHED)
    parser.add_argument("study", type=Path, help="the results folder of the domain's study on its official split")
    parser.add_argument("output", type=Path)
    given = parser.parse_args()
    torch.set_float32_matmul_precision("high")
    rates = RATES if given.domain == SEARCHED else (BEST_RATE,)
    found = fine_tuned(model_folder(TEACHER, None), task_of(given.study), PUBLISHED[given.domain].measure, rates)
    write_piece([{"dataset": given.domain, "method": "finetuned", **found}], given.output)
