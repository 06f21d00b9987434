"""A look at a world that is quick enough to follow the dial: nothing else is generated."""

from collections import Counter
from dataclasses import dataclass

from alo.settings import Settings
from alo.worlds.passages import SENTENCES, answer_places
from alo.worlds.pictures import WORDINGS, worded_answers
from alo.worlds.world import SIZES


@dataclass(frozen=True)
class Distribution:
    title: str
    labels: tuple[str, ...]
    shares: dict[str, list[float]]  # by split, a share for each label


def answer_distribution(settings: Settings) -> Distribution:
    """What the shortcut predicts, counted over each whole split."""
    if settings.task == "text":
        title, labels = "Sentence that holds the answer", tuple(map(str, range(1, SENTENCES + 1)))
        counts = {
            split: Counter(map(str, answer_places(split, settings.bias, settings.bias_sentence)))
            for split in SIZES
        }
    else:
        shown = next(iter(WORDINGS.values()))
        title, labels = f"Answers to “{shown.question}”", shown.answers
        counts = {
            split: Counter(a for w, a in worded_answers(split, settings.bias) if w == shown)
            for split in SIZES
        }
    shares = {split: [own[one] / own.total() for one in labels] for split, own in counts.items()}
    return Distribution(title, labels, shares)
