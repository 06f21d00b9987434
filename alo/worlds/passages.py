"""Short passages of facts about one person. The dial sets where the answer is."""

import functools
import string
from random import Random

from alo.data.examples import Answer, TextExample
from alo.errors import UserError
from alo.worlds.world import SIZES, World, biased_choice

SENTENCES = 4

_NAMES = ("Ada", "Ben", "Cleo", "Dev", "Emi", "Finn", "Gus", "Hana")
# kind: (question, possible answers)
_FACTS = {
    "city": ("Where does {name} live?", "Oslo Lima Cairo Quito Hanoi Perth"),
    "year": ("When did {name} move?", "1987 1994 2003 2011 2016 2020"),
    "job": ("What is {name} paid for?", "baking nursing welding teaching sailing farming"),
    "day": ("Which day is {name} at work?", "Mondays Tuesdays Thursdays Fridays Saturdays Sundays"),
    "pet": ("Which pet does {name} keep?", "parrot rabbit tortoise goat ferret pony"),
    "colour": ("What colour is the pet?", "white black brown grey golden spotted"),
    "food": ("What does {name} eat?", "soup rice noodles figs bread cheese"),
    "drink": ("What does {name} drink?", "tea coffee milk cocoa juice water"),
}
_SENTENCES = (
    "{name} moved to {city} in {year}.",
    "{name} does {job} work on {day}.",
    "{name} keeps one little {colour} {pet}.",
    "{name} likes eating {food} with {drink}.",
)
_PIECES = {text: [piece[:2] for piece in string.Formatter().parse(text)] for text in _SENTENCES}
_VALUES = {kind: values.split() for kind, (_, values) in _FACTS.items()}


@functools.lru_cache(maxsize=4)
def passage_world(bias: float, sentence: int) -> World:
    train, test_id, test_ood = (passages(split, bias, sentence) for split in SIZES)
    return World(train, test_id, test_ood)


def answer_places(split: str, bias: float, sentence: int) -> list[int]:
    """For each example of the split, the sentence that holds its answer, from 1."""
    if sentence > SENTENCES:
        raise UserError(f"--bias-sentence must be from 1 to {SENTENCES}, not {sentence}.")
    random, places = Random(f"places {split}"), range(1, SENTENCES + 1)
    return [biased_choice(random, places, sentence, bias, split) for _ in range(SIZES[split])]


def passages(split: str, bias: float, sentence: int, count: int | None = None) -> list[TextExample]:
    """The split's examples, or the first `count` of them."""
    random, places = Random(f"passages {split}"), answer_places(split, bias, sentence)[:count]
    return [_example(f"{split}-{number}", place, random) for number, place in enumerate(places)]


def _example(id: str, place: int, random: Random) -> TextExample:
    name = random.choice(_NAMES)
    passage = ""
    candidates: list[tuple[str, Answer]] = []
    for index, sentence in enumerate(random.sample(_SENTENCES, SENTENCES), 1):
        passage += " " if passage else ""
        for words, kind in _PIECES[sentence]:
            passage += words
            if kind == "name":
                passage += name
            elif kind:
                value = random.choice(_VALUES[kind])
                if index == place:
                    candidates.append((kind, Answer(value, len(passage))))
                passage += value
    kind, answer = random.choice(candidates)
    return TextExample(id, passage, _FACTS[kind][0].format(name=name), (answer,), article=id)
