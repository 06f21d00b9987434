"""A grid file: named recipes, and blocks of runs that vary some of a recipe's settings."""

import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from alo.errors import UserError
from alo.experiments.evidence.results import AGAINST_PRIOR, MAIN
from alo.presets import PATCH_PRESET, PRESETS, as_meant, make_settings
from alo.registry import default_options
from alo.settings import FILE_LISTS, Settings
from alo.storage import fingerprint, shipped_folder
from alo.training.manifest import run_name

FORMAT_VERSION = 2
MAX_RUNS = 10_000
_OPTION = "options."
_FOLDERS = ("images", "transfer_images")


@dataclass(frozen=True)
class Cell:
    study: str
    settings: Settings
    rule: str = ""  # answers by this rule, in place of a trained model
    axes: tuple[str, ...] = field(default=(), compare=False)  # what its block varies


def find_grid(name_or_file: str) -> Path:
    shipped = {path.stem: path for path in sorted((shipped_folder("assets") / "grids").iterdir())}
    if name_or_file not in shipped and not Path(name_or_file).is_file():
        raise UserError(f"There is no grid {name_or_file}. Name a file, or {' or '.join(shipped)}.")
    return shipped.get(name_or_file, Path(name_or_file))


def read_grid(path: Path, data_folder: str = "", **overrides: Any) -> list[Cell]:
    """Every run of the grid, once. Its file names start from `data_folder`."""
    try:
        grid = _keyed(tomllib.loads(path.read_text("utf-8-sig")), path.name)
    except ValueError as error:
        raise UserError(f"{path.name} is not valid UTF-8 TOML: {error}") from None
    if (version := grid.pop("format_version", FORMAT_VERSION)) not in (1, FORMAT_VERSION):
        raise UserError(f"{path.name} has a newer format. Upgrade ALO Lab.")
    recipes, blocks = _keyed(grid.pop("recipes", {}), "recipes"), grid.pop("runs", None)
    folder = Path(data_folder or str(grid.get("data_folder", "")))
    if unknown := grid.keys() - {"data_folder"}:
        raise UserError(f"{path.name}: {min(unknown)} belongs in a recipe or a [[runs]] block.")
    if not blocks or not isinstance(blocks, list):
        raise UserError(f"{path.name} has no [[runs]] block.")
    cells: dict[Cell, set[str]] = {}
    for number, block in enumerate(blocks, 1):
        try:
            block = _keyed(block, "runs")
            axes = _dotted(_keyed(block.pop("vary", {}), "vary"))
            runs = list(_expand(block, axes, recipes, MAX_RUNS - len(cells)))
            for values in _with_options([values | overrides for values in runs]):
                cells.setdefault(_cell(values, folder, version), set()).update(axes)
        except UserError as error:
            raise UserError(f"{path.name}, [[runs]] block {number}: {error}") from None
    return [replace(cell, axes=tuple(sorted(axes))) for cell, axes in cells.items()]


def distinct_part(settings: Settings) -> str:
    """Tells runs apart. Defaults are left out, so that a new setting renames no folder."""
    ignored = {"device": settings.device, "threads": settings.threads}
    defaults = vars(Settings()) | ignored
    changed = {k: v for k, v in vars(settings).items() if v != defaults[k]}
    # An edited plug-in makes other runs.
    return fingerprint(changed, *(plugin.digest for plugin in settings.plugins))[:8]


def sweep_folder(settings: Settings) -> str:
    return f"{run_name(settings)}-seed{settings.seed}-{distinct_part(settings)}"


def _expand(block: dict, axes: dict, recipes: Mapping[str, Any], room: int) -> Iterator[dict]:
    block = _dotted(block)
    for name, choices in axes.items():
        if not isinstance(choices, list) or not choices:
            raise UserError(f"vary.{name} must be a list of values, such as [1, 2].")
    if math.prod(map(len, axes.values())) > room:
        raise UserError(f"A grid holds at most {MAX_RUNS:,} runs.")
    for chosen in itertools.product(*axes.values()):
        own = block | dict(zip(axes, chosen, strict=True))
        names = own.pop("recipe", [])
        values: dict[str, Any] = {}
        for name in map(_key, names if isinstance(names, list) else [names]):
            if name not in recipes:
                raise UserError(f"There is no [recipes.{name}].")
            values |= _dotted(_keyed(recipes[name], f"recipes.{name}"))
        yield values | own


def _dotted(table: dict[str, Any]) -> dict[str, Any]:
    """`options.factor` as one name, so that each option is inherited and varied on its own."""
    for spelling in ("option", "options"):
        own = _keyed(table.pop(spelling, {}), spelling)
        table |= {_OPTION + name: value for name, value in own.items()}
    return table


def _with_options(runs: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each run of a block takes the options of its own rule and method, and leaves the others."""
    settings = {*vars(Settings()), "study", "rule", "preset", "alo"}
    known = [
        {name.lower() for name in default_options(task, method, arm)}
        for own in runs
        for method, arm in [(str(own.get(k, "")).strip().lower() for k in ("method", "arm"))]
        for task in [str(own.get("task") or PRESETS.get(str(own.get("preset")), {}).get("task"))]
    ]
    in_block = set().union(*known)
    for own, taken in zip(runs, known, strict=True):
        values: dict[str, Any] = {"options": {}}
        for key, value in own.items():
            name = key.removeprefix(_OPTION)
            if key in settings and key in taken and _OPTION + key not in own:
                raise UserError(f"{key} is a setting and an option. Give options.{key} as well.")
            if key in settings or (key == name and name not in in_block):
                values[key] = value
            elif name in taken or name not in in_block:
                values["options"][name] = value
        yield values


def _cell(values: dict[str, Any], folder: Path, version: int) -> Cell:
    study, rule = str(values.pop("study", MAIN)), values.pop("rule", "")
    values.setdefault("threads", 1)
    values = as_meant(values)
    if version == 1 and values.get("preset", values.get("data") and values.get("task")) == "image":
        values["preset"] = PATCH_PRESET
    settings = make_settings(**values)
    if rule and (rule != AGAINST_PRIOR or settings.task != "image" or not settings.test):
        raise UserError(f"The only rule is {AGAINST_PRIOR}, for photos with a test file.")
    own = vars(settings)
    lists = {name: [str(folder / file) for file in own[name]] for name in FILE_LISTS}
    folders = {name: str(folder / own[name]) for name in _FOLDERS if own[name]}
    if settings.arm == "baseline":  # it has no γ, so one run is the twin of every lag
        settings = settings.but(lag=1)
    return Cell(study, settings.but(**lists, **folders), rule)


def _keyed(table: Any, name: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UserError(f"{name} must hold names and their values.")
    keyed = {_key(key): value for key, value in table.items()}
    if len(keyed) < len(table):
        raise UserError(f"{name} gives one name twice, in two spellings.")
    return keyed


def _key(name: Any) -> str:
    return str(name).strip().lower().replace("-", "_")
