"""Training twins beside Hugging Face's `Trainer`, and a step with ALO beside one without.

    python -m benchmarks.training [--data SQUAD] [--questions N]

Both sides start from the same weights and take the same batches, and their losses must agree.
Our time includes tokenising and filling an empty cache of frozen states; the peer's does not.
"""

import copy
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from transformers import AutoModelForQuestionAnswering, PrinterCallback, Trainer, TrainingArguments

from alo.checkpoints.weights import trained_state
from alo.data.formats import read_dataset
from alo.features.trunks import fetch_trunk
from alo.networks.layers import masked
from alo.presets import make_settings
from alo.settings import Settings
from alo.training.run import Run
from alo.training.sources import Source, load_source, sample
from benchmarks.measuring import Table, add_squad, parser

EPOCHS, WORLD_STEPS = 3, 400
ARMS = ("baseline", "alo")
_SAME_LOSS = 0.01  # our cache keeps half precision


def start_twins(settings: Settings, source: Source) -> list[Run]:
    return [Run(settings.but(arm=arm), source=source) for arm in ARMS]


def step_seconds(runs: list[Run]) -> np.ndarray:
    """(steps, runs). The twins take each step back to back, and take turns to go first."""
    steps = [run.steps() for run in runs]
    seconds = np.zeros((runs[0].total_steps, len(runs)))
    for step, row in enumerate(seconds):
        for arm in (step % 2, 1 - step % 2):
            start = time.process_time()
            next(steps[arm])
            row[arm] = time.process_time() - start
    return seconds


def note_batches(run: Run) -> list[dict[str, Any]]:
    """A list that fills with the run's batches, in the form that transformers takes."""
    batches, make = [], run.feed.batch

    def noted(*arguments: Any) -> dict[str, Any]:
        batch = make(*arguments)
        batches.append(
            {
                "input_ids": batch["ids"],
                "token_type_ids": batch["types"],
                "attention_mask": batch["mask"].long(),
                "start_positions": batch["target"][:, 0],
                "end_positions": batch["target"][:, 1],
            }
        )
        return batch

    run.feed.batch = noted
    return batches


def peer_reader(run: Run) -> Any:
    """The run's untrained reader, built in transformers and peft."""
    s = run.settings
    reader = AutoModelForQuestionAnswering.from_pretrained(
        fetch_trunk(s.trunk),
        num_labels=2,
        hidden_dropout_prob=s.dropout,
        attention_probs_dropout_prob=s.dropout,
    )
    layers = reader.config.num_hidden_layers
    adapters = LoraConfig(
        r=s.lora_rank,
        lora_alpha=s.lora_rank,
        target_modules=["query", "key", "value", "dense"],
        layers_to_transform=list(range(layers - s.adapted_layers, layers)),
    )
    inject_adapter_in_model(adapters, reader).qa_outputs.requires_grad_(True)
    pairs = zip(
        trained_state(reader).values(), trained_state(run.model.network).values(), strict=True
    )
    for theirs, ours in pairs:
        theirs.copy_(ours)
    return reader


class _Batches(torch.utils.data.IterableDataset):
    def __init__(self, batches: list[dict[str, Any]]) -> None:
        self._batches = batches

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self._batches)


def train_peer(reader: Any, batches: list[dict[str, Any]], s: Settings, folder: str) -> float:
    """Returns the mean loss."""
    arguments = TrainingArguments(
        folder,
        max_steps=len(batches),
        per_device_train_batch_size=1,  # each item is a whole batch, padded to its longest
        learning_rate=s.rate,
        max_grad_norm=0,
        use_cpu=True,
        save_strategy="no",
        disable_tqdm=True,
        remove_unused_columns=False,
    )
    # transformers lets padding compete for the answer. Without it, the two losses are one.
    masks = (batch["attention_mask"].bool()[..., None] for batch in batches)
    reader.qa_outputs.register_forward_hook(lambda _, __, logits: masked(logits, next(masks)))
    trainer = Trainer(reader, arguments, lambda items: items[0], _Batches(batches))
    trainer.remove_callback(PrinterCallback)
    return trainer.train().training_loss


def time_text(table: Table, settings: Settings, source: Source, folder: str) -> None:
    untrained = peer_reader(Run(settings, source=copy.deepcopy(source)))  # also imports and loads
    start = time.process_time()
    runs = start_twins(settings, source)
    batches = note_batches(runs[0])
    step_seconds(runs)
    ours = time.process_time() - start
    readers = [copy.deepcopy(untrained) for _ in ARMS]
    start = time.process_time()
    losses = [train_peer(reader, batches, settings, folder) for reader in readers]
    theirs = time.process_time() - start
    loss = statistics.fmean(record.loss for record in runs[0].records)
    if abs(losses[0] / loss - 1) > _SAME_LOSS:
        raise RuntimeError(f"The two sides did not train alike: mean losses {loss}, {losses[0]}")
    work = f"Training twins, text, {EPOCHS} epochs"
    table.faster(work, ours, "`Trainer`, twice", theirs, 2.5)
    real = np.mean(np.concatenate([batch["attention_mask"].flatten() for batch in batches]))
    print(f"{1 - real:.0%} padding; mean losses {loss:.3f}, {losses[0]:.3f}", file=sys.stderr)


def time_alo(table: Table, task: str) -> None:
    """On the smallest networks, where γ's fixed cost is the largest share of a step."""
    settings = make_settings(task=task, steps=WORLD_STEPS, device="cpu", threads=1)
    without, with_alo = step_seconds(start_twins(settings, load_source(settings))).T
    usual = float(np.median(without))
    ours = usual * float(np.median(with_alo / without))
    table.within(f"A step with ALO, {task} world", ours, "The step without", usual, 1.02)


def main() -> int:
    options = parser(__doc__)
    add_squad(options)
    options.add_argument("--questions", type=int, default=48, help="a fixed random sample")
    args = options.parse_args()
    settings = make_settings("text", epochs=EPOCHS, warmup=0, device="cpu", threads=1)
    data = read_dataset(args.data)
    source = Source(data.name, data.digest, sample(data.examples, args.questions), {})
    table = Table()
    for task in ("image", "text"):
        time_alo(table, task)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ALO_CACHE"] = folder
        time_text(table, settings, source, folder)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
