"""The detector's regions, phrases and presence questions."""

from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from alo.data.example_inputs import example_picture
from alo.features import detector, presence
from alo.features.object_names import OBJECT_NAMES
from alo.features.phrases import phrase_store, phrase_vectors, stored_phrase_vectors
from alo.features.question_phrases import MAX_PHRASES, question_phrases
from alo.features.region_store import RegionTable
from alo.features.regions import photo_regions
from alo.features.tokens import load_tokenizer
from alo.features.trunks import PHOTO_TRUNK, load_trunk

seeded = settings(derandomize=True, deadline=None, max_examples=50)


def test_scores_from_stored_regions_are_the_detectors_own():
    photo, phrases = example_picture("coffee"), ["spoon", "cup", "red fire hydrant"]
    square = np.asarray(photo.resize((448, 448), reducing_gap=3), np.float32) / 255
    pixels = torch.from_numpy((square - detector._MEAN) / detector._STD).permute(2, 0, 1)[None]
    encoded = [load_tokenizer(PHOTO_TRUNK).encode(f"a photo of a {one}").ids for one in phrases]
    ids = torch.tensor([own + [0] * (16 - len(own)) for own in encoded])
    own = load_trunk(PHOTO_TRUNK)(ids, pixels, ids > 0, interpolate_pos_encoding=True).logits[0]

    regions = photo_regions(PHOTO_TRUNK, photo)
    rows, vectors = regions.features, phrase_vectors(PHOTO_TRUNK, phrases)
    scores = detector.phrase_scores(torch.tensor(rows).float(), torch.tensor(vectors).float())

    assert (scores[:, None] - own).abs().amax(2).amin(1).max() < 0.05
    assert [regions.names[box] for box in scores.argmax(0)[:2]] == ["spoon", "cup"]
    assert scores[:, 2].max() < presence.ABSENT_BELOW


def test_bfloat16_finds_the_same_things(tiny_trunks):
    trunk, photo = str(tiny_trunks / "tiny-detector"), example_picture("cat")

    exact, quick = (detector.extract(trunk, photo, quick=one).features for one in (False, True))

    assert np.median(np.abs(exact[:, None] - quick).max(2).min(1)) < 0.05
    assert next(load_trunk(trunk).parameters()).dtype == torch.float32


@seeded
@given(st.integers(0, 2**16), st.floats(0.01, 0.9))
def test_suppression_keeps_twenty_boxes_and_repeats_none_while_it_has_a_choice(seed, size):
    draws = np.random.default_rng(seed)
    corners = draws.uniform(0, 1 - size, (60, 2))
    boxes, scores = np.hstack([corners, corners + size]), draws.normal(size=60)

    kept = detector._suppress(boxes, scores)

    def is_repeat(box, earlier):
        return (detector.overlaps(boxes[box], boxes[earlier]) > detector.MAX_OVERLAP).any()

    repeats = [is_repeat(box, kept[:place]) for place, box in enumerate(kept)]
    assert len(set(kept)) == 20
    assert kept[0] == scores.argmax()
    assert repeats == sorted(repeats)
    assert not any(repeats) or all(is_repeat(box, kept) for box in range(60))


@pytest.mark.parametrize(
    ("question", "phrases"),
    [
        ("What COLOUR is the fire hydrant?", ["fire", "hydrant", "fire hydrant"]),
        ("Is the man's hat in this picture?", ["man", "hat"]),
        ("What is this?", []),
    ],
)
def test_a_questions_phrases(question, phrases):
    assert question_phrases(question) == phrases


@seeded
@given(st.text(max_size=500))
def test_any_question_gives_a_few_distinct_phrases(question):
    phrases = question_phrases(question)

    assert len(set(phrases)) == len(phrases) <= MAX_PHRASES
    assert all(phrase and phrase == phrase.strip() for phrase in phrases)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_store_that_was_cut_short_is_filled_again(tiny_trunks, tmp_path, monkeypatch, kept):
    monkeypatch.setenv("ALO_CACHE", str(tmp_path))
    trunk, phrases = str(tiny_trunks / "tiny-detector"), ["cat", "dog", "red square"]
    whole = stored_phrase_vectors(trunk, phrases).copy()
    (rows,) = tmp_path.rglob("rows")
    rows.write_bytes(rows.read_bytes()[: int(kept * rows.stat().st_size)])

    assert stored_phrase_vectors(trunk, phrases) == pytest.approx(whole, abs=1e-3)


def test_a_visitors_words_are_not_written_to_disk(tiny_trunks):
    trunk = str(tiny_trunks / "tiny-detector")

    assert phrase_vectors(trunk, ["my secret", "x " * 200]).shape == (2, 16)
    assert not phrase_store(trunk).has("my secret")


def test_presence_questions_are_balanced_in_every_wording_and_skip_the_unsure(monkeypatch):
    best = np.random.default_rng(0).uniform(-6, -2, (300, len(OBJECT_NAMES)))
    monkeypatch.setattr(presence, "_best_scores", lambda *_: best)
    photos = [f"{number:03}" for number in range(300)]

    made = presence.presence_questions("", RegionTable(best, {}), photos[::-1] * 2, 1900)

    counts = Counter((one.question, *one.answers) for one in made)
    assert 1500 < len({one.id for one in made}) == len(made) <= 1900
    assert all(counts[question, "yes"] == counts[question, "no"] for question, _ in counts)
    for one in made:
        score = best[int(one.image_id), int(one.id.split("-")[1])]
        assert score > -2.3 if one.answers == ("yes",) else score < -4
        assert "model-labelled" in one.question_type
