"""The example passages and photos of the page."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from alo.storage import shipped_folder


@dataclass(frozen=True)
class ExamplePassage:
    title: str
    passage: str
    question: str
    answer: str
    sentence: int  # the one that holds the answer, counted from 1


@dataclass(frozen=True)
class ExamplePhoto:
    description: str
    path: Path
    credit: str
    questions: tuple[str, ...]


@cache
def example_passages() -> dict[str, ExamplePassage]:
    """One example for each question, keyed like `reef-4`: the passage, then the sentence."""
    return {
        f"{key}-{asked['sentence']}": ExamplePassage(entry["title"], entry["passage"], **asked)
        for key, entry in _examples()["passages"].items()
        for asked in entry["questions"]
    }


@cache
def example_photos() -> dict[str, ExamplePhoto]:
    """The files come with scikit-image and scikit-learn, which are not imported for this."""
    return {
        key: ExamplePhoto(
            entry["description"],
            _package_folder(entry["package"]) / entry["file"],
            entry["credit"],
            tuple(entry["questions"]),
        )
        for key, entry in _examples()["photos"].items()
    }


@cache
def _examples() -> dict[str, Any]:
    return tomllib.loads((shipped_folder("assets") / "examples.toml").read_text("utf-8"))


def _package_folder(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"The example photos need the package {package}")
    return Path(spec.origin).parent
