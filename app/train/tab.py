"""The tab's layout and events."""

import threading
import time
from collections.abc import Callable, Iterator
from html import escape
from typing import Any
from weakref import WeakValueDictionary

import gradio as gr

from alo.errors import UserError
from alo.figures.curves import curves_figure
from alo.lab.material import warm_up
from alo.lab.own_data import read_own_data
from alo.lab.plan import ARM_NAMES
from alo.lab.run_zip import load_twins, read_zip, write_zip
from alo.review.guests import as_guest

from .. import models
from ..downloads import download_buttons
from ..hub import Case, Hub
from ..messages import friendly
from . import allowance, data_view, run_view
from .bench import Bench
from .charts import draw_curves
from .controls import OWN, TRUNK, Controls, plan_of, usual_values, values_of, world_of
from .presets import PRESETS

_FRAME_SECONDS = 0.25
_QUIET: dict[str, Any] = {"show_progress": "hidden"}
_SCROLL_TO_RUN = """() => {
    const views = document.getElementById("train-views");
    if (views.getBoundingClientRect().top > innerHeight / 2) views.scrollIntoView();
}"""

Updates = dict[Any, Any]


def build(hub: Hub) -> None:
    TrainTab(hub)


class TrainTab:
    """Callbacks take and return values by component."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.bench = gr.State(Bench())
        self._benches: WeakValueDictionary[str | None, Bench] = WeakValueDictionary()
        with gr.Row(elem_id="train"):
            with gr.Column(scale=0, min_width=310, elem_id="train-controls"):
                self._lay_out_controls()
            with gr.Column(min_width=320), gr.Tabs(elem_id="train-views") as self.views:
                with gr.Tab("Data", id="data"):
                    self._lay_out_data()
                with gr.Tab("Run", id="run"):
                    self._lay_out_run()
        self._connect_settings()
        self._connect_runs()

    def _lay_out_controls(self) -> None:
        with gr.Row(elem_id="train-buttons"):
            self.train = gr.Button("Train", variant="primary", min_width=0, scale=2)
            self.stop = gr.Button("Stop", interactive=False, min_width=0)
        choices = [(preset.title, key) for key, preset in PRESETS.items()]
        self.preset = gr.Dropdown(choices, label="Preset", filterable=False)
        self.watch = _html(_aside(next(iter(PRESETS.values())).watch))
        self.controls = Controls()
        self.restore = gr.UploadButton("Upload an earlier run’s zip", size="sm")
        allowed = allowance.current()
        _html(_aside(f"Limits: {allowed.steps:,} steps and {allowed.minutes} minutes a run."))
        for name, component in self.controls.by_name.items():
            self.hub.share(f"train_{name}", component)

    def _lay_out_data(self) -> None:
        self.upload = gr.UploadButton("Upload questions", file_count="multiple", visible=False)
        self.data = _html("", "train-data")

    def _lay_out_run(self) -> None:
        self.curves = _html(run_view.NO_RUN, "train-curves")
        self.overlay = gr.CheckboxGroup(label="Lay earlier runs over this one", visible=False)
        with gr.Row(visible=False, elem_id="train-after") as self.after:
            self.open = gr.Button("Open the twins in the comparison", size="sm", min_width=0)
            makers = {"zip": _zip, "png": _figure, "svg": _figure}
            download_buttons("alo-run", makers, [self.bench])
        self.specimens = _html("", "train-specimens")
        self.commands = _html("", "train-commands")

    def _connect_settings(self) -> None:
        by_name, hub = self.controls.by_name, self.hub
        inputs = {self.bench, *self.controls.components}
        self._settings_outputs = [
            *self.controls.components,
            *(self.views, self.upload, self.data, self.preset, self.watch),
        ]

        def on(trigger: Any, callback: Callable[..., Updates], *more: Any) -> None:
            trigger(
                friendly(callback),
                inputs | set(more),
                self._settings_outputs,
                trigger_mode="always_last",
                **_QUIET,
            )

        on(hub.tab["train"].select, self._arrive)
        on(hub.loaded.change, self._apply_link)
        on(self.preset.input, self._choose_preset, self.preset)
        on(by_name["data"].input, self._choose_data)
        on(by_name["optimiser"].input, self._choose_optimiser)
        on(self.upload.upload, self._read_data, self.upload)
        for name in ("plant", "start"):
            on(by_name[name].input, lambda given: self._change(given, {}))
        dials = {by_name[name] for name in ("data", "bias", "sentence")}
        gr.on(
            [by_name["bias"].input, by_name["sentence"].input],
            friendly(self._turn_dial),
            dials,
            [self.views, self.data],
            trigger_mode="always_last",
            **_QUIET,
        )
        # Once a setting is changed by hand, the preset's name and advice no longer hold.
        gr.on(
            [component.input for component in self.controls.components],
            None,
            None,
            [self.preset, self.watch],
            js="() => [null, '']",
        )

    def _connect_runs(self) -> None:
        inputs = {self.bench, *self.controls.components}
        shown = [self.curves, self.specimens, self.commands, self.overlay, self.after, self.open]
        shown += [self.train, self.stop]
        started = self.train.click(friendly(self._start), inputs, self.views, **_QUIET)
        restored = self.restore.upload(
            friendly(self._restore), inputs | {self.restore}, self._settings_outputs, **_QUIET
        )
        for event in (started, restored):
            event.success(None, js=_SCROLL_TO_RUN)
            event.success(
                self._follow,
                self.bench,
                shown,
                concurrency_limit=None,
                trigger_mode="multiple",
                **_QUIET,
            )
        self.stop.click(lambda bench: bench.stop(), self.bench, queue=False, **_QUIET)
        self.hub.page.unload(self._leave)
        self.overlay.input(
            _lay_over, [self.bench, self.overlay], self.curves, trigger_mode="always_last", **_QUIET
        )
        own = self.hub.own_models
        kept = self.open.click(friendly(_keep_twins), [self.bench, own], own, **_QUIET)
        self.hub.open_case(kept.success, _case, [self.bench])

    def _change(self, given: Updates, changes: dict[str, Any], view: str = "") -> Updates:
        values, own = self.controls.named(given), given[self.bench].own_data
        updates = self.controls.updates(changes, values, own)
        values |= changes
        is_own = values["data"] == OWN
        return updates | {
            self.upload: gr.update(visible=is_own),
            self.data: data_view.draw_own(own)
            if is_own
            else data_view.draw_world(world_of(values)),
            self.views: gr.update(selected=view) if view else gr.skip(),
        }

    def _arrive(self, given: Updates) -> Updates:
        threading.Thread(target=warm_up, name="warm-up of the lab").start()
        return self._change(given, {})

    def _apply_link(self, given: Updates, request: gr.Request) -> Updates:
        query = dict(request.query_params)
        if query.get("tab") != "train" and not any(key.startswith("train_") for key in query):
            return {self.data: gr.skip()}
        values = self.controls.named(given)
        known = [k for k, one in PRESETS.items() if values_of(one.plan).items() <= values.items()]
        return self._arrive(given) | self._name_preset(next(iter(known), None))

    def _choose_preset(self, given: Updates) -> Updates:
        if (key := given[self.preset]) is None:
            return {self.watch: ""}
        return self._change(given, values_of(PRESETS[key].plan), "data") | self._name_preset(key)

    def _name_preset(self, key: str | None) -> Updates:
        return {self.preset: key, self.watch: _aside(PRESETS[key].watch) if key else ""}

    def _choose_data(self, given: Updates) -> Updates:
        usual = usual_values(self.controls.named(given), given[self.bench].own_data)
        return self._change(given, usual | {"start": TRUNK}, "data")

    def _choose_optimiser(self, given: Updates) -> Updates:
        usual = usual_values(self.controls.named(given), given[self.bench].own_data)
        return {self.controls.by_name[name]: usual[name] for name in ("rate", "steps")}

    def _turn_dial(self, given: Updates) -> Updates:
        if (values := self.controls.named(given))["data"] == OWN:
            return {self.data: gr.skip()}
        page = data_view.draw_world(world_of(values))
        return {self.data: page, self.views: gr.update(selected="data")}

    def _read_data(self, given: Updates, request: gr.Request) -> Updates:
        allowed, bench = allowance.current(), self._seat(given, request)
        files = given[self.upload] or []
        bench.own_data = read_own_data(files, allowed.rows, allowed.photos, allowed.unpacked_bytes)
        return self._choose_data(given)

    def _start(self, given: Updates, request: gr.Request) -> Any:
        bench = self._seat(given, request)
        bench.start(plan_of(self.controls.named(given), bench.own_data))
        return gr.update(selected="run")

    def _restore(self, given: Updates) -> Updates:
        allowed = allowance.current()
        if not given[self.restore]:
            raise UserError("Choose a zip that was downloaded from this tab.")
        outcome = read_zip(given[self.restore], allowed.unpacked_bytes, allowed.steps)
        given[self.bench].show(outcome)
        values = {} if outcome.plan.settings.data else values_of(outcome.plan)
        shared = self.hub.links.settings
        offered = {k: value for k, value in values.items() if shared[f"train_{k}"].accepts(value)}
        return self._change(given, offered, "run") | self._name_preset(None)

    def _follow(self, bench: Bench) -> Iterator[Updates]:
        """Send what has changed, a few times a second, until the run ends or gives way."""
        outcome, answers = bench.outcome, None
        sent: dict[Any, Any] = {}
        while outcome and outcome is bench.outcome:
            ended = bool(outcome.ending)
            frame = self._frame(bench, ended)
            if outcome.answers is not answers:
                answers = outcome.answers
                frame[self.specimens] = run_view.draw_specimens(outcome)
            changed = {key: value for key, value in frame.items() if sent.get(key) != value}
            sent |= {key: v.copy() if isinstance(v, dict) else v for key, v in changed.items()}
            yield changed or {self.curves: gr.skip()}
            if ended:
                return
            time.sleep(_FRAME_SECONDS)

    def _frame(self, bench: Bench, ended: bool) -> Updates:
        assert bench.outcome
        earlier = [(f"Run {n}: {one.plan.describe()}", n) for n, one in bench.earlier.items()]
        return {
            self.curves: _draw_run(bench),
            self.commands: run_view.draw_commands(bench.outcome) if ended else "",
            self.overlay: gr.update(choices=earlier, value=bench.overlaid, visible=bool(earlier)),
            self.after: gr.update(visible=ended and bench.outcome.steps_done > 0),
            self.open: gr.update(interactive=bench.outcome.has_twins),
            self.train: gr.update(value="Train" if ended else "Restart"),
            self.stop: gr.update(interactive=not ended),
        }

    def _seat(self, given: Updates, request: gr.Request) -> Bench:
        """Note whose bench this is: when a tab closes, Gradio tells only its session."""
        self._benches[request.session_hash] = given[self.bench]
        return given[self.bench]

    def _leave(self, request: gr.Request) -> None:
        if bench := self._benches.get(request.session_hash):
            bench.leave()


def _draw_run(bench: Bench) -> str:
    if not (outcome := bench.outcome):
        return run_view.NO_RUN
    status = run_view.draw_status(outcome, bench.number, bench.place)
    return status + draw_curves(outcome, bench.laid_over) + run_view.draw_footnote(outcome)


def _lay_over(bench: Bench, numbers: list[int]) -> str:
    bench.overlay(numbers)
    return _draw_run(bench)


def _zip(bench: Bench) -> bytes:
    return write_zip(bench.ended(), list(bench.laid_over.values()))


def _figure(bench: Bench) -> Any:
    return curves_figure(bench.ended(), list(bench.laid_over.values()))


def _labels(bench: Bench) -> tuple[str, str]:
    return f"Run {bench.number}: {ARM_NAMES['baseline']}", f"Run {bench.number}: {ARM_NAMES['alo']}"


def _keep_twins(bench: Bench, own: models.OwnModels) -> dict[str, Any]:
    twins = zip(_labels(bench), load_twins(bench.ended()).values(), strict=True)
    return models.with_models(own, {label: as_guest(model, label) for label, model in twins})


def _case(bench: Bench) -> Case | None:
    for one in bench.ended().specimens[-1:]:
        if isinstance(one.subject, str):
            return Case(one.question, passage=one.subject, models=_labels(bench))
        return Case(one.question, photo=one.subject, models=_labels(bench))
    return None


def _html(value: str, name: str | None = None) -> gr.HTML:
    return gr.HTML(value, elem_id=name, apply_default_css=False, js_on_load="")


def _aside(text: str) -> str:
    return f'<p class="aside">{escape(text)}</p>'
