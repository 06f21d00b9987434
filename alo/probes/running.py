"""Run a probe by name, and keep all that is needed to draw or save its outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from PIL import Image

from alo.inference.comparison import Comparison, make_columns
from alo.probes import Progress, unheard
from alo.probes.catalog import PROBES
from alo.registry import displayed


@dataclass(frozen=True)
class Finding:
    """A probe's outcome. Each column's `result` is what the probe gave for that model."""

    probe: str
    comparison: Comparison

    _repr_mimebundle_ = displayed

    def record(self) -> dict[str, Any]:
        record = self.comparison.record()
        for column in record["columns"]:
            if not column.get("regions"):  # a comparison of photos always lists them
                column.pop("regions", None)
        return record | {"probe": self.probe}


def run_probe(
    name: str,
    models: Sequence[Any],
    subject: str | Image.Image,
    question: str,
    titles: Sequence[str] = (),
    on_progress: Progress = unheard,
    **options: Any,
) -> Finding:
    """`options` are the probe's own. An empty title is made from the model's manifest.

    A model that the probe does not fit gets an empty result, as long as it fits another.
    """
    probe, fitting = PROBES[name], list(dict.fromkeys(models))
    if probe.opens_regions:
        fitting = [model for model in fitting if not model.manifest.get("external")] or fitting
    function = resolve_name(f"alo.probes.{probe.function}")
    found = function(fitting, subject, question, on_progress=on_progress, **options)
    results, grids = dict(zip(fitting, found, strict=True)), {}
    if probe.opens_regions:
        from alo.inference.image import regions_of

        grids = {model: regions_of(model, subject).grid for model in fitting}
    found = [(results.get(model, {}), grids.get(model)) for model in models]
    return Finding(name, Comparison(subject, question, make_columns(models, titles, found)))
