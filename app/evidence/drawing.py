"""The verdict, charts and tables as HTML. All text from a table is escaped."""

from functools import lru_cache
from html import escape

import gradio as gr

from alo.experiments.evidence.results import Results
from alo.report.evidence.chart import Chart, Key, Panel
from alo.report.evidence.paper import paper_summary
from alo.report.evidence.verdict import verdict
from alo.report.evidence.views import VIEWS
from alo.report.sheets import Column, Sheet
from alo.report.style import INK, MUTED
from alo.report.wording import counted

from .. import widgets
from ..plots import HOW_TO_LOOK, draw_plot, draw_switch

MAX_SHOWN_ROWS = 400
# These follow the page into the dark. The arms' colours read well on both.
_SHADES = {INK: "var(--ink)", MUTED: "var(--muted)"}
_SHAPES = {"o": "round", "s": "square", "D": "diamond", "^": "triangle"}


def section(html: str, name: str) -> gr.HTML:
    return widgets.html(html, f"evidence-{name}", "evidence")


@lru_cache(maxsize=8)
def draw_verdict(results: Results, own_name: str | None) -> str:
    found = verdict(results)
    runs = {(one.runs[1:], seed) for one in results.series for seed in one.scores}
    source = f"your table, {own_name}" if own_name else "our sweep"
    findings = "".join(
        f"<div><dt>{one.question}</dt><dd>{escape(one.sentence)}</dd></div>"
        for one in found.findings
    )
    return (
        f'<section class="verdict" data-outcome="{found.outcome}">'
        f"<p>Does ALO help? Computed from {counted(len(runs), 'run')} in {escape(source)}.</p>"
        f"<h2>{escape(found.headline)}</h2><dl>{findings}</dl>"
        "<p>ID: in distribution, tested like the training data. OOD: out of distribution, where "
        f"the shortcut fails. {paper_summary()}</p></section>"
    )


@lru_cache(maxsize=24)
def draw_chart(results: Results, view: str) -> str:
    return draw_figure(VIEWS[view].chart(results))


def draw_figure(chart: Chart) -> str:
    return (
        f"<figure><figcaption><h2>{escape(chart.title)}</h2><p>{escape(chart.note)}</p>"
        f'<ul class="legend">{"".join(map(_draw_key, chart.keys))}</ul></figcaption>'
        f'<div class="panels">{"".join(map(_draw_panel, chart.panels))}</div>'
        f"<p>{HOW_TO_LOOK}</p></figure>"
    )


def draw_numbers(sheet: Sheet) -> str:
    return f"<details><summary>The numbers behind it</summary>{draw_sheet(sheet)}</details>"


def draw_sheet(sheet: Sheet) -> str:
    def line(tag: str, cells: list[str]) -> str:
        pairs = zip(sheet.columns, cells, strict=True)
        drawn = (f'<{tag} class="{_classes(one)}">{escape(cell)}</{tag}>' for one, cell in pairs)
        return f"<tr>{''.join(drawn)}</tr>"

    note, title = sheet.note, escape(sheet.title)
    if len(sheet.rows) > MAX_SHOWN_ROWS:
        note += f" The first {MAX_SHOWN_ROWS} of {len(sheet.rows):,} rows; the download has all."
    head = line("th", [column.name for column in sheet.columns])
    body = "".join(line("td", cells) for cells in sheet.shown_rows()[:MAX_SHOWN_ROWS])
    prose = " prose-cells" * all(column.decimals is None for column in sheet.columns)
    return (
        f'<h3>{title}</h3><div class="sheet{prose}" role="region" tabindex="0" '
        f'aria-label="{title}"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
        f'<p class="table-note">{escape(note)}</p>'
    )


def _classes(column: Column) -> str:
    return ("words" if column.decimals is None else "number") + " from-paper" * column.from_paper


def _draw_key(key: Key) -> str:
    colour = _SHADES.get(key.colour, key.colour)
    shape = _SHAPES[key.marker] + " hollow" * (not key.filled)
    return draw_switch(
        key.label, f'<i class="{shape}" style="color: {colour}"></i>{escape(key.label)}'
    )


def _draw_panel(panel: Panel) -> str:
    plot = draw_plot(panel.plot(), panel.title, f"{5.4 * (panel.height - 0.42):.1f}em")
    return f'<div class="panel-card"><h3>{escape(panel.title)}</h3>{plot}</div>'
