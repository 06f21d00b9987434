import os

import numpy as np
import pytest
import torch
from PIL import Image

from alo.errors import UserError
from alo.features import region_store
from alo.features.cache_limit import cache_entry
from alo.features.patches import MAX_BOX_AREA, _box
from alo.features.state_cache import StateCache

SEQUENCES = [np.arange(length) + first for first, length in enumerate((3, 200, 3, 1, 200))]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ALO_CACHE", str(tmp_path / "cache"))


def states(owner, computed, sequences=SEQUENCES):
    """A cache in which a token's state is its id, twice."""

    def compute(indices):
        computed.extend(indices.tolist())
        return torch.tensor(np.stack([sequences[i] for i in indices]))[..., None].expand(-1, -1, 2)

    return StateCache(owner, sequences, 2, compute)


def test_states_are_computed_when_first_needed_and_then_shared():
    computed = []
    states("trunk", computed).batch(np.array([1]))
    assert computed == [1]

    order = np.array([4, 3, 0, 1, 2])
    values, mask = states("trunk", computed).batch(order)

    assert sorted(computed) == [0, 1, 2, 3, 4]
    for row, real, index in zip(values, mask, order, strict=True):
        assert row[real, 1].tolist() == SEQUENCES[index].tolist()


def test_another_trunk_or_other_text_shares_no_states():
    computed = []
    for owner, shift in (("trunk", 0), ("other", 0), ("trunk", 1)):
        states(owner, computed, [ids + shift for ids in SEQUENCES]).batch(np.array([3]))

    assert computed == [3, 3, 3]


def test_a_photo_is_read_once_until_it_changes(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(
        region_store, "open_photo", lambda p: opened.append(p.stem) or Image.open(p)
    )

    def features(**colours):
        for name, colour in colours.items():
            Image.new("RGB", (9, 9), colour).save(tmp_path / f"{name}.png")
            os.utime(tmp_path / f"{name}.png", (0, len(opened)))
        table = region_store.regions_from_photos(tmp_path, "ab", "pixels")
        assert isinstance(table.rows, np.memmap)
        return {id: table.rows[first:][:n].tolist() for id, (first, n) in table.places.items()}

    first = features(a="red", b="blue")
    assert first["a"] != first["b"]
    assert features() == first
    assert features(a="blue") == dict.fromkeys("ab", first["b"])
    assert sorted(opened) == ["a", "a", "b"]


def test_past_the_limit_the_entry_used_longest_ago_goes(monkeypatch):
    monkeypatch.setenv("ALO_CACHE_GB", "25e-9")
    entries = [cache_entry(name) for name in ("oldest", "old", "new")]
    for used, entry in enumerate(entries):
        (entry / "rows").write_bytes(bytes(10))
        os.utime(entry, (used, used))

    cache_entry("new")

    assert [entry.exists() for entry in entries] == [False, True, True]


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("ALO_CACHE_GB", "20GB")

    with pytest.raises(UserError, match="number of gigabytes"):
        cache_entry("any")


def test_a_background_round_the_subject_is_not_boxed_as_the_whole_photo():
    background = np.ones((16, 16), dtype=bool)
    background[4:12, 4:12] = False

    x1, y1, x2, y2 = _box(background)

    assert 0 < (x2 - x1) * (y2 - y1) <= MAX_BOX_AREA
    assert _box(~background).tolist() == [0.25, 0.25, 0.75, 0.75]


def test_a_block_that_a_twin_fills_meanwhile_is_not_computed_again():
    computed, wanted = [], np.array([1, 3, 4])
    twin, own = states("trunk", computed), states("trunk", computed)
    compute = own._compute

    def compute_beside_the_twin(indices):
        twin.batch(np.setdiff1d(wanted, indices))
        return compute(indices)

    own._compute = compute_beside_the_twin
    values, _ = own.batch(wanted)

    assert sorted(computed) == [1, 3, 4]
    assert values[:, 0, 0].tolist() == [1, 3, 4]
