"""Colour histograms, since the photo trunks are poor at colour."""

import numpy as np
from PIL import Image

HUES = 12


def colour_bins(photo: Image.Image, greys: int) -> np.ndarray:
    """Each pixel's bin: dark hues, then bright hues, then greys from black to white."""
    hue, saturation, value = np.asarray(photo.convert("HSV")).astype(np.int32).transpose(2, 0, 1)
    hue_bin = (hue * HUES + 128) // 256 % HUES + HUES * (value > 150)
    grey_bin = 2 * HUES + value * greys // 256
    return np.where((saturation > 60) & (value > 45), hue_bin, grey_bin)
