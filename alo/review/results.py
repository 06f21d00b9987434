"""What the models answered, and the filters over it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from alo.data.examples import TextExample
from alo.data.sentences import answer_sentence
from alo.metrics import RIGHT_FROM
from alo.metrics.vqa import main_answer
from alo.review.material import Material

LAST_SENTENCE = 6  # later sentences are counted with it
# By (left is right, right is right).
OUTCOMES = {
    (False, True): "right-only",
    (True, False): "left-only",
    (False, False): "neither",
    (True, True): "both",
}
FILTERS = ("all", *OUTCOMES.values())
_NOT_THE_RECIPE = ("arm", "lag", "cap", "timing", "reset_each_epoch", "device", "threads")

Group = tuple[str, str]  # a way to cut the questions, and one of its parts: ("rarity", "tail")


@dataclass(frozen=True)
class Entrant:
    name: str  # as it was picked
    title: str
    manifest: Mapping[str, Any]


@dataclass(frozen=True)
class Row:
    """One question. The first two answers and scores are those of the left and right model."""

    number: int  # its place in the data set, from 0
    example: Any
    answers: tuple[str, ...]
    scores: tuple[float, ...]

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.scores[0] >= RIGHT_FROM, self.scores[1] >= RIGHT_FROM]

    @property
    def expected(self) -> str:
        if isinstance(self.example, TextExample):
            return self.example.answers[0].text if self.example.answers else ""
        return main_answer(self.example.answers)

    @property
    def subject(self) -> str:
        """The passage, or the photo's id."""
        one = self.example
        return one.passage if isinstance(one, TextExample) else one.image_id

    @cached_property
    def groups(self) -> dict[str, str]:
        one = self.example
        if isinstance(one, TextExample):
            sentence = answer_sentence(one)
            late = sentence >= LAST_SENTENCE
            return {"sentence": f"{LAST_SENTENCE}+" if late else str(sentence or "none")}
        return {
            "answer_type": one.answer_type,
            "rarity": one.rarity,
            "question_type": one.question_type,
        }


@dataclass(frozen=True)
class Review:
    """The first two entrants are compared. Any others only add rows to the heat map."""

    material: Material
    entrants: Sequence[Entrant]
    rows: list[Row] = field(default_factory=list)

    @property
    def task(self) -> str:
        return self.material.dataset.task

    @property
    def sides(self) -> tuple[str, str]:
        """Short names for the two. Only twins are called after ALO, as others differ in more."""
        left, right = (one.manifest for one in self.entrants[:2])
        if left["alo"] != right["alo"] and _recipe(left) == _recipe(right):
            return ("ALO", "Baseline") if left["alo"] else ("Baseline", "ALO")
        return "Left", "Right"

    def filter_label(self, name: str) -> str:
        left, right = self.sides
        return {
            "all": "All",
            "right-only": f"Only {right} correct",
            "left-only": f"Only {left} correct",
            "neither": "Both wrong",
            "both": "Both correct",
        }[name]

    def select(self, name: str = "all", group: Group | None = None) -> list[Row]:
        """The rows that pass one of `FILTERS`, in the data set's order."""
        passed = (
            row
            for row in self.rows
            if name in ("all", row.outcome) and (not group or row.groups.get(group[0]) == group[1])
        )
        return sorted(passed, key=lambda row: row.number)

    def counts(self, group: Group | None = None) -> dict[str, int]:
        outcomes = Counter(row.outcome for row in self.select("all", group))
        return {name: outcomes.total() if name == "all" else outcomes[name] for name in FILTERS}


def _recipe(manifest: Mapping[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in manifest.get("settings", {}).items() if k not in _NOT_THE_RECIPE}
