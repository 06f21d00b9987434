"""What a step shows: a case, or a small chart. Charts are HTML, so that their type scales."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from alo.data.example_inputs import example_photos
from alo.data.photos import open_photo
from alo.report.labels import percent
from alo.report.lesson.step import Asked, Effects, Listing, Losses, Reply, Scores
from alo.report.marks import mark_passage
from alo.report.wording import signed, why_no_interval

from ..drawing.photo import photo_address


def draw_figure(figure: Asked | Scores | Losses | Effects) -> str:
    match figure:
        case Asked():
            return _asked(figure)
        case Scores():
            return _scores(figure)
        case Losses():
            return _losses(figure)
        case Effects():
            return _effects(figure)


def draw_listing(listing: Listing, openings: Sequence[str]) -> str:
    rows = []
    for row, opening in zip(listing.rows, openings, strict=True):
        said = "".join(
            f'<p class="after {_arm(reply)}"><b>{reply.title} {"✗✓"[reply.best["right"]]}</b> '
            f"<bdi>{escape(reply.best['text'])}</bdi></p>"
            for reply in row.replies
        )
        rows.append(
            f"<li><h4><bdi>{escape(row.question)}</bdi> <small>Right answer: "
            f"<bdi>{escape(row.answer)}</bdi></small></h4>{opening or '<span></span>'}"
            f"<div>{said or f'<p role=alert>{escape(row.fault)}</p>'}</div></li>"
        )
    return f'<ol class="listing" tabindex="0">{"".join(rows)}</ol>'


def _asked(asked: Asked) -> str:
    case = asked.case
    kind = "passage" if "passage" in case else "photo"
    subject = (
        _passage(case["passage"], asked.replies) if kind == "passage" else _photo(case["photo"])
    )
    return (
        f'<div class="put"><h3><bdi>{escape(case["question"])}</bdi></h3>'
        f"<p>Right answer: <bdi>{escape(case['answer'])}</bdi></p></div>"
        f'<div class="on-{kind}">{subject}'
        f'<div class="replies">{"".join(map(_reply, asked.replies))}</div></div>'
    )


def _passage(passage: str, replies: Sequence[Reply]) -> str:
    marked = [reply for reply in replies if reply.marked]
    lines = []
    for sentence in mark_passage(passage, [reply.best for reply in marked]):
        pieces = (
            f'<mark class="{_arm(marked[piece.ranks[0] - 1])}">{escape(piece.text)}</mark>'
            if piece.ranks
            else escape(piece.text)
            for piece in sentence.pieces
        )
        lines.append(f'<li><span dir="auto">{"".join(pieces)}</span></li>')
    return f'<ol class="lines">{"".join(lines)}</ol>'


def _photo(key: str) -> str:
    photo = example_photos()[key]
    return (
        f'<figure><img src="{_address(photo.path)}" alt="{escape(photo.description)}">'
        f"<figcaption>{escape(photo.credit)}</figcaption></figure>"
    )


@cache
def _address(path: Path) -> str:
    return photo_address(open_photo(path), side=720)


def _reply(reply: Reply) -> str:
    best: Mapping[str, Any] = reply.best
    place = f", sentence&nbsp;{best['sentence']}" if "sentence" in best else ""
    return (
        f'<section class="reply {_arm(reply)}"><h4>{escape(reply.title)}</h4>'
        '<span class="before" aria-hidden="true">?</span><div class="after">'
        f'<bdi class="said">{escape(best["text"])}</bdi>'
        f"<p><b>{'✓ Right' if best['right'] else '✗ Wrong'}</b> "
        f"{escape(percent(best['probability']))} sure{place}</p></div></section>"
    )


def _arm(reply: Reply) -> str:
    return "alo" if reply.alo else "baseline"


def _scores(scores: Scores) -> str:
    def bar(role: str, score: float) -> str:
        return (
            f'<p class="{role.lower()}"><small>{role}</small> '
            f'<span class="{"after" * (role == "OOD")}"><i style="width:{score}%"></i>'
            f"{score:.1f}</span></p>"
        )

    rows = "".join(
        f"<div><h4>{escape(kind)}</h4>{bar('ID', usual)}{bar('OOD', changed)}</div>"
        for kind, (usual, changed) in scores.rows.items()
    )
    return f'{_heading(scores.title)}<div class="score-pairs baseline">{rows}</div>'


def _losses(run: Losses) -> str:
    tallest, columns = max(run.losses), []
    for step, (loss, gamma) in enumerate(zip(run.losses, run.gammas, strict=True), run.first):
        named = step in (run.asked - 1, run.asked)
        columns.append(
            f'<div class="{"named" * named}"><span style="height:{loss / tallest:.1%}">'
            + f"<b>{loss:.2f}</b>" * named
            + f'<i class="after" style="height:{gamma:.1%}"></i></span>'
            f'<small class="after">{f"{gamma:.2f}".replace("1.00", "≈1")}</small></div>'
        )
    last = run.first + len(run.losses) - 1
    described = ", ".join(f"{loss:.2f}" for loss in run.losses)
    key = (
        '<p class="key"><span><i></i>Loss</span> <span class="after alo"><i></i>γ × loss, '
        "with γ below</span></p>"
    )
    return (
        _heading(f"Training steps {run.first:,} to {last:,}", key)
        + f'<div class="losses alo" role="img" aria-label="The losses: {described}">'
        f"{''.join(columns)}</div>"
    )


def _effects(effects: Effects) -> str:
    """A forest plot whose middle is zero."""
    values = [
        value
        for effect, dots in effects.rows.values()
        for value in (*dots, *(effect.interval or ()))
    ]
    reach = math.floor(1.05 * max(map(abs, values), default=0)) + 1  # whole points, at least one

    def at(value: float) -> float:
        return round(50 + 50 * value / reach, 1)

    rows = []
    for label, (effect, dots) in effects.rows.items():
        marks = [f'<i class="dot" style="left:{at(one)}%"></i>' for one in dots]
        span = why_no_interval(effect)
        if effect.interval:
            low, high = effect.interval
            marks.append(
                f'<i class="interval" style="left:{at(low)}%;right:{100 - at(high):.1f}%"></i>'
            )
            span = f"{signed(low)} to {signed(high)}"
        marks.append(f'<i class="mean" style="left:{at(effect.mean)}%"></i>')
        rows.append(
            f"<h4>{escape(label)}</h4>"
            f'<div class="axis"><div class="after">{"".join(marks)}</div></div>'
            f'<p class="after"><b>{signed(effect.mean)}</b> <small>{span}</small></p>'
        )
    return (
        _heading("ALO minus baseline, in points out of 100")
        + f'<div class="effects alo">{"".join(rows)}<span></span>'
        f'<p class="sides"><span>−{reach} worse</span> 0 <span>better +{reach}</span></p></div>'
        f'<p class="key after">{escape(effects.legend)}</p>'
    )


def _heading(title: str, beside: str = "") -> str:
    return f'<div class="put"><h3>{escape(title)}</h3>{beside}</div>'
