"""Every view of a sweep: a chart and the table behind it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from alo.errors import UserError
from alo.experiments.evidence.results import Results
from alo.report.evidence import tables
from alo.report.evidence.arrows import arrow_chart
from alo.report.evidence.chart import Chart, chart_figure
from alo.report.evidence.forests import clipping_chart, control_chart, effect_chart
from alo.report.evidence.lags import lag_chart
from alo.report.evidence.priors import prior_chart
from alo.report.evidence.tables import FIXED_TABLES, SWEEP_TABLES
from alo.report.sheets import Sheet
from alo.report.style import FORMATS, figure_bytes
from alo.storage import replacing


@dataclass(frozen=True)
class View:
    label: str
    make_chart: Callable[[Results], Chart]
    make_table: Callable[[Results], Sheet]
    needs: str

    def table(self, results: Results) -> Sheet:
        """Raises `UserError` if the sweep has nothing for this view, as does `chart`."""
        sheet = self.make_table(results)
        if not sheet.rows:
            raise UserError(f"This table has nothing to show here. The view needs {self.needs}.")
        return sheet

    def chart(self, results: Results) -> Chart:
        self.table(results)
        return self.make_chart(results)


_TWINS = "baseline and ALO runs that share seeds"

VIEWS = {
    "effects": View("ALO minus baseline", effect_chart, tables.effect_table, _TWINS),
    "id-ood": View(
        "ID against OOD", arrow_chart, tables.id_ood_table, f"{_TWINS}, on ID and OOD test sets"
    ),
    "controls": View(
        "Controls",
        control_chart,
        tables.control_table,
        "constant-gamma or shuffled-gamma runs that share seeds with a baseline",
    ),
    "priors": View(
        "Flipped priors",
        prior_chart,
        tables.prior_table,
        "a plain photo model and a blind or against-prior reference, on ID and OOD test sets",
    ),
    "lag": View("Lag", lag_chart, tables.lag_table, f"{_TWINS}, at two or more lags"),
    "clipping": View(
        "Clipping", clipping_chart, tables.clipping_table, f"{_TWINS}, in the study “clipping”"
    ),
    "every-test": View(
        "Every test set",
        partial(effect_chart, every_test=True),
        partial(tables.effect_table, every_test=True),
        _TWINS,
    ),
}


def export_all(results: Results, folder: Path) -> list[Path]:
    """Views that the sweep has no runs for, or too many to draw, are left out."""
    written = []

    def save(name: str, content: bytes) -> None:
        try:
            with replacing(folder / name) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            raise UserError(
                f"Cannot write in {folder} ({error.strerror}). Choose another."
            ) from None
        written.append(folder / name)

    sheets = {key: view.make_table(results) for key, view in VIEWS.items()}
    sheets |= {key: make(results) for key, (_, make) in SWEEP_TABLES.items()}
    sheets |= {key: make() for key, (_, make) in FIXED_TABLES.items()}
    for key, sheet in sheets.items():
        if sheet.rows:
            save(f"{key}.csv", sheet.csv().encode())
            save(f"{key}.tex", sheet.latex().encode())
    charts = {}
    for key, view in VIEWS.items():
        with suppress(UserError):
            charts[key] = view.chart(results)
    for key, chart in charts.items():
        figure = chart_figure(chart)
        for file_format in FORMATS:
            save(f"{key}.{file_format}", figure_bytes(figure, file_format))
    return written
