import pytest
from hypothesis import given

from alo.metrics.squad import exact_match, f1
from tests.alo.data.support import awkward_text, seeded


@pytest.mark.parametrize(
    ("prediction", "answers", "exact", "overlap"),
    [
        ("The  Old Mill!", ["an old mill"], 1, 1),
        ("old mill race", ["mill"], 0, 0.5),  # precision 1/3, recall 1
        ("rye rye oats", ["rye oats oats"], 0, 2 / 3),  # repeats count once each
        ("old mill", ["oats", "mill", "old mill"], 1, 1),
        ("theatre", ["atre"], 0, 0),
        ("mill’s", ["mills"], 0, 0),  # only ASCII punctuation goes
        ("", ["mill"], 0, 0),
        ("", [], 1, 1),
        ("mill", [], 0, 0),
    ],
)
def test_worked_values(prediction, answers, exact, overlap):
    assert exact_match(prediction, answers) == exact
    assert f1(prediction, answers) == pytest.approx(overlap)


@seeded
@given(awkward_text, awkward_text)
def test_f1_is_symmetric_and_never_below_exact_match(first, second):
    assert 0 <= exact_match(first, second) <= f1(first, second) == f1(second, first) <= 1
    assert f1(first, first) == 1
