"""A grounded network, on regions and phrases that are made up."""

import pytest
import torch
from torch.nn import functional as F

from alo.models.answerer import Answerer
from alo.randomness import seeded
from alo.settings import Settings

THINGS = torch.eye(6)  # region i shows thing i, and answer i names it


def network(**changes):
    with seeded(0):
        return Answerer(Settings(task="image", **changes), 9, 0, 8, 6, THINGS).eval()


def batch(*things, hidden=()):
    shift_and_scale = torch.tensor([-0.9, 10.0]).expand(6, 2)
    asked = torch.tensor([[True] * len(things) + [False]])
    return {
        "words": torch.tensor([[2, 4, 3]]),
        "word_mask": torch.ones(1, 3, dtype=torch.bool),
        "regions": torch.cat([THINGS, shift_and_scale], 1)[None],
        "region_mask": torch.tensor([[region not in hidden for region in range(6)]]),
        "phrases": F.pad(THINGS[list(things)], (0, 0, 0, 1))[None],
        "phrase_mask": asked,
        "single_words": asked,
    }


@pytest.mark.parametrize("thing", [0, 4])
def test_before_any_training_it_looks_at_the_thing_named_and_names_it(thing):
    effects, attention = network().look(batch(thing))

    assert attention.sum().item() == pytest.approx(1)
    assert attention[0, thing] > 0.99
    assert effects.prediction.argmax() == thing


def test_a_question_that_names_nothing_favours_no_box():
    assert network().look(batch())[1].max() < 0.3


@pytest.mark.parametrize("backbone", ["butd", "smrl"])
def test_a_removed_region_has_no_say(backbone):
    removed, changed = batch(2, hidden=[2]), batch(2, hidden=[2])
    changed["regions"][0, 2] = 5

    before, after = (network(backbone=backbone).look(one) for one in (removed, changed))

    assert before[1][0, 2] == 0
    assert torch.allclose(before[0].prediction, after[0].prediction, atol=1e-5)


def test_a_blind_network_learns_nothing_of_the_photo_through_the_words():
    other = batch(1) | {"regions": torch.rand(1, 6, 8)}

    first, second = (network(blind=True).look(one)[0].prediction for one in (batch(1), other))

    assert torch.equal(first, second)


def test_scores_taken_beforehand_change_nothing_and_attention_is_still_learned():
    own, asked = network(), batch(1, 3) | {"target": torch.tensor([3])}
    best = own.grounding.best_scores(asked["regions"], asked["region_mask"])

    loss = own(asked | {"best_scores": best}).main
    loss.backward()

    assert loss.item() == pytest.approx(own(asked).main.item())
    assert own.backbone.attention[1].weight.grad.abs().sum() > 0
