"""One step of the lesson, as plain text and numbers. The page and the static site draw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from alo.experiments.evidence.statistics import Estimate


@dataclass(frozen=True)
class Reply:
    """One model's best answer. It is hidden until the class has predicted."""

    title: str
    best: Mapping[str, Any]  # text, probability, right; for a passage also start, end, sentence
    alo: bool = False
    marked: bool = True  # False if it is about another passage than the one shown


@dataclass(frozen=True)
class Asked:
    case: Mapping[str, Any]  # question, answer, and a passage or an example photo's key
    replies: Sequence[Reply]


@dataclass(frozen=True)
class Listed:
    question: str
    answer: str
    replies: Sequence[Reply] = ()
    fault: str = ""  # why there are no replies


@dataclass(frozen=True)
class Listing:
    rows: Sequence[Listed]  # each has the step's opening of the same place


@dataclass(frozen=True)
class Scores:
    title: str
    rows: Mapping[str, tuple[float, float]]  # ID, then OOD


@dataclass(frozen=True)
class Losses:
    first: int  # the step of the first loss
    asked: int
    losses: Sequence[float]
    gammas: Sequence[float]


@dataclass(frozen=True)
class Effects:
    rows: Mapping[str, tuple[Estimate, Sequence[float]]]  # a mean, and the values behind it
    legend: str


@dataclass(frozen=True)
class Opening:
    """Where a step goes on. The comparison tabs need a case and two models."""

    label: str
    tab: str
    case: Mapping[str, Any] | None = None
    models: tuple[str, str] | None = None


@dataclass(frozen=True)
class Frequency:
    counts: Sequence[int]  # cases with the effect, and cases that could have had it
    sentence: str  # it goes on from the percentage: "of yes/no questions get …"

    @property
    def share(self) -> float:
        return share(self.counts)

    @property
    def fraction(self) -> str:
        return "{:,} of {:,}".format(*self.counts)


@dataclass(frozen=True)
class Step:
    label: str
    title: str  # it must not give the outcome away
    setting: str
    prompt: str
    choices: Sequence[str]
    outcome: int  # the choice that comes true
    figure: Asked | Listing | Scores | Losses | Effects
    explanation: str
    openings: Sequence[Opening]
    terms: Mapping[str, str] = field(default_factory=dict)
    frequency: Frequency | None = None
    source: str = ""
    claims: Mapping[str, bool] = field(default_factory=dict)
    """What the sentences say beyond their numbers, and whether the measurements bear it out."""


def open_case(case: Mapping[str, Any], left: str, right: str, label: str = "") -> Opening:
    tab = "passages" if "passage" in case else "photos"
    return Opening(label or f"Open in {tab.title()}", tab, case, (left, right))


def quoted(reply: Mapping[str, Any]) -> str:
    return f"“{reply['text']}”"


def share(counts: Sequence[int]) -> float:
    return counts[0] / max(counts[1], 1)
