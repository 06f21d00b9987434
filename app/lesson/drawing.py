"""The whole lesson as HTML. What has the class `after` shows once its step is revealed."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from string import ascii_uppercase

from alo.report.labels import percent
from alo.report.lesson.step import Frequency, Listing, Opening, Step

from .figures import draw_figure, draw_listing

# From an opening, its name such as `3.0`, and its escaped label, to a button or a link.
DrawOpening = Callable[[Opening, str, str], str]

_LABELLED_UP_TO = 9  # steps; more are told apart by number alone


def script() -> str:
    return Path(__file__).with_name("lesson.js").read_text("utf-8")


def draw_lesson(steps: Sequence[Step], draw_opening: DrawOpening, current: int = 1) -> str:
    current = min(current, len(steps))
    stops = "".join(
        f'<button data-go="{number}" aria-current="{"step" if number == current else "false"}" '
        f'title="{escape(step.label)}"><b>{number}</b> <span>{escape(step.label)}</span></button>'
        for number, step in enumerate(steps, 1)
    )
    pages = "".join(
        _draw_step(step, number, number == current, draw_opening)
        for number, step in enumerate(steps, 1)
    )
    crowded = " crowded" * (len(steps) > _LABELLED_UP_TO)
    return (
        f'<div class="lesson" data-step="{current}">'
        f'<nav class="stops{crowded}" aria-label="Steps of the lesson">{stops}</nav>'
        f'<div class="steps" aria-live="polite">{pages}</div><div class="remote">'
        '<button data-do="present" title="Full screen" aria-label="Full screen"></button>'
        f'<button data-do="back"{" disabled" * (current == 1)}>Back</button>'
        '<button data-do="forward">Reveal</button></div></div>'
    )


def _draw_step(step: Step, number: int, is_current: bool, draw_opening: DrawOpening) -> str:
    terms = "".join(
        f"<p><dfn>{escape(term)}</dfn>: {escape(meaning)}</p>"
        for term, meaning in step.terms.items()
    )
    choices = "".join(
        f'<button aria-pressed="false"{" data-outcome" * (place == step.outcome)}>'
        f"<b>{ascii_uppercase[place]}</b> <bdi>{escape(choice)}</bdi>"
        + ' <span class="after">✓ happened</span>' * (place == step.outcome)
        + "</button>"
        for place, choice in enumerate(step.choices)
    )
    buttons = [
        draw_opening(opening, f"{number}.{place}", escape(opening.label))
        for place, opening in enumerate(step.openings)
    ]
    if isinstance(step.figure, Listing):
        figure, openings = draw_listing(step.figure, buttons), ""
    else:
        figure, openings = draw_figure(step.figure), "".join(buttons)
    return (
        f'<article class="step"{" hidden" * (not is_current)}><div class="setting">'
        f"<h2><bdi>{escape(step.title)}</bdi></h2><p>{escape(step.setting)}</p>"
        f'<div class="terms">{terms}</div></div>'
        f'<div class="figure">{figure}</div>'
        f'<div class="predict"><h3>{escape(step.prompt)}</h3>'
        f'<div class="choices" role="group" aria-label="Your prediction">{choices}</div></div>'
        f'<div class="why after"><p>{escape(step.explanation)}</p>'
        f'<div class="openings">{openings}</div></div>'
        f"{_draw_frequency(step.frequency, step.source)}</article>"
    )


def _draw_frequency(frequency: Frequency | None, source: str) -> str:
    counted = ""
    if frequency:
        counted = (
            f'<p class="rate"><b>{escape(percent(frequency.share))}'
            f"<small>{frequency.fraction}</small></b> "
            f"<span>{escape(frequency.sentence)}</span></p>"
        )
    return f'<div class="how-often after">{counted}<p class="source">{escape(source)}</p></div>'
