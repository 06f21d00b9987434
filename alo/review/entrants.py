"""Which models a review scores, and what it calls them."""

from collections.abc import Sequence
from typing import Any

from alo.checkpoints.catalog import list_models
from alo.figures import labels
from alo.review.results import Entrant


def other_splits(names: Sequence[str]) -> list[str]:
    """The shipped readers that differ from one of these only in where their answers lay."""
    readers = {one["name"]: one for one in list_models() if one["task"] == "text"}
    kinds = {(readers[name]["method"], readers[name]["alo"]) for name in names if name in readers}
    return [
        name
        for name, one in readers.items()
        if (one["method"], one["alo"]) in kinds and name not in names
    ]


def make_entrants(names: Sequence[str], models: Sequence[Any]) -> list[Entrant]:
    """Shipped models are described in words. Any other keeps the name that it was given."""
    shipped = {one["name"] for one in list_models()}
    return [
        Entrant(name, labels.full_name(model.manifest) if name in shipped else name, model.manifest)
        for name, model in zip(names, models, strict=True)
    ]
