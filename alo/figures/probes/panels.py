"""From a finding to one panel for each model."""

from alo.figures.probes import passages, photos
from alo.figures.probes.blocks import Panel
from alo.probes.catalog import PROBES
from alo.probes.running import Finding


def describe(finding: Finding) -> list[Panel]:
    """A probe's panel is made by the function of the probe's name."""
    module = passages if PROBES[finding.probe].task == "text" else photos
    make = getattr(module, finding.probe)
    return [make(finding.comparison, column) for column in finding.comparison.columns]
