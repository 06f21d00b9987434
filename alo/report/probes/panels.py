"""From a finding to one panel for each model."""

from alo.data.example_inputs import example_photos
from alo.probes.catalog import PROBES
from alo.probes.running import Finding
from alo.report.probes import passages, photos
from alo.report.probes.blocks import Panel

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


def probe_text(finding: Finding) -> str:
    parts = []
    for panel in describe(finding):
        blocks = ("\n".join(block.lines()) for row in panel.rows for block in row)
        parts += [panel.summary, *blocks, panel.warning, panel.note]
    return "\n\n".join(filter(None, parts))
