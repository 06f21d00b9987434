"""The Lesson tab. It is sent once; the browser walks it, and asks only to open a case."""

from functools import cache
from typing import Any

import gradio as gr

from alo.data.example_inputs import own_examples
from alo.errors import UserError
from alo.report.lesson.step import Opening, Step

from .. import warmup, widgets
from ..context import Case, PageContext
from ..drawing.notices import draw_notice
from .drawing import draw_lesson, script

_START = "runLesson(element, trigger);"


def build(context: PageContext) -> None:
    step = gr.Number(1, minimum=1, maximum=99, precision=0, visible=False)
    drawn = gr.State(False)
    opening = '<p class="waiting" role="status">Opening the lesson…</p>'
    view = widgets.html(opening, "lesson", script=script() + _START)
    context.tab["lesson"].select(_draw, [step, drawn], [view, drawn], concurrency_limit=8)
    current = "() => +document.querySelector('#lesson .lesson').dataset.step"
    view.input(None, None, step, js=current, trigger_mode="multiple")
    context.open_case(view.submit, _case)
    context.share("step", step)


@cache
def _lesson(with_photos: bool) -> tuple[list[Step], str]:
    """The steps, and what kept any from being made. A lecturer's photos need the detector."""
    from alo.report.lesson.own import own_steps
    from alo.report.lesson.script import lesson_steps

    steps: list[Step] = []
    try:
        steps += lesson_steps()
        if own_examples():
            warmup.wait("text")
            steps += own_steps(with_photos)
    except UserError as error:
        return steps, str(error)
    return steps, ""


def _has_detector() -> bool:
    """Loading it takes seconds, and is worth the wait. Its download may take minutes."""
    if all(one.passage for one in own_examples()):
        return True
    warmup.wait("text")
    return not any(now.trunk for now in warmup.waiting("image"))


def _draw(number: int | None, drawn: bool) -> Any:
    if drawn:  # coming back from another tab must not hide what was revealed
        return gr.skip()
    steps, fault = _lesson(_has_detector())
    notice = draw_notice(fault) if fault else ""
    return notice + (draw_lesson(steps, _button, number or 1) if steps else ""), True


def _button(opening: Opening, name: str, label: str) -> str:
    target = f'data-case="{name}"' if opening.case else f'data-tab="{opening.tab}"'
    return f'<button class="opening" {target}>{label}</button>'


def _case(click: gr.EventData) -> Case:
    openings = {
        f"{number}.{place}": opening
        for number, step in enumerate(_lesson(_has_detector())[0], 1)
        for place, opening in enumerate(step.openings)
    }
    opening = openings.get(str(click.case))
    if opening is None or opening.case is None:
        raise UserError("The lesson has no such case. Reload the page.")
    case = opening.case
    return Case(case["question"], case.get("passage"), case.get("photo"), opening.models)
