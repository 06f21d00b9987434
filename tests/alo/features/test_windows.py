"""Offsets, windows and training targets, with the shipped reader's tokenizer."""

import unicodedata
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alo.data.examples import Answer, TextExample
from alo.features.tokens import load_tokenizer
from alo.features.trunks import TEXT_TRUNK
from alo.features.windows import make_windows
from alo.training.text_feed import label_windows

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
WORDS = ["mill", "Zoë", "Rene\u0301", "İz", "東京", "서울", "שלום", "👩‍🔬", "❤️", "$3.50", "Xyzzyq"]
words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=30)
gaps = st.sampled_from([" ", "  ", "\r\n", "\u00a0", " \u200b", ". "])
any_text = st.lists(st.sampled_from(WORDS) | gaps | st.text(max_size=3), max_size=30).map("".join)


def cut(pairs, length=384, step=128):
    return make_windows(load_tokenizer(TEXT_TRUNK), pairs, length, step, 8)


def labels(examples, *sizes):
    return label_windows(SimpleNamespace(windows=lambda pairs: cut(pairs, *sizes)), examples)


def test_a_short_pair_is_encoded_as_the_tokenizer_would():
    (window,) = cut([("The mill stands by the river.", "Where is it?")])

    pair = load_tokenizer(TEXT_TRUNK).encode("Where is it?", "The mill stands by the river.")
    assert (window.ids.tolist(), window.types.tolist()) == (pair.ids, pair.type_ids)


@quick
@given(any_text, st.integers(16, 40), st.integers(1, 50))
def test_each_token_of_any_passage_is_owned_by_one_window(passage, length, step):
    windows = cut([(passage, "Who?")], length, step)

    whole = load_tokenizer(TEXT_TRUNK).encode(passage, add_special_tokens=False)
    owned = [
        (window.ids[window.passage_at + token], tuple(window.offsets[token]))
        for window in windows
        for token in np.flatnonzero(window.best_context)
    ]
    assert sorted(owned) == sorted(zip(whole.ids, whole.offsets, strict=True))
    assert max(len(window.ids) for window in windows) <= length


@quick
@given(any_text)
def test_a_word_holds_its_tokens_and_is_never_parted_from_its_accents(passage):
    for window in cut([(passage, "Who?")]):
        for (first, last), (start, end) in zip(window.offsets, window.words, strict=True):
            assert 0 <= start <= first < last <= end <= len(passage)
            assert passage[start:end] == passage[start:end].strip()
            assert not unicodedata.category(passage[end : end + 1] or " ").startswith("M")


@quick
@given(words, gaps, st.data())
def test_a_training_target_decodes_to_its_answer(parts, gap, data):
    first = data.draw(st.integers(0, len(parts) - 1))
    answer = Answer(gap.join(parts[first : first + 2]), len(gap.join([*parts[:first], ""])))
    passage = gap.join(parts)

    found = labels([TextExample("a", passage, "Who?", (answer,))], 24, 4)

    targeted = [(w, t - w.passage_at) for w, t in zip(found.windows, found.targets, strict=True)]
    spans = {(w.words[a, 0], w.words[b, 1]) for w, (a, b) in targeted if a >= 0}
    assert spans == {(answer.start, answer.end)}


def test_the_bias_is_the_share_of_answers_in_a_tokens_sentence():
    passage = "Ada came. Ben left. Sam sang."
    answers = ["Ada", "Ada", "came. Ben", "Ben"]
    examples = [TextExample(a, passage, "Who?", (Answer(a, passage.index(a)),)) for a in answers]

    found = labels(examples)

    starts, ends = found.prior[:, found.sentences[0]].tolist()
    # [CLS] who ? [SEP], three tokens a sentence, [SEP]
    assert starts == pytest.approx([0] * 4 + [3 / 4] * 3 + [1 / 4] * 3 + [0] * 4)
    assert ends == pytest.approx([0] * 4 + [2 / 4] * 6 + [0] * 4)
