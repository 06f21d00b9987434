"""A reference that never looks at a photo: it only turns the training prior upside down."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from alo.data.examples import ImageExample
from alo.data.formats import read_dataset
from alo.metrics import score
from alo.metrics.vqa import main_answer
from alo.settings import Settings
from alo.training.sources import sample


def against_prior(train: Sequence[ImageExample], asked: Sequence[ImageExample]) -> dict[str, str]:
    """The second most frequent training answer of each question's type.

    A type with fewer than two answers gets the most frequent answer overall that it has not had.
    """
    overall = Counter(main_answer(example.answers) for example in train)
    by_type: dict[str, Counter[str]] = defaultdict(Counter)
    for example in train:
        by_type[example.question_type][main_answer(example.answers)] += 1
    answers = {}
    for kind in {example.question_type for example in asked}:
        ranked = list(dict.fromkeys([*_ranked(by_type[kind]), *_ranked(overall)]))
        answers[kind] = ranked[:2][-1]
    return {example.id: answers[example.question_type] for example in asked}


def score_against_prior(settings: Settings) -> dict[str, Any]:
    """Laid out like a manifest's `metrics`."""
    train: Any = sample(read_dataset(settings.data, settings.annotations).examples, settings.limit)
    metrics = {}
    for role, files in (("id", settings.test), ("ood", settings.test_ood)):
        if files:
            asked: Any = sample(read_dataset(files).examples, settings.test_limit)
            metrics[role] = score(asked, against_prior(train, asked))
    return metrics


def _ranked(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda answer: (-counts[answer], answer))
