"""Turn a run folder into a model that is ready to answer."""

import os
import threading
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from alo.checkpoints.catalog import MANIFEST, WEIGHTS, find_model, read_manifest
from alo.checkpoints.weights import copy_into, read_weights, saved_state
from alo.errors import UserError
from alo.external.loading import load_external
from alo.external.naming import is_external
from alo.features.tokens import MAX_VOCABULARY, SPECIAL_WORDS
from alo.features.trunks import PATCH_TRUNK, SHIPPED_TRUNKS, trunk_fingerprint
from alo.models import Model, Shape, TextModel, build_model
from alo.networks.adapters import merge_adapters
from alo.settings import BUILT_IN_TRUNKS, FROM_SCRATCH, Settings

_UNTRUSTED_LIMITS = {
    **dict.fromkeys(("width", "word_width", "gru_width", "scorer_width", "classifier_width"), 512),
    **{"branch_width": 512, "block_width": 512, "block_rank": 16, "lora_rank": 128},
    **{"layers": 6, "window": 512},
}


def load_model(name_or_folder: str | Path, device: str = "cpu", untrusted: bool = False) -> Any:
    """A `TextModel` or an `ImageModel`. It is shared between callers, so do not change it.

    An `untrusted` folder, such as an upload, is not cached. It may name only small networks,
    and only the shipped trunks or those that the host lists in `$ALO_ALLOWED_TRUNKS`.
    """
    if not untrusted and is_external(name_or_folder):
        return load_external(name_or_folder, device)
    folder = find_model(name_or_folder)
    if untrusted:
        check_allowed(*read_design(read_manifest(folder)))
        return _load(folder, device)
    return _load_once(folder, folder.resolve(), (folder / MANIFEST).stat().st_mtime_ns, device)


def read_design(manifest: dict[str, Any]) -> tuple[Settings, Shape]:
    settings, shape = Settings.from_stored(manifest), manifest["shape"]
    vocabulary, answers, width = (shape.get(k) for k in ("vocabulary", "answers", "region_width"))
    phrase_width = shape.get("phrase_width", 0)
    if not (
        _are_words(vocabulary)
        and _are_words(answers)
        and type(width) is int
        and type(phrase_width) is int
        and (phrase_width == 0 or 0 < phrase_width < width - 1)
        and manifest["task"] == settings.task
        and (settings.task == "text" or (answers and width > 0 and settings.trunk != FROM_SCRATCH))
        and (settings.word_trunk != FROM_SCRATCH or tuple(vocabulary[:4]) == SPECIAL_WORDS)
    ):
        raise UserError(f"The {MANIFEST} of {manifest['name']} is damaged. Copy it again.")
    abstains = bool(shape.get("abstains"))
    return settings, Shape(tuple(vocabulary), tuple(answers), width, abstains, phrase_width)


def check_allowed(settings: Settings, shape: Shape) -> None:
    hosts = os.environ.get("ALO_ALLOWED_TRUNKS", "").split()
    allowed = (*BUILT_IN_TRUNKS, *SHIPPED_TRUNKS, PATCH_TRUNK, *hosts)
    for trunk in (settings.trunk, settings.question_trunk):
        if trunk not in allowed:
            raise UserError(f"This run needs the trunk {trunk}, which the host has not allowed.")
    if (
        any(getattr(settings, name) > limit for name, limit in _UNTRUSTED_LIMITS.items())
        or len(shape.vocabulary) > MAX_VOCABULARY + len(SPECIAL_WORDS)
        or max(len(shape.answers), shape.region_width) > 4096
        or settings.window_step < 16
        or settings.method_options != settings.but(options={}).method_options
    ):
        raise UserError("This run's network is too large for the page. Use the command line.")


def trunk_fingerprints(settings: Settings) -> dict[str, str]:
    names = (settings.trunk, settings.word_trunk)
    return {name: trunk_fingerprint(name) for name in names if name not in BUILT_IN_TRUNKS}


def check_trunks(manifest: dict[str, Any], settings: Settings) -> None:
    for name, digest in trunk_fingerprints(settings).items():
        if manifest["trunk_fingerprints"].get(name) != digest:
            raise UserError(
                f"{manifest['name']} was trained on a different trunk from this machine's {name}."
            )


def ready_to_answer(model: Model) -> Model:
    if isinstance(model, TextModel):
        merge_adapters(model.network.encoder)
    model.network.eval().requires_grad_(False)
    return model


@cached(LRUCache(40), condition=threading.Condition())
def _load_once(folder: Path, resolved: Path, written: int, device: str) -> Model:
    return _load(folder, device)


def _load(folder: Path, device: str) -> Model:
    manifest = read_manifest(folder)
    settings, shape = read_design(manifest)
    weights = read_weights(folder / WEIGHTS)
    check_trunks(manifest, settings)
    model = build_model(settings, shape, device)
    copy_into(saved_state(model.network), weights)
    model.manifest = manifest
    return ready_to_answer(model)


def _are_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)
