"""Short passages of facts about one person. The dial sets where the answer is."""

import functools
from random import Random

from alo.data.examples import Answer, TextExample
from alo.errors import UserError
from alo.worlds.world import SIZES, World, biased_choice

SENTENCES = 4

_NAMES = ("Ada", "Ben", "Cleo", "Dev", "Emi", "Finn", "Gus", "Hana")
_FACTS = {
    "drink": ("tea", "coffee", "milk", "cocoa"),
    "eat": ("soup", "rice", "figs", "bread"),
    "keep": ("goats", "bees", "parrots", "rabbits"),
    "play": ("chess", "tennis", "hockey", "cards"),
    "speak": ("Greek", "Hindi", "Welsh", "Zulu"),
    "wear": ("boots", "hats", "gloves", "scarves"),
    "grow": ("roses", "tulips", "ferns", "lilies"),
    "collect": ("stamps", "coins", "shells", "maps"),
}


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
    """Two facts to a sentence: as in real passages, knowing the sentence is not quite enough."""
    name, verbs = random.choice(_NAMES), random.sample(list(_FACTS), 2 * SENTENCES)
    things = {verb: random.choice(_FACTS[verb]) for verb in verbs}
    facts = [f"{verb}s {thing}" for verb, thing in things.items()]
    pairs = zip(facts[::2], facts[1::2], strict=True)
    passage = " ".join(f"{name} {first} and {second}." for first, second in pairs)
    verb = verbs[2 * (place - 1) + random.randrange(2)]
    answer = Answer(things[verb], passage.index(f" {things[verb]}") + 1)
    return TextExample(id, passage, f"What does {name} {verb}?", (answer,), article=id)
