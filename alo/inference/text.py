"""Ask span readers. Models with one `trunk_key` share one pass through the frozen layers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from alo.data.examples import TextExample
from alo.data.limits import check_reading
from alo.features.windows import Window
from alo.inference.spans import CANDIDATES, decode_spans, distinct_spans
from alo.models import TextModel

Spans = list[dict[str, Any]]

_BATCH_TOKENS = {"cpu": 2048}
_ACCELERATOR_BATCH_TOKENS = 65_536
_CACHED_FROM = 1000  # questions: a test set this large is read again by each twin and seed


def ask_text(models: Sequence[TextModel], passage: str, question: str) -> list[dict[str, Any]]:
    """For each model, the best three `answers`, each `{text, probability, start, end}`.

    `distinct` has the best three that do not overlap.
    """
    check_reading(models, passage, question)
    found = read_spans(models, [(passage, question)], keep=CANDIDATES**2)
    return [{"answers": spans[:3], "distinct": distinct_spans(spans)} for (spans,) in found]


def read_through(models: Sequence[TextModel], passage: str, question: str) -> list[tuple]:
    """As `look_at` answers for a photo. A passage has no regions."""
    return [(result, None) for result in ask_text(models, passage, question)]


def read_spans(
    models: Sequence[TextModel],
    pairs: Sequence[tuple[str, str]],
    keep: int = CANDIDATES,
    cached: bool = False,
) -> list[list[Spans]]:
    """For each model and each (passage, question), the best `keep` spans. No limit is checked."""
    results: dict[int, list[Spans]] = {}
    for group in _by_trunk(models):
        windows = group[0].windows(pairs)
        members = defaultdict(list)
        for number, window in enumerate(windows):
            members[window.pair].append(number)
        for model, logits in zip(group, window_logits(group, windows, cached), strict=True):
            results[id(model)] = [
                decode_spans(
                    passage,
                    [windows[number] for number in members[pair]],
                    [logits[number] for number in members[pair]],
                    model.spec.abstains,
                    keep,
                )
                for pair, (passage, _) in enumerate(pairs)
            ]
    return [results[id(model)] for model in models]


@torch.inference_mode()
def window_logits(
    models: Sequence[TextModel], windows: Sequence[Window], cached: bool = False
) -> list[list[np.ndarray]]:
    """For each model and window, (2, L) start and end logits. The models share a `trunk_key`."""
    logits: list[list[Any]] = [[None] * len(windows) for _ in models]
    tokens = _BATCH_TOKENS.get(models[0].device, _ACCELERATOR_BATCH_TOKENS)
    cache = models[0].state_cache(windows) if cached else None
    for numbers in _batches(windows, tokens):
        batch = models[0].batch([windows[number] for number in numbers])
        if cache:
            batch["states"] = cache.batch(np.array(numbers))[0]
        batch = models[0].with_states(batch)
        for model, own in zip(models, logits, strict=True):
            rows = model.logits(batch).cpu().numpy()
            for number, row, length in zip(numbers, rows, batch["lengths"], strict=True):
                own[number] = row[:, :length]
    return logits


def predict_text(
    model: TextModel,
    examples: Sequence[TextExample],
    on_progress: Callable[[int], Any] | None = None,
) -> dict[str, str]:
    """The best span for each example's id. `on_progress` hears how many more are done."""
    predictions = {}
    cached = len(examples) >= _CACHED_FROM
    size = (512 if cached else 128) if model.device == "cpu" else 4096
    for first in range(0, len(examples), size):
        chunk = examples[first : first + size]
        pairs = [(one.passage, one.question) for one in chunk]
        found = read_spans([model], pairs, keep=1, cached=cached)[0]
        for example, spans in zip(chunk, found, strict=True):
            predictions[example.id] = spans[0]["text"] if spans else ""
        if on_progress:
            on_progress(len(chunk))
    return predictions


def _by_trunk(models: Sequence[TextModel]) -> list[list[TextModel]]:
    groups = defaultdict(list)
    for model in dict.fromkeys(models):
        groups[model.trunk_key].append(model)
    return list(groups.values())


def _batches(windows: Sequence[Window], tokens: int) -> Iterator[list[int]]:
    """Windows of like length go together, so that little is padding."""
    order = sorted(range(len(windows)), key=lambda number: -len(windows[number].ids))
    first = 0
    while first < len(order):
        size = max(1, tokens // len(windows[order[first]].ids))
        yield order[first : first + size]
        first += size
