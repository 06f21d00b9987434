"""From start and end logits to ranked spans of the passage."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from alo.features.windows import Window

CANDIDATES = 20
MAX_SPAN_TOKENS = 30


def decode_spans(
    passage: str,
    windows: Sequence[Window],
    logits: Sequence[np.ndarray],
    abstains: bool = False,
    keep: int = CANDIDATES,
) -> list[dict[str, Any]]:
    """The best `keep` spans of whole words, no text twice, with a softmax over the best 20.

    `logits` has a (2, L) array for each window. A reader that abstains may give the empty span.
    """
    found = [_candidates(window, pair) for window, pair in zip(windows, logits, strict=True)]
    if abstains:
        empty = np.zeros(1, dtype=int)
        found.append((np.array([min(pair[:, 0].sum() for pair in logits)]), empty, empty))
    scores, starts, ends = (np.concatenate(column) for column in zip(*found, strict=True))
    best: dict[str, int] = {}
    for index in np.argsort(-scores, kind="stable").tolist():
        best.setdefault(passage[starts[index] : ends[index]], index)
        if len(best) == keep:
            break
    if not best:
        return []
    kept = scores[list(best.values())].astype(np.float64)
    odds = np.exp(kept - kept[0])
    return [
        {"text": text, "probability": share, "start": int(starts[i]), "end": int(ends[i])}
        for (text, i), share in zip(
            best.items(), (odds / odds[:CANDIDATES].sum()).tolist(), strict=True
        )
    ]


def distinct_spans(spans: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The best three that do not overlap. The raw ranking often gives one answer three times."""
    kept: list[dict[str, Any]] = []
    for span in spans:
        if len(kept) < 3 and all(
            span["end"] <= k["start"] or k["end"] <= span["start"] for k in kept
        ):
            kept.append(span)
    return kept


def _candidates(window: Window, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores, and character starts and ends."""
    start, end = logits[:, window.passage_at : window.passage_at + len(window.offsets)]
    allowed = np.flatnonzero(window.best_context)
    first = allowed[np.argsort(-start[allowed], kind="stable")[:CANDIDATES]]
    last = np.argsort(-end, kind="stable")[:CANDIDATES]
    length = last - first[:, None]
    rows, columns = np.nonzero((length >= 0) & (length < MAX_SPAN_TOKENS))
    # If no pair is in order, each start is a span by itself.
    first, last = (first[rows], last[columns]) if len(rows) else (first, first)
    return start[first] + end[last], window.words[first, 0], window.words[last, 1]
