"""From a finding to one panel for each model."""

from alo.examples import example_photos
from alo.figures.probes import passages, photos
from alo.figures.probes.blocks import Panel
from alo.probes.catalog import PROBES
from alo.probes.running import Finding

_CLOSED = Panel("This model has no regions or branches to open. It can be blinded.", [])


def describe(finding: Finding) -> list[Panel]:
    """A probe's panel is made by the function of the probe's name."""
    module = passages if PROBES[finding.probe].task == "text" else photos
    make, comparison = getattr(module, finding.probe), finding.comparison
    return [make(comparison, one) if one.result else _CLOSED for one in comparison.columns]


def photo_credits(finding: Finding) -> str:
    """Of every example photo in the picture, in the order shown."""
    others = finding.comparison.columns[0].result.get("others", ())
    lines = [finding.comparison.credit, *(example_photos()[one["photo"]].credit for one in others)]
    return " ".join(f"{line}." for line in lines if line)
