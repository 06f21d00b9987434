"""ID against OOD, with an arrow from each baseline to its ALO twin (the paper's Fig. 1)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from alo import naming
from alo.arms import ALO, BASELINE
from alo.experiments.evidence.effects import Comparison, id_and_ood
from alo.experiments.evidence.results import Results
from alo.report import wording
from alo.report.evidence.chart import ARM_KEYS, Chart, Panel, fitted_label, grouped
from alo.report.evidence.interactive import Plot, arrows_plot, dots
from alo.report.style import INK, RULE, Axes

_Pair = tuple[Comparison, Comparison]  # ID, OOD
_SIDES = ((ARM_KEYS[BASELINE], "baseline"), (ARM_KEYS[ALO], "series"))
_LABELS = 1.45  # inches, to the right of the plot
_LEAST_SPAN = 4.0  # points: a closer view would make noise look like a leap


def arrow_chart(results: Results) -> Chart:
    def panel_of(pair: _Pair) -> tuple:
        setup = pair[0].series.setup
        return setup.task, setup.train_split, setup.backbone

    panels = []
    for pairs in grouped(id_and_ood(results), panel_of):
        first = pairs[0][0].series
        backbone = naming.name(naming.BACKBONES, first.setup.backbone)
        title = f"{naming.TASKS[first.setup.task]}: {backbone}".removesuffix(": ")
        height = max(3.7, 1.2 + 0.25 * len(pairs))
        draw = partial(_draw, pairs)
        title += wording.trained_on(first, ", ")
        panels.append(Panel(title, draw, height, right=_LABELS, plot=partial(_plot, pairs)))
    note = (
        "Up and to the right is better. Large marks are means, and small ones are single seeds. "
        "A line runs from each baseline to its ALO twin; where the two marks overlap, ALO moved "
        "the model too little to draw one."
    )
    legend = [ARM_KEYS[BASELINE], ARM_KEYS[ALO]]
    return Chart("In distribution against out of distribution", note, legend, panels)


def _moves(pairs: Sequence[_Pair]) -> list[tuple[str, Any, Any]]:
    """Each model's name, and the mean places of its baseline and its twin."""
    model = wording.namer([usual.series for usual, _ in pairs])
    backbone = naming.name(naming.BACKBONES, pairs[0][0].series.setup.backbone)
    return [
        (
            model(usual.series).removeprefix(f"{backbone} "),
            (usual.paired_mean(usual.baseline), ood.paired_mean(ood.baseline)),
            (usual.paired_mean(usual.series), ood.paired_mean(ood.series)),
        )
        for usual, ood in pairs
    ]


def _seeds(pairs: Sequence[_Pair], side: str) -> list[tuple[float, float]]:
    return [
        (getattr(usual, side).scores[seed], getattr(ood, side).scores[seed])
        for usual, ood in pairs
        for seed in sorted(usual.effect.differences.keys() & ood.effect.differences.keys())
    ]


def _titles(pair: _Pair) -> list[str]:
    metric = naming.METRICS[pair[0].series.setup.task]
    return [wording.capitalised(f"{metric}, {wording.split_with_role(one.series)}") for one in pair]


def _plot(pairs: Sequence[_Pair]) -> Plot:
    moves, traces = _moves(pairs), []
    for place, (key, side) in enumerate(_SIDES):
        seeds = dots(
            key, [(x, y, None, f"One seed: {x:.1f}, {y:.1f}") for x, y in _seeds(pairs, side)]
        )
        seeds["marker"] |= {"size": 5, "opacity": 0.5}
        means: list[Any] = [(label, *ends[place]) for label, *ends in moves]
        marks = [(x, y, None, f"{label}, {key.label}: {x:.1f}, {y:.1f}") for label, x, y in means]
        traces += [seeds, dots(key, marks)]
    return arrows_plot(traces, moves, _titles(pairs[0]))


def _draw(pairs: Sequence[_Pair], axes: Axes) -> None:
    moves = _moves(pairs)
    for place, (key, side) in enumerate(_SIDES):
        if seeds := _seeds(pairs, side):
            xs, ys = zip(*seeds, strict=True)
            axes.scatter(xs, ys, s=12, color=key.colour, alpha=0.45, linewidths=0)
        axes.plot(*zip(*(ends[place] for _, *ends in moves), strict=True), zorder=3, **key.style)
    axes.margins(0.08)
    axes.set(xlim=_widened(*axes.get_xlim()), ylim=_widened(*axes.get_ylim()))
    axes.set(**dict(zip(("xlabel", "ylabel"), _titles(pairs[0]), strict=True)))

    moves.sort(key=lambda move: move[2][1])
    low, high = axes.get_ylim()
    heights = _spread([(end[1] - low) / (high - low) for _, _, end in moves])
    to_points = 72 / axes.figure.dpi
    for (label, start, end), height in zip(moves, heights, strict=True):
        drawn = axes.transData.transform(end) - axes.transData.transform(start)
        if abs(complex(*drawn)) * to_points > 7:
            arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 1}
            axes.annotate("", end, start, arrowprops=arrow, zorder=4)
        text, size = fitted_label(label, _LABELS - 0.15)
        axes.annotate(
            text,
            end,
            (1.04, height),
            textcoords="axes fraction",
            size=size,
            color=INK,
            va="center",
            arrowprops={"arrowstyle": "-", "color": RULE, "relpos": (0, 0.5), "shrinkB": 5},
            zorder=1,
        )


def _widened(low: float, high: float) -> tuple[float, float]:
    extra = max(_LEAST_SPAN - (high - low), 0) / 2
    return low - extra, high + extra


def _spread(heights: Sequence[float]) -> list[float]:
    """Rising heights from 0 to 1, moved apart so that labels do not overlap."""
    gap = min(0.09, 1 / len(heights))
    placed: list[float] = []
    for index, height in enumerate(heights):
        lowest = placed[-1] + gap if placed else 0
        placed.append(min(max(height, lowest), 1 - gap * (len(heights) - 1 - index)))
    return placed
