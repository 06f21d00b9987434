from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alo.data.examples import Answer, ImageExample, TextExample
from alo.data.splits import changed_prior_split, hold_out, text_split
from alo.errors import UserError
from tests.alo.data.support import seeded

PASSAGE = "Rye is dear. Oats are not. Tea is free."
RYE, OATS, TEA = Answer("Rye", 0), Answer("Oats", 13), Answer("Tea", 27)
TEXTS = [
    TextExample(id, PASSAGE, "What?", answers)
    for id, answers in {"a": (RYE,), "b": (TEA, OATS), "c": (TEA,), "d": ()}.items()
]


def photo_questions(pairs):
    return [
        ImageExample(str(id), str(id // 2), "?", (answer,), wording)
        for id, (wording, answer) in enumerate(pairs)
    ]


def ids(examples):
    return [example.id for example in examples]


@pytest.mark.parametrize(
    ("split", "expected"), {"all": "abcd", "k1": "a", "k2": "b", "k2+": "bc", "k4": ""}.items()
)
def test_sentence_splits(split, expected):
    assert ids(text_split(TEXTS, split)) == list(expected)


def test_the_answer_that_is_trained_on_lies_in_the_splits_sentence():
    assert text_split(TEXTS, "k2")[0].answers == (OATS, TEA)


def test_wrong_names_and_shares_are_refused():
    with pytest.raises(UserError, match="Use all, k1"):
        text_split(TEXTS, "k0")
    for share in (-0.1, 1, 10, float("nan")):
        with pytest.raises(UserError, match="from 0 to below 1"):
            hold_out(TEXTS, share, seed=0)


@seeded
@given(st.lists(st.sampled_from("abcdefg"), min_size=2), st.floats(0.01, 0.99), st.integers(0, 9))
def test_held_out_articles_are_whole_whatever_the_files_order(articles, share, seed):
    examples = [replace(TEXTS[0], id=str(n), article=name) for n, name in enumerate(articles)]
    train, held = hold_out(examples, share, seed)
    assert sorted(ids(train + held)) == sorted(ids(examples))
    assert train and bool(held) == (len(set(articles)) > 1)
    assert not {one.article for one in train} & {one.article for one in held}
    assert hold_out(examples[::-1], share, seed)[1] == held[::-1]


def test_a_lone_article_is_cut_by_passage():
    examples = [replace(TEXTS[0], passage=PASSAGE + " " * n, article="One") for n in range(10)]
    assert len(hold_out(examples, 0.3, seed=0)[1]) == 3


def test_a_seed_holds_out_the_same_photos_in_every_version():
    # Checkpoints were validated on these draws.
    examples = photo_questions([("is", "yes")] * 20)
    assert ids(hold_out(examples, 0.2, seed=0)[1]) == ["16", "17", "18", "19"]
    assert hold_out(examples, 0.2, seed=1) != hold_out(examples, 0.2, seed=0)


@seeded
@given(st.lists(st.tuples(st.sampled_from("pqr"), st.sampled_from("wxyz"))), st.integers(0, 9))
def test_changed_priors_share_no_group_and_test_only_learnable_answers(pairs, seed):
    opposed = [("is", "yes"), ("is", "yes"), ("is", "no"), ("are", "no")]
    examples = photo_questions(opposed + pairs)
    train, test = changed_prior_split(examples, seed=seed)
    assert test and sorted(ids(train + test)) == sorted(ids(examples))
    trained, tested = ({(one.question_type, one.answers) for one in side} for side in (train, test))
    assert not trained & tested
    assert {wording for wording, _ in tested} <= {wording for wording, _ in trained}
    assert {answer for _, answer in tested} <= {answer for _, answer in trained}


def test_questions_that_allow_no_changed_prior():
    with pytest.raises(UserError, match="no changed-prior split"):
        changed_prior_split(photo_questions([("is", "yes")] * 5))
