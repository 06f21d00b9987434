"""Head and tail answers, for files that do not mark them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from alo.data.examples import ImageExample

RULE = (
    "The file does not mark head and tail. Here an answer is head if it is at least 1.2 times as "
    "frequent as the average answer of its question type, and tail if not. Types with no such "
    "answer are left out."
)


def with_rarity(examples: Sequence[ImageExample]) -> list[ImageExample]:
    """GQA-OOD's threshold (Kervadec et al.), with question types as the groups."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        counts[example.question_type][example.expected] += 1
    heads = {}
    for kind, answers in counts.items():
        total = answers.total()
        # In whole numbers, so that a count right on the threshold is not rounded off it.
        heads[kind] = {one for one, n in answers.items() if 5 * n * len(answers) >= 6 * total}

    def rarity(example: ImageExample) -> str:
        if not (frequent := heads[example.question_type]):
            return ""
        return "head" if example.expected in frequent else "tail"

    return [replace(example, rarity=rarity(example)) for example in examples]
