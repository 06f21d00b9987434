import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays

from alo.report.overlay import VEIL, heaviest, outline, region_shapes


def signed_area(loop):
    x, y = np.transpose(loop)
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@settings(derandomize=True, deadline=None)
@given(arrays(bool, (5, 6)))
def test_outlines_less_their_holes_enclose_exactly_the_cells(mask):
    assert sum(map(signed_area, outline(mask))) == pytest.approx(mask.mean())


def test_a_ring_has_a_hole_and_its_label_is_not_in_it():
    grid = np.zeros((3, 3), int)
    grid[1, 1] = 1

    (ring,) = region_shapes([{"index": 0, "weight": 0.5}], grid, (30, 30), 0.5)

    assert len(ring.loops) == 2
    assert grid[int(3 * ring.anchor[1]), int(3 * ring.anchor[0])] == 0


def test_more_attention_is_clearer_and_boxes_stand_in_for_a_missing_grid():
    regions = [{"box": [50, 0, 200, 25], "weight": weight} for weight in (0.6, 0.3, 0.0)]

    shapes = region_shapes(regions, None, (200, 100), heaviest([{"regions": regions}, {}]))

    assert 0 == shapes[0].veil < shapes[1].veil < shapes[2].veil < VEIL
    assert shapes[0].loops == [[(0.25, 0), (1, 0), (1, 0.25), (0.25, 0.25)]]
