"""Ranked answers as bars. The track is always 0 to 100%, so all columns share one scale."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from alo.report.labels import percent


def draw_bars(answers: Sequence[Mapping[str, Any]], notes: Sequence[str] = ()) -> str:
    """`answers` have `text` and `probability`. A note goes beside the answer of the same place."""
    rows = []
    for rank, answer in enumerate(answers, 1):
        note = f'<span class="bar-note">{escape(notes[rank - 1])}</span>' if notes else ""
        share = answer["probability"]
        rows.append(
            f'<li data-rank="{rank}"><span class="rank" aria-hidden="true">{rank}</span>'
            f'<span class="bar-label"><bdi class="answer">{escape(answer["text"])}</bdi> {note}'
            f'</span><span class="bar-value">{escape(percent(share))}</span>'
            f'<span class="track"><span style="width:{100 * share:.1f}%"></span></span></li>'
        )
    return f'<ol class="bars" aria-label="Likeliest answers">{"".join(rows)}</ol>'
