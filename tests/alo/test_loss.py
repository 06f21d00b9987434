import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load, save

from alo import AdaptiveLooseLoss

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
lags, timings = st.integers(1, 4), st.sampled_from(["same-step", "late"])
positive_losses = st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=20)


def gammas(loose, losses):
    seen = []
    for loss in losses:
        loose(torch.tensor(loss, dtype=torch.float64))
        seen.append(loose.gamma)
    return seen


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.999, 0.5, 0.999, 0.5, 0.999]),
        ({"timing": "late"}, [0.999, 0.999, 0.5, 0.999, 0.5]),
        ({"lag": 2}, [0.999, 0.999, 0.999, 0.999, 0.5]),
    ],
)
def test_gamma_for_losses_2_4_1_2_2(options, expected):
    assert gammas(AdaptiveLooseLoss(**options), [2, 4, 1, 2, 2]) == expected


def test_late_timing_holds_the_ratio_of_two_blocks_for_the_next():
    # The blocks sum to 2, 8, 16 and 2.
    found = gammas(AdaptiveLooseLoss(lag=2, timing="late"), [1, 1, 3, 5, 7, 9, 1, 1, 4])

    assert found == [0.999] * 4 + [2 / 8] * 2 + [8 / 16] * 2 + [0.999]


def test_the_papers_example_in_natural_logarithms():
    loose, loss = AdaptiveLooseLoss(), torch.tensor(-math.log(0.3))
    loose(loss * 2 / 3)

    assert loose(loss).item() == pytest.approx(0.803, abs=5e-4)


def test_the_gradient_is_exactly_gamma_times_the_plain_one():
    weight = torch.tensor([0.3, -1.7, 2.9], requires_grad=True)
    loose = AdaptiveLooseLoss()
    loose(torch.tensor(1.0))

    (plain,) = torch.autograd.grad(weight.square().sum(), weight)
    (scaled,) = torch.autograd.grad(loose(weight.square().sum()), weight)

    assert loose.gamma == pytest.approx(1 / 11.39)
    assert torch.equal(scaled, loose.gamma * plain)


@pytest.mark.parametrize("timing", ["same-step", "late"])
def test_a_zero_loss_gives_the_cap(timing):
    assert gammas(AdaptiveLooseLoss(timing=timing), [2, 0, 0, 3, 3]) == [0.999] * 5


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_loss_that_is_not_finite_is_passed_on_and_forgotten(bad):
    loose = AdaptiveLooseLoss()

    assert gammas(loose, [2, bad, 4]) == [0.999, 0.999, 0.5]
    assert not loose(torch.tensor(bad)).isfinite()


def test_evaluation_leaves_the_history_alone():
    loose = AdaptiveLooseLoss()
    gammas(loose, [2])

    assert loose.eval()(torch.tensor(8.0)) == 2
    assert gammas(loose.train(), [4]) == [0.5]


def test_reset_forgets():
    loose = AdaptiveLooseLoss()
    gammas(loose, [2, 4])
    loose.reset()

    assert gammas(loose, [8]) == [0.999]


@pytest.mark.parametrize(
    "options", [{"lag": 0}, {"lag": 1.5}, {"cap": 0}, {"cap": 2}, {"cap": math.nan}, {"timing": ""}]
)
def test_wrong_arguments_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        AdaptiveLooseLoss(**options)


def test_a_loss_for_each_example_is_refused():
    with pytest.raises(ValueError, match="scalar"):
        AdaptiveLooseLoss()(torch.ones(3))


@quick
@given(positive_losses, lags)
def test_same_step_gamma_follows_the_formula(losses, lag):
    expected = [
        min(losses[t - lag] / loss, 0.999) if t >= lag else 0.999 for t, loss in enumerate(losses)
    ]
    assert gammas(AdaptiveLooseLoss(lag), losses) == expected


@quick
@given(st.lists(st.floats(width=32), max_size=20), lags, timings, st.floats(0.1, 1))
def test_gamma_is_above_zero_and_at_most_the_cap_for_any_losses(losses, lag, timing, cap):
    assert all(0 < gamma <= cap for gamma in gammas(AdaptiveLooseLoss(lag, cap, timing), losses))


@quick
@given(positive_losses, lags, timings)
def test_gamma_does_not_depend_on_the_unit_of_the_loss(losses, lag, timing):
    larger = gammas(AdaptiveLooseLoss(lag, timing=timing), [8 * loss for loss in losses])
    assert larger == gammas(AdaptiveLooseLoss(lag, timing=timing), losses)


@quick
@given(positive_losses, positive_losses, lags, timings)
def test_history_travels_in_the_state_dict(before, after, lag, timing):
    first, second = (AdaptiveLooseLoss(lag, timing=timing) for _ in range(2))
    gammas(first, before)
    second.load_state_dict(load(save(first.half().state_dict())))

    assert second.gamma == first.gamma
    assert gammas(second, after) == gammas(first, after)
