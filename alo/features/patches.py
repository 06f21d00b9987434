"""Regions without a detector: neighbouring DINOv2 patches that look alike are merged."""

import numpy as np
import torch
from PIL import Image

from alo.data.examples import Regions
from alo.errors import UserError
from alo.features.colours import HUES, colour_bins
from alo.features.trunks import load_trunk

FEATURES_VERSION = 2
SIDE = 168  # photos are squashed to a square, as most of the training photos were
REGION_COUNT = 12
MAX_BOX_AREA = 0.6
_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)
_STD = np.array([0.229, 0.224, 0.225], dtype=np.float32)
_GREYS = 5
_COLOUR_BINS = 2 * HUES + _GREYS


def extract(trunk_name: str, photo: Image.Image, device: str = "cpu") -> Regions:
    """A region's features: mean patch state, colours, box and share of the photo.

    A last row of features stands for the whole photo. It has no box, so it is never drawn.
    """
    trunk = load_trunk(trunk_name, device)
    if not hasattr(trunk.config, "patch_size"):
        raise UserError(f"{trunk_name} is no vision transformer. Name OWL-ViT or DINOv2.")
    square = photo.resize((SIDE, SIDE), Image.Resampling.BICUBIC, reducing_gap=3)
    pixels = torch.from_numpy((np.asarray(square, np.float32) / 255 - _MEAN) / _STD)
    with torch.inference_mode():
        output = trunk(pixel_values=pixels.permute(2, 0, 1)[None].to(device))
    states = output.last_hidden_state[0].float().cpu().numpy()
    cells = SIDE // trunk.config.patch_size
    return _merge(states[-cells * cells :], square, cells, states[0])


def _merge(patches: np.ndarray, square: Image.Image, cells: int, whole: np.ndarray) -> Regions:
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.image import grid_to_graph

    directions = patches / np.linalg.norm(patches, axis=1, keepdims=True)
    ward = AgglomerativeClustering(REGION_COUNT, connectivity=grid_to_graph(cells, cells))
    grid = ward.fit_predict(directions).reshape(cells, cells)
    masks = grid == np.arange(REGION_COUNT)[:, None, None]
    members = masks.reshape(REGION_COUNT, -1).astype(np.float32)
    sizes = members.sum(axis=1, keepdims=True)
    colours = _patch_colours(square, cells)
    means = members @ np.hstack([patches, colours]) / sizes
    boxes = np.stack([_box(mask) for mask in masks])
    everything = np.hstack([whole, colours.mean(0), [0, 0, 1, 1, 1]])
    features = np.vstack([np.hstack([means, boxes, sizes / cells**2]), everything])
    # Stores hold half precision, so a live photo is rounded in the same way.
    return Regions(features.astype(np.float16), boxes, grid.astype(np.uint8))


def _patch_colours(square: Image.Image, cells: int) -> np.ndarray:
    """Each patch's mean RGB and colour histogram."""
    bins = colour_bins(square, _GREYS)
    line = np.arange(SIDE) * cells // SIDE
    patch = line[:, None] * cells + line
    counts = np.bincount((patch * _COLOUR_BINS + bins).ravel(), minlength=cells**2 * _COLOUR_BINS)
    histogram = counts.reshape(cells**2, _COLOUR_BINS) * (cells / SIDE) ** 2
    mean = np.asarray(square.resize((cells, cells), Image.Resampling.BOX)).reshape(-1, 3) / 255
    return np.hstack([mean, histogram]).astype(np.float32)


def _box(mask: np.ndarray) -> np.ndarray:
    """The bounding box, less its emptiest edges while it spans most of the photo.

    A background that wraps round the subject would otherwise get the whole photo as its box.
    """
    rows, columns = np.nonzero(mask)
    x1, y1, x2, y2 = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    while (x2 - x1) * (y2 - y1) > MAX_BOX_AREA * mask.size:
        inside = mask[y1:y2, x1:x2]
        edges = (inside[:, 0], inside[0], inside[:, -1], inside[-1])
        edge = int(np.argmin([cells.mean() for cells in edges]))
        x1, y1, x2, y2 = x1 + (edge == 0), y1 + (edge == 1), x2 - (edge == 2), y2 - (edge == 3)
    return np.array([x1, y1, x2, y2], dtype=np.float32) / len(mask)
