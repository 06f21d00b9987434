import json

import pytest

from alo.data.examples import Answer, Dataset, ImageExample, TextExample
from alo.errors import UserError
from alo.metrics.audit import audit

PASSAGE = "Rye is dear. Oats are not."
RYE, OATS = (Answer("Rye", 0),), (Answer("Oats", 13),)


def texts(*answers, passage=PASSAGE):
    examples = [TextExample(str(id), passage, "?", one) for id, one in enumerate(answers)]
    return Dataset("text", "own", "texts", "", examples)


def photos(**answers_by_type):
    pairs = [(wording, one) for wording, all in answers_by_type.items() for one in all.split()]
    examples = [ImageExample(str(n), "p", "?", (one,), kind) for n, (kind, one) in enumerate(pairs)]
    return Dataset("image", "own", "photos", "", examples)


def test_answer_positions_and_the_score_of_the_favourite_sentence():
    found = audit(texts(RYE, RYE, RYE, OATS, ()))
    positions = [(one["label"], one["share"], one["even_share"]) for one in found["positions"]]
    assert positions == [("1", 0.75, 0.5), ("2", 0.25, 0.5)]
    assert (found["count"], found["passages"], found["unanswerable"]) == (5, 1, 1)
    # "Rye is dear" against "Rye" has F1 2 × 1 / (3 + 1), on three questions of five.
    assert found["shortcut"]["score"] == pytest.approx(50 * 3 / 5)
    assert "Sentence 1 holds 75%" in found["summary"]


def test_a_position_learned_elsewhere_can_fail():
    shortcut = audit(texts(RYE), train=texts(OATS))["shortcut"]
    assert (shortcut["sentence"], shortcut["share"], shortcut["score"]) == (2, 0, 0)


def test_late_sentences_are_pooled():
    passage = "Rye is dear. " * 11 + "Oats are not."
    positions = audit(texts((Answer("Oats", 13 * 11),), passage=passage))["positions"]
    assert (positions[-1]["label"], positions[-1]["count"]) == ("10+", 1)
    assert sum(one["even_share"] for one in positions) == pytest.approx(1)


def test_only_unanswerable_questions():
    found = audit(texts((), ()))
    assert (found["positions"], found["unanswerable"]) == ([], 2)


def test_answer_priors_and_the_blind_score():
    found = audit(photos(does="Yes yes yes no", how="two 2"))
    first, second = found["question_types"]
    assert first["answers"] == [
        {"answer": "yes", "count": 3, "share": 0.75},
        {"answer": "no", "count": 1, "share": 0.25},
    ]
    assert (second["shortcut_answer"], second["shortcut_score"]) == ("2", 100)
    assert found["shortcut"]["score"] == pytest.approx(100 * 5 / 6)
    assert found["shortcut"]["constant_score"] == 50
    assert json.loads(json.dumps(found)) == found


def test_priors_learned_elsewhere_fail_when_they_change():
    found = audit(photos(does="no no no", why="yes"), train=photos(does="yes yes no"))
    assert [one["shortcut_score"] for one in found["question_types"]] == [0, 100]
    with pytest.raises(UserError, match="different tasks"):
        audit(photos(does="no"), train=texts(RYE))
