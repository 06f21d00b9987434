"""ID against OOD, with an arrow from each baseline to its ALO twin (the paper's Fig. 1)."""

from collections.abc import Sequence
from functools import partial

from alo import naming
from alo.arms import ALO, BASELINE
from alo.experiments.evidence.effects import Comparison, id_and_ood
from alo.experiments.evidence.results import Results
from alo.report import wording
from alo.report.evidence.chart import ARM_KEYS, Chart, Panel, fitted_label, grouped
from alo.report.style import INK, RULE, Axes

_Pair = tuple[Comparison, Comparison]  # ID, OOD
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
        panels.append(Panel(title + wording.trained_on(first, ", "), draw, height, right=_LABELS))
    note = (
        "Up and to the right is better. Large marks are means, and faint ones are single seeds. "
        "An arrow runs from each baseline to its ALO twin; where the two marks overlap, ALO moved "
        "the model too little to draw one."
    )
    legend = [ARM_KEYS[BASELINE], ARM_KEYS[ALO]]
    return Chart("In distribution against out of distribution", note, legend, panels)


def _draw(pairs: Sequence[_Pair], axes: Axes) -> None:
    model = wording.namer([usual.series for usual, _ in pairs])
    moves = []
    for usual, ood in pairs:
        ends = []
        seeds = sorted(usual.effect.differences.keys() & ood.effect.differences.keys())
        for across, up in ((usual.baseline, ood.baseline), (usual.series, ood.series)):
            style = ARM_KEYS[across.arm].style
            each = [across.scores[seed] for seed in seeds], [up.scores[seed] for seed in seeds]
            axes.scatter(*each, s=12, color=style["color"], alpha=0.45, linewidths=0)
            ends.append((usual.paired_mean(across), ood.paired_mean(up)))
            axes.plot(*ends[-1], zorder=3, **style)
        backbone = naming.name(naming.BACKBONES, usual.series.setup.backbone)
        moves.append((model(usual.series).removeprefix(f"{backbone} "), ends[0], ends[1]))

    axes.margins(0.08)
    axes.set(xlim=_widened(*axes.get_xlim()), ylim=_widened(*axes.get_ylim()))
    metric = naming.METRICS[pairs[0][0].series.setup.task]
    for axis, one in zip((axes.xaxis, axes.yaxis), pairs[0], strict=True):
        axis.set_label_text(wording.capitalised(f"{metric}, {wording.split_with_role(one.series)}"))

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
