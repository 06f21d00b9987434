"""Make a share of the training labels wrong. Like a data set's own errors, they ignore the seed."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from alo.data.answers import main_answer
from alo.data.examples import Answer, Example, ImageExample, TextExample
from alo.errors import UserError


def with_wrong_spans(examples: Sequence[TextExample], share: float) -> list[TextExample]:
    """A wrong span is as many words from elsewhere in the passage, or else fewer."""

    def spoil(example: TextExample, random: Random) -> TextExample | None:
        right = {word for one in example.answers for word in re.findall(r"\w+", one.text.lower())}
        words = list(re.finditer(r"\w+", example.passage))
        free = [word[0].lower() not in right for word in words]
        if not any(free):
            return None
        first = last = random.choice([index for index, is_free in enumerate(free) if is_free])
        length = len(example.answers[0].text.split()) if example.answers else 1
        while last - first + 1 < length and free[last + 1 : last + 2] == [True]:
            last += 1
        start, end = words[first].start(), words[last].end()
        return replace(example, answers=(Answer(example.passage[start:end], start),))

    return _spoiled(examples, share, spoil)


def with_wrong_answers(examples: Sequence[ImageExample], share: float) -> list[ImageExample]:
    """A wrong answer is drawn evenly from those of the question's type, or else from all."""
    by_type = defaultdict(set)
    for example in examples:
        by_type[example.question_type].add(example.expected)
    every = set().union(*by_type.values())

    def spoil(example: ImageExample, random: Random) -> ImageExample | None:
        right = {main_answer([answer]) for answer in example.answers}
        wrong = sorted(by_type[example.question_type] - right or every - right)
        return replace(example, answers=(random.choice(wrong),)) if wrong else None

    return _spoiled(examples, share, spoil)


def _spoiled(
    examples: Sequence[Example], share: float, spoil: Callable[[Example, Random], Example | None]
) -> list[Example]:
    """A larger share spoils the same examples, and more."""
    random, noisy, left = Random("label noise"), list(examples), round(share * len(examples))
    for index in random.sample(range(len(noisy)), len(noisy)):
        if left and (wrong := spoil(noisy[index], random)):
            noisy[index], left = wrong, left - 1
    if left:
        raise UserError("Too few of these questions have a wrong answer. Lower --label-noise.")
    return noisy
