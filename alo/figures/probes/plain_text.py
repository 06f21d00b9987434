"""A probe's picture for a terminal."""

from alo.figures.labels import percent
from alo.figures.probes.blocks import Bars, Block, Chart, Tiles
from alo.figures.probes.panels import describe
from alo.probes.running import Finding

_WORDS = 8


def probe_text(finding: Finding) -> str:
    parts = []
    for panel in describe(finding):
        blocks = ("\n".join(_lines(block)) for row in panel.rows for block in row)
        parts += [panel.summary, *blocks, panel.warning, panel.note]
    return "\n\n".join(filter(None, parts))


def _lines(block: Block) -> list[str]:
    if isinstance(block, Bars):
        return [block.heading, *(f"{percent(share):>6}  {label}" for label, share in block.rows)]
    if isinstance(block, Tiles):
        return [
            f"{one.detail:>6}  {one.caption}  ({one.alternative})"
            if one.caption
            else one.alternative
            for one in block.tiles
        ]
    if isinstance(block, Chart):
        width = max(map(len, block.labels))
        lines = [block.axis, "  ".join([" " * width, *(one.name for one in block.series)])]
        for row, label in enumerate(block.labels):
            cells = [one.texts[row].rjust(len(one.name)) for one in block.series]
            lines.append("  ".join([label.rjust(width), *cells, *block.notes[row : row + 1]]))
        return lines
    strongest = sorted((one for one in block.words if one.tip), key=lambda one: -abs(one.strength))
    return [block.heading, *(f"{word.tip:>6}  {word.text}" for word in strongest[:_WORDS])]
