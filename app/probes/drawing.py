"""A probe's panels as HTML. Everything is text that a screen reader can follow, and is escaped."""

from html import escape

from alo.inference.comparison import Column
from alo.probes.catalog import PROBES
from alo.probes.running import Finding
from alo.report import labels
from alo.report.probes.blocks import Bars, Block, Chart, Panel, Tile, Tiles, Word, Words
from alo.report.probes.panels import describe, photo_credits

from ..drawing.comparison import colour_class
from ..drawing.photo import photo_address


def draw_finding(finding: Finding) -> str:
    columns = "".join(map(_column, finding.comparison.columns, describe(finding)))
    credits = photo_credits(finding)
    return (
        f'<div class="finding" data-probe="{finding.probe}">'
        f'<p class="reading">{escape(PROBES[finding.probe].reading)}</p>'
        f'<div class="probe-columns">{columns}</div>'
        + (f'<p class="note">{escape(credits)}</p>' if credits else "")
        + "</div>"
    )


def draw_status(probe: str, share: float, place: int) -> str:
    words = f"Waiting for a turn: number {place} in line" if place else f"{PROBES[probe].label}…"
    return f'<label>{words}<progress value="{share:.3f}"></progress></label>'


def _column(column: Column, panel: Panel) -> str:
    rows = "".join(f'<div class="blocks">{"".join(map(_block, row))}</div>' for row in panel.rows)
    warning = panel.warning and f'<p class="warning" role="alert">{escape(panel.warning)}</p>'
    note = panel.note and f'<p class="note">{escape(panel.note)}</p>'
    return (
        f'<section class="probe-column {colour_class(column.manifest)}">'
        f"<header><h3>{escape(labels.arm(column.manifest))}</h3>"
        f"<p><bdi>{escape(column.title)}</bdi></p>"
        f'</header><p class="summary" aria-live="polite">{escape(panel.summary)}</p>'
        f"<div>{rows}</div><div>{warning}{note}</div></section>"
    )


def _block(block: Block) -> str:
    if isinstance(block, Bars):
        return _bars(block)
    if isinstance(block, Chart):
        return _chart(block)
    if isinstance(block, Tiles):
        tiles = "".join(map(_tile, block.tiles))
        return f'<div class="tiles" data-count="{len(block.tiles)}">{tiles}</div>'
    return _words(block)


def _bars(bars: Bars) -> str:
    rows = "".join(
        f"<li><span><bdi>{escape(label)}</bdi> <small>{escape(note)}</small></span>"
        f"<span>{escape(labels.percent(share))}</span>"
        f'<span class="meter"><i class="{bars.tone}" style="width:{share:.1%}"></i></span></li>'
        for label, note, share in bars.items()
    )
    return f'<div><h4>{escape(bars.heading)}</h4><ul class="shares">{rows}</ul></div>'


def _chart(chart: Chart) -> str:
    keys = "".join(
        f'<span><i class="{one.tone}"></i>{escape(one.name)}</span>' for one in chart.series
    )
    groups = "".join(_group(chart, index) for index in range(len(chart.labels)))
    hint = ". Click one to load it." * (chart.current is not None)
    return (
        f'<div class="chart"><p class="keys">{keys}</p>'
        f'<div class="groups{" signed" * (chart.low < 0)}" role="group" tabindex="0" '
        f'aria-label="{escape(chart.axis)}" '
        f'style="--zero:{chart.height(-chart.low):.1%};--series:{len(chart.series)}">{groups}</div>'
        f'<p class="axis">{escape(chart.axis)}{hint}</p></div>'
    )


def _group(chart: Chart, index: int) -> str:
    bars = "".join(
        f'<span class="upright{" down" * (one.values[index] < 0)}" '
        f'style="--size:{chart.height(abs(one.values[index])):.1%}"><i class="{one.tone}"></i>'
        f"<b>{escape(one.texts[index])}</b></span>"
        for one in chart.series
    )
    label, note = chart.labels[index], "".join(chart.notes[index : index + 1])
    spoken = escape(
        ", ".join([label, *(f"{one.name} {one.texts[index]}" for one in chart.series), note])
    )
    inside = (
        f'<span class="plot">{bars}</span><bdi class="name">{escape(label)}</bdi>'
        f'<small title="{escape(note)}" dir="auto">{escape(note)}</small>'
    )
    if chart.current is None:
        return f'<div class="group" role="img" aria-label="{spoken}">{inside}</div>'
    return (
        f'<button class="group" data-position="{escape(label)}" aria-label="Position {spoken}" '
        f'aria-current="{str(chart.current == index + 1).lower()}">{inside}</button>'
    )


def _words(block: Words) -> str:
    words = "".join(map(_word, block.words))
    return f'<div><h4>{escape(block.heading)}</h4><p class="words" dir="auto">{words}</p></div>'


def _word(word: Word) -> str:
    if not word.tip:
        return escape(word.text)
    kinds = {"lowers": word.strength < 0, "against": word.against, "in-span": word.in_span}
    return (
        f'<span class="{" ".join(kind for kind, holds in kinds.items() if holds)}" '
        f'style="--depth:{abs(word.strength):.2f}" title="{word.tip}">{escape(word.text)}</span>'
    )


def _tile(tile: Tile) -> str:
    tags = "".join(
        f'<span class="tag" aria-hidden="true" style="--x:{x:.1%};--y:{y:.1%}">'
        f"{escape(text)}</span>"
        for (x, y), text in reversed(tile.tags)
    )
    caption = tile.caption and (
        f"<figcaption><bdi>{escape(tile.caption)}</bdi> <small>{escape(tile.detail)}</small>"
        "</figcaption>"
    )
    return (
        f'<figure><h4>{escape(tile.title)}</h4><div class="picture">'
        f'<img src="{photo_address(tile.picture)}" alt="{escape(tile.alternative)}">{tags}</div>'
        f"{caption}</figure>"
    )
