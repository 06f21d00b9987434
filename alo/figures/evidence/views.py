"""Every view of a sweep: a chart and the table behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from alo.errors import UserError
from alo.evidence import tables
from alo.evidence.results import Results
from alo.evidence.sheets import Sheet
from alo.figures.evidence.arrows import arrow_chart
from alo.figures.evidence.chart import Chart
from alo.figures.evidence.forests import clipping_chart, control_chart, effect_chart
from alo.figures.evidence.lags import lag_chart
from alo.figures.evidence.priors import prior_chart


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
