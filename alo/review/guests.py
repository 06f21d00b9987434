"""A model from elsewhere, made fit to be shown beside the shipped ones."""

import copy
from typing import Annotated, Any

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from alo.errors import UserError
from alo.settings import REGION_FILE

_Share = Annotated[float, Field(ge=0, le=1)]


class _Score(BaseModel):
    count: int
    score: Annotated[float, Field(allow_inf_nan=False)]


class _HeldOut(_Score):
    name: str = ""
    slices: dict[str, _Score] = {}


class _Data(BaseModel):
    count: int = 0


class _Priors(BaseModel):
    sentences: list[_Share] = []
    question_types: dict[str, dict[str, PositiveInt]] = {}
    question_counts: dict[str, PositiveInt] = {}


class _Shown(BaseModel):
    """What cards and probes read from a manifest, and loading does not check."""

    backbone: str | None
    mean_gamma: _Share | None = None
    clipped_share: _Share | None = None
    metrics: dict[str, _HeldOut]
    data: _Data
    priors: _Priors


def as_guest(model: Any, label: str) -> Any:
    """The same model under `label`. Under a shipped name it would get that model's evidence."""
    if model.settings.trunk == REGION_FILE:
        raise UserError(f"{label} reads region files, not photos. Use `alo evaluate`.")
    if field := _wrong_field(model.manifest):
        raise UserError(f"The manifest of {label} is damaged: {field!r} is wrong. Copy it again.")
    guest = copy.copy(model)
    guest.manifest = model.manifest | {"name": label, "twin": None}
    return guest


def _wrong_field(manifest: dict[str, Any]) -> str:
    try:
        priors = _Shown.model_validate(manifest, strict=True).priors
    except ValidationError as error:
        return ".".join(map(str, error.errors()[0]["loc"]))
    return "" if priors.question_types.keys() == priors.question_counts.keys() else "priors"
