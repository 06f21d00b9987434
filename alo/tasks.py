"""All that differs between questions about passages and about photos. Shared code asks here."""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any


class Part:
    """A function, class or module of `alo`, imported when it is first used."""

    def __init__(self, path: str) -> None:
        self._path = path

    @cached_property
    def _target(self) -> Any:
        return resolve_name(f"alo.{self._path}")

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._target(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)


@dataclass(frozen=True)
class Task:
    name: str
    label: str
    subject: str  # what a question is about
    subjects: str
    metric: str
    world_name: str
    flag: str  # gives `alo ask` the subject
    unbiased_split: str
    biased_model: str  # the shipped baseline whose shortcut is the easiest to see
    has_backbone: bool
    suffix: str  # of the files that `write_examples` makes
    read_subject: Part
    write_examples: Part
    spoil_labels: Part
    world: Part  # a module with `world_of`, `distribution` and `first_examples`
    scorer: Part  # a module with `marks`, `slices` and `groups`
    audit: Part
    model: Part
    ask: Part
    complete_source: Part
    feed: Part
    predict: Part


TEXT = Task(
    *("text", "Text", "passage", "passages", "F1", "passages", "--passage-file", "all"),
    biased_model="text-plain-k1",
    has_backbone=False,
    suffix=".json",
    read_subject=Part("data.limits:read_passage"),
    write_examples=Part("data.writing:write_text_examples"),
    spoil_labels=Part("data.label_noise:with_wrong_spans"),
    world=Part("worlds.passages"),
    scorer=Part("metrics.squad"),
    audit=Part("metrics.audit:audit_passages"),
    model=Part("models.text:TextModel"),
    ask=Part("inference.text:read_through"),
    complete_source=Part("training.sources:with_positions"),
    feed=Part("training.text_feed:TextFeed"),
    predict=Part("training.scoring:predict_spans"),
)
IMAGE = Task(
    *("image", "Photos", "photo", "photos", "accuracy", "pictures", "--image", "natural"),
    biased_model="image-butd-plain-shifted",
    has_backbone=True,
    suffix=".jsonl",
    read_subject=Part("data.photos:open_photo"),
    write_examples=Part("data.writing:write_image_examples"),
    spoil_labels=Part("data.label_noise:with_wrong_answers"),
    world=Part("worlds.pictures"),
    scorer=Part("metrics.vqa"),
    audit=Part("metrics.audit:audit_photos"),
    model=Part("models.image:ImageModel"),
    ask=Part("inference.image:look_at"),
    complete_source=Part("training.sources:with_regions"),
    feed=Part("training.image_feed:ImageFeed"),
    predict=Part("training.scoring:predict_answers"),
)
TASKS = {task.name: task for task in (TEXT, IMAGE)}


def task_of(subject: object) -> Task:
    """Of a passage or a photo."""
    return TEXT if isinstance(subject, str) else IMAGE
