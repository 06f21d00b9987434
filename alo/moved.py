"""Where each module and name of an earlier release is now. The old ones work, with a warning."""

import functools
import re
import sys
import warnings
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from alo.storage import APP_PACKAGE

# Old module: those that hold its names now. A package's line also serves the modules inside it.
# Old name: its new ones. What takes an argument or has an attribute: each old=new.
MOVED = """
alo.checkpoints.catalog      alo.checkpoints.manifest
alo.checkpoints.installing   alo.checkpoints.catalog
alo.comparison               alo.inference.comparison
alo.data.audit               alo.metrics.audit
alo.evidence                 alo.experiments.evidence alo.report.evidence
alo.evidence.results         alo.experiments.evidence.results alo.arms
alo.evidence.sheets          alo.report.sheets
alo.evidence.wording         alo.naming alo.report.wording alo.experiments.evidence.results
alo.examples                 alo.data.example_inputs
alo.features.image_inputs    alo.models.image_inputs
alo.features.region_store    alo.features.row_store
alo.features.regions         alo.features.patches
alo.figures                  alo.report
alo.figures.curves           alo.report.live.slide
alo.figures.evidence.export  alo.report.evidence.views
alo.figures.evidence.keys    alo.report.evidence.chart
alo.figures.labels           alo.report.labels alo.naming
alo.figures.probes.plain_text alo.report.probes.panels
alo.hosting                  alo.cli.hosting
alo.inference.limits         alo.data.limits
alo.lab                      alo.experiments.live alo.report.live
alo.lab.material             alo.experiments.live.data app.warmup
alo.lab.one_core             app.jobs
alo.lab.run_zip              alo.experiments.live.run_zip alo.report.live.export
alo.lab.specimens            alo.experiments.live.watched
alo.lab.waiting              app.jobs
alo.lesson                   alo.report.lesson
alo.metrics.vqa              alo.data.answers
alo.models                   alo.models.spec
alo.models.shape             alo.models.spec
alo.networks.answerer        alo.models.answerer
alo.own_examples             alo.data.own_examples
alo.packs                    alo.experiments.packs
alo.probes.checks            alo.data.limits
alo.probes.looking           alo.inference.image
alo.probes.photos            alo.data.example_inputs
alo.review                   alo.experiments.review alo.report.review
alo.review.breakdowns        alo.experiments.review.breakdowns alo.report.review.export
alo.review.entrants          alo.experiments.review.results
alo.review.guests            alo.checkpoints.uploads
alo.review.material          alo.experiments.review.data
alo.review.results           alo.experiments.review.results alo.metrics.squad
alo.review.run_zip           alo.checkpoints.uploads
alo.sweep                    alo.experiments.sweep
alo.training.scaling         alo.arms
alo.worlds.preview           alo.worlds.world
app.datasets.desks           app.datasets.state
app.hub                      app.context
app.lesson.exhibits          app.lesson.figures
app.own_models               app.models
app.probes.jobs              app.jobs
app.train.allowance          app.limits
app.train.bench              app.train.state

ARMS ARM_KEYS; Shape Outline DataSpec; Material TrainingData ReviewData; world_material world_data
Specimen WatchedExample; SPECIMEN_SIDE WATCHED_SIDE; text_specimen watch; image_specimen watch
world_specimens watched_in_world; Entrant ScoredModel; make_entrants scored_models
as_guest under_label; WaitingLine JobQueue; Line JobQueue; Hub PageContext; Allowance Limits
Desk ReviewState; Bench TrainState

alo.checkpoints.loading:check_allowed            shape=spec
alo.experiments.live.data:TrainingData           specimens=watched
alo.experiments.live.outcome:Outcome             specimens=watched
alo.experiments.live.own_data:OwnData            material=training_data
alo.experiments.live.watched:ask_all             specimens=watched
alo.experiments.review.answering:answer_in_steps material=data
alo.experiments.review.results:Review            material=data entrants=models
alo.models:build_model                           shape=spec
alo.models.image:ImageModel                      shape=spec front=trunk_key
alo.models.text:TextModel                        shape=spec front=trunk_key
alo.report.lesson.step:Step                      exhibit=figure
alo.training.image_feed:ImageFeed                shape=spec
alo.training.text_feed:TextFeed                  shape=spec
"""
MODULES, NAMES, MEMBERS = (
    {old: new for old, *new in map(str.split, re.split("[;\n]", part))}
    for part in re.sub(r"\bapp\.", f"{APP_PACKAGE}.", MOVED).strip().split("\n\n")
)
_PATCHED = {*MODULES, *(key.partition(":")[0] for key in MEMBERS)}


def successors(old: str) -> list[str]:
    package, _, last = old.rpartition(".")
    inside = (f"{new}.{last}" for new in successors(package)) if package else ()
    return MODULES.get(old) or [new for new in inside if _exists(new)]


def _exists(name: str) -> bool:
    parent = import_module(name.rpartition(".")[0])
    return bool(PathFinder.find_spec(name, getattr(parent, "__path__", [])))


def _warn(old: str, new: str) -> None:
    """It is laid at the door of the program that asked, and not of Python's import system."""
    frame, level = sys._getframe(2), 3
    while frame.f_back and "importlib" in frame.f_code.co_filename:
        frame, level = frame.f_back, level + ("_bootstrap" not in frame.f_code.co_filename)
    warnings.warn(f"{old} has moved. Use {new} of ALO Lab.", DeprecationWarning, stacklevel=level)


def _look_up(module: ModuleType, name: str) -> Any:
    homes = [vars(import_module(new)) for new in successors(module.__name__)]
    if name == "__all__" and not hasattr(module, "__file__"):
        names = {key for home in homes for key in home if key[0] != "_"}
        return [key for key in {*names, *NAMES} if hasattr(module, key)]
    for home, new in ((home, new) for home in homes for new in (name, *NAMES.get(name, ()))):
        if name[:2] != "__" and new in home and not isinstance(home[new], ModuleType):
            if new != name or hasattr(module, "__file__"):
                _warn(f"{module.__name__}.{name}", f"{home['__name__']}.{new}")
            return home[new]
    raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")


def _with_old_argument(function: Any, old: str, new: str) -> Any:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        if old in options:
            _warn(old, new)
            options[new] = options.pop(old)
        return function(*arguments, **options)

    return call


class _OldAttribute:
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new

    def __get__(self, instance: Any, owner: type) -> Any:
        _warn(self._old, self._new)
        return getattr(owner if instance is None else instance, self._new, None)

    def __set__(self, instance: Any, value: Any) -> None:
        setattr(instance, self._new, value)


class _Importer(SourceFileLoader):
    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(("alo.", "app.")):
            return None
        # A folder that holds only stale bytecode has no origin.
        if (found := PathFinder.find_spec(name, path)) and found.origin:
            found.loader = cls(name, found.origin)
            return found if name in _PATCHED else None
        return ModuleSpec(name, cls(name, ""), is_package=True) if successors(name) else None

    def exec_module(self, module: Any) -> None:
        if self.path:
            super().exec_module(module)
        else:
            _warn(self.name, " and ".join(successors(self.name)))
        if self.name in MODULES or not self.path:
            module.__getattr__ = functools.partial(_look_up, module)
        for key, pairs in MEMBERS.items():
            home, _, name = key.partition(":")
            for old, new in (pair.split("=") for pair in pairs if home == self.name):
                if isinstance(owner := getattr(module, name), type):
                    setattr(owner, old, _OldAttribute(old, new))
                holder, member = (owner, "__init__") if isinstance(owner, type) else (module, name)
                setattr(holder, member, _with_old_argument(getattr(holder, member), old, new))


sys.meta_path.insert(0, _Importer)
