"""Short passages of facts about one person. The dial sets where the answer is."""

import functools
from random import Random

from alo.data.examples import Answer, TextExample
from alo.errors import UserError
from alo.settings import Settings
from alo.worlds.world import SIZES, World, biased_choice

SENTENCES = 3

_PEOPLE = (("Ada", "She"), ("Ben", "He"), ("Cleo", "She"), ("Dev", "He"))
# A clause, the question that it answers, and the possible answers. Their lengths differ on
# purpose: if answers stood at fixed places, a reader could find them without reading.
_FACTS = (
    ("lives in {}", "Where does {} live?", ("Oslo", "Lima", "Cairo", "Hanoi")),
    ("was born in {}", "In what year was {} born?", ("1987", "1994", "2003", "2011")),
    ("keeps a {}", "Which animal is {}'s pet?", ("goat", "parrot", "rabbit", "pony")),
    ("drinks {}", "What would {} like to drink?", ("tea", "coffee", "milk", "cocoa")),
    ("speaks {}", "Which language can {} speak?", ("Greek", "Hindi", "Welsh", "Zulu")),
    ("has {} cousins", "How many cousins has {} got?", ("two", "three", "five", "nine")),
)


@functools.lru_cache(maxsize=4)
def passage_world(bias: float, sentence: int) -> World:
    train, test_id, test_ood = (passages(split, bias, sentence) for split in SIZES)
    places = zip(train, answer_places("train", bias, sentence), strict=True)
    exceptions = frozenset(one.id for one, place in places if place != sentence)
    return World(train, test_id, test_ood, exceptions=exceptions)


def answer_places(split: str, bias: float, sentence: int) -> list[int]:
    """For each example of the split, the sentence that holds its answer, from 1."""
    if sentence > SENTENCES:
        raise UserError(f"--bias-sentence must be from 1 to {SENTENCES}, not {sentence}.")
    random, places = Random(f"places {split}"), range(1, SENTENCES + 1)
    return [biased_choice(random, places, [sentence], bias, split) for _ in range(SIZES[split])]


def passages(split: str, bias: float, sentence: int, count: int | None = None) -> list[TextExample]:
    """The split's examples, or the first `count` of them."""
    random, places = Random(f"passages {split}"), answer_places(split, bias, sentence)[:count]
    return [_example(f"{split}-{number}", place, random) for number, place in enumerate(places)]


def _example(id: str, place: int, random: Random) -> TextExample:
    """Two facts to a sentence: as in real passages, knowing the sentence is not quite enough."""
    (name, pronoun), facts = random.choice(_PEOPLE), random.sample(_FACTS, 2 * SENTENCES)
    answers = [random.choice(possible) for _, _, possible in facts]
    clauses = [fact[0].format(answer) for fact, answer in zip(facts, answers, strict=True)]
    passage = " ".join(
        f"{pronoun if first else name} {clauses[first]} and {clauses[first + 1]}."
        for first in range(0, len(clauses), 2)
    )
    asked = 2 * (place - 1) + random.randrange(2)
    answer = Answer(answers[asked], passage.index(f" {answers[asked]}") + 1)
    return TextExample(id, passage, facts[asked][1].format(name), (answer,), article=id)


def world_of(settings: Settings) -> World:
    return passage_world(settings.bias, settings.bias_sentence)


def first_examples(settings: Settings, split: str, count: int) -> list[tuple[TextExample, None]]:
    return [(one, None) for one in passages(split, settings.bias, settings.bias_sentence, count)]


def distribution(settings: Settings, split: str) -> tuple[str, tuple[str, ...], list[str]]:
    """What the shortcut predicts: a title, its possible values, and those of the split."""
    found = list(map(str, answer_places(split, settings.bias, settings.bias_sentence)))
    return "Sentence that holds the answer", tuple(map(str, range(1, SENTENCES + 1))), found
