"""The Passages tab: where two readers find the answer in the same passage."""

from typing import Any

import gradio as gr

from alo.data.example_inputs import ExamplePassage, example_passages

from . import models, widgets
from .columns import Columns, again
from .context import PageContext
from .picker import Picker


def build(context: PageContext) -> None:
    examples = example_passages()
    first = next(iter(examples.values()))
    with gr.Row(elem_classes="controls"):
        with gr.Column(scale=3, min_width=300):
            passage = gr.Textbox(
                first.passage,
                label="Passage",
                placeholder="Type or paste a passage",
                lines=4,
                max_lines=8,
                autoscroll=False,
                elem_id="passage",
            )
            with gr.Row(elem_classes="ask"):
                question = gr.Textbox(first.question, label="Question", max_lines=1, min_width=200)
                ask = gr.Button("Compare", variant="primary", scale=0, min_width=0)
        with gr.Column(scale=2, min_width=300):
            choices = [(_label(one), key) for key, one in examples.items()]
            example = widgets.dropdown("Example", choices)
            picker = Picker("text", context.own_models)
    columns = context.passages = Columns(picker, passage, question, context.own_models)
    columns.compare_on([ask.click, passage.submit, context.tab["passages"].select])

    def load(key: str | None) -> Any:
        return (examples[key].passage, examples[key].question, again()) if key else gr.skip()

    def example_shown(shown: tuple | None) -> str | None:
        keys = {(one.passage, one.question): key for key, one in examples.items()}
        return keys.get(shown[:2]) if shown else None

    example.input(load, example, [passage, question, columns.request])
    columns.shown.change(example_shown, columns.shown, example)
    context.loaded.change(picker.show, [picker.left, picker.right], picker.outputs)
    context.share("passage", passage)
    context.share("question", question)
    context.share("left", picker.left, models.shipped("text"))
    context.share("right", picker.right, models.shipped("text"))


def _label(example: ExamplePassage) -> str:
    return f"{example.title}: answer in sentence {example.sentence}"
