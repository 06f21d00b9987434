import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from alo.experiments.evidence.coverage import NOISES, simulate
from alo.experiments.evidence.statistics import (
    Estimate,
    estimate,
    holm_signs,
    paired_differences,
    pool,
    tally,
)


def of(*differences):
    return estimate(dict(enumerate(differences)))


def test_interval_matches_hand_value():
    # Mean 2, SD 1, and t(0.975, 2) = 4.3027: 2 ± 4.3027 / √3.
    assert of(1, 2, 3).interval == pytest.approx((2 - 2.4841, 2 + 2.4841), abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(-500, 500), min_size=2, max_size=9).filter(lambda x: len(set(x)) > 1))
def test_interval_is_scipys_paired_one_and_mirrors(steps):
    baseline = [50.0 + seed for seed in range(len(steps))]
    scores = [score + step / 100 for score, step in zip(baseline, steps, strict=True)]
    sides = dict(enumerate(scores)), dict(enumerate(baseline))

    found = estimate(paired_differences(*sides))

    expected = stats.ttest_rel(scores, baseline)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-6)
    assert found.p_value == pytest.approx(expected.pvalue, abs=1e-6)
    assert estimate(paired_differences(*reversed(sides))).sign == -found.sign


def test_pairs_are_made_by_seed_not_by_position():
    assert paired_differences({3: 13, 1: 11, 9: 0}, {1: 10, 2: 0, 3: 10}) == {1: 1, 3: 3}


def test_one_seed_and_identical_twins_claim_nothing():
    assert (of(5).interval, of(5).sign) == (None, 0)
    assert (of(0, 0, 0).interval, of(0, 0, 0).sign, of(0, 0, 0).p_value) == ((0, 0), 0, 1)


def test_copies_of_one_setup_do_not_narrow_the_mean():
    assert pool([of(1, 2, 4)] * 10).interval == pytest.approx(of(1, 2, 4).interval)


def test_holm_stops_at_the_first_miss():
    # The thresholds for three tests are 0.0167, 0.025 and 0.05.
    estimates = [Estimate({}, 1, (0.1, 2), p) for p in (0.04, 0.01, 0.03)]
    assert holm_signs(estimates) == [0, 1, 0]
    counts = tally([*estimates, of(9)])
    assert (counts.tested, counts.above, counts.corrected_above) == (3, 3, 1)
    assert counts.by_chance == pytest.approx(0.15)


@pytest.mark.parametrize("noise", NOISES)
def test_with_no_true_effect_intervals_cover_zero_95_times_in_100(noise):
    found = simulate(noise, sweeps=300)

    assert found["row_coverage"] == pytest.approx(0.95, abs=0.02)
    assert found["mean_coverage"] == pytest.approx(0.95, abs=0.03)
    assert found["false_verdicts"] <= 0.07
