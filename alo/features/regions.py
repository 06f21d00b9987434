"""A photo's regions, from the extractor in `alo.registry` that reads its trunk."""

from typing import Any

from PIL import Image

from alo.data.examples import Regions
from alo.errors import UserError
from alo.features.trunks import trunk_kind
from alo.registry import region_extractor
from alo.settings import REGION_FILE


def photo_regions(trunk_name: str, photo: Image.Image, device: str = "cpu") -> Regions:
    return extractor_of(trunk_name).extract(trunk_name, photo, device)


def extractor_of(trunk_name: str) -> Any:
    """A module with `extract(trunk_name, photo, device)` and its `FEATURES_VERSION`."""
    if trunk_name == REGION_FILE:
        raise UserError("This model reads region features, not photos. Give it --features.")
    return region_extractor(trunk_kind(trunk_name))
