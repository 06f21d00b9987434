"""The page: a header, and tabs that are each filled by one module.

A tab, or a panel at the end of one, is a function `build(hub)` with one line in `_fill_tabs`.
It runs before the port opens, so it imports and computes nothing heavy: that waits for
`hub.tab[key].select`. Every event is made private here; only `api.py` names endpoints.

- `hub.tabs`, `hub.tab[key]`, `hub.page`: the Tabs, each Tab, and the Blocks.
- `hub.passages`, `hub.photos` (`columns.Columns`): give `.inputs` to a callback, and
  `.read(*values)` returns a `Query` with the passage or photo, the question and both models.
  `.shown.change` fires when a different comparison has been drawn.
- `hub.open_case(button.click, make_case, inputs)` opens a `hub.Case` in its comparison tab.
- `hub.own_models` is the visitor's State of label -> ticket, which the pickers offer. Set it to
  `models.with_models(old, new)`. `models.resolve(task, name, own)` turns a pick into a model.
- `hub.share(key, component)` puts a setting into "Copy link". `hub.loaded.change` fires once a
  visit, after a link's settings are in place.

Beside the hub: `downloads.download_buttons`, `messages.friendly`, `limits.current()` and the
pieces in `drawing/`. Every `.css` file under `app/` is served; `static/page.css` names the colours.
"""

import gradio as gr

from . import api, datasets, evidence, lesson, limits, passages, photos, probes, train
from .hub import Hub

_HEADING = (
    "<h1>ALO Lab</h1>"
    "<p>Watch models take shortcuts, and test whether Adaptive Loose Optimization (ALO) helps.</p>"
)


def _fill_tabs(hub: Hub) -> None:
    # The comparison tabs come first, as the others open cases in them.
    hub.fill("passages", passages.build)
    hub.fill("photos", photos.build)
    hub.fill("passages", probes.build_passages)
    hub.fill("photos", probes.build_photos)
    hub.fill("passages", datasets.text_panel)
    hub.fill("photos", datasets.photo_panel)
    hub.fill("lesson", lesson.build)
    hub.fill("train", train.build)
    hub.fill("datasets", datasets.build)
    hub.fill("evidence", evidence.build)


def build_page() -> gr.Blocks:
    allowed = limits.current()
    with gr.Blocks(
        title="ALO Lab",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(600, 60 * allowed.upload_minutes),
    ) as page:
        with gr.Row(elem_id="masthead"):
            gr.HTML(_HEADING, elem_id="heading", apply_default_css=False, js_on_load="")
            copy = gr.Button("Copy link", size="sm", scale=0, min_width=0, elem_id="copy-link")
            shade = gr.Button("Light or dark", size="sm", scale=0, min_width=0, elem_id="shade")
        shade.click(None, js="() => window.aloLab.switchShade()")
        hub = Hub(page)
        _fill_tabs(hub)
        hub.connect_links(copy)
        for event in page.fns.values():
            event.api_visibility = "private"
            # Gradio fires a State's `change` only after an event that went through the queue.
            if event.fn and any(isinstance(output, gr.State) for output in event.outputs):
                event.queue = True
        api.build()
    page.queue(max_size=allowed.waiting_requests, api_open=False)
    # Gradio looks for work 1,000 times a second, and takes the interpreter from the models.
    page._queue.sleep_when_free = 0.02
    page._queue.progress_update_sleep_when_free = 0.1
    return page
