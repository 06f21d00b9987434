"""The four kinds of picture that probes are made of, free of any way of drawing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from PIL import Image

from alo.figures.overlay import Point

Result = Mapping[str, Any]
# The model's own colour, a tint of it, or grey for whatever is not the model's answer.
Tone = Literal["solid", "tint", "grey"]


@dataclass(frozen=True)
class Bars:
    heading: str
    rows: Sequence[tuple[str, float]]  # a label, and a share from 0 to 1
    tone: Tone = "solid"
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Series:
    name: str
    tone: Tone
    values: Sequence[float]
    texts: Sequence[str]


@dataclass(frozen=True)
class Chart:
    """Upright bars: a group for each label, with a bar of each series."""

    axis: str
    labels: Sequence[str]
    series: Sequence[Series]
    notes: Sequence[str] = ()  # under the labels
    low: float = 0
    high: float = 1
    current: int | None = None  # the group, from 1, that is on the page now; others can be picked


@dataclass(frozen=True)
class Word:
    text: str
    strength: float = 0  # from −1 to 1
    tip: str = ""
    in_span: bool = False

    @property
    def against(self) -> bool:
        """Clearly below zero, and so marked by more than its shade."""
        return self.strength < -0.1


@dataclass(frozen=True)
class Words:
    heading: str
    words: Sequence[Word]  # joined, they are the text


@dataclass(frozen=True)
class Tile:
    title: str
    picture: Image.Image
    alternative: str
    caption: str = ""
    detail: str = ""
    tags: Sequence[tuple[Point, str]] = ()


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


Block = Bars | Chart | Words | Tiles


@dataclass(frozen=True)
class Panel:
    """One model's column. The blocks of a row stand side by side."""

    summary: str
    rows: Sequence[Sequence[Block]]
    note: str = ""
    warning: str = ""
