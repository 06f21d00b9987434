"""Every figure and table of a sweep, saved into one folder."""

from contextlib import suppress
from pathlib import Path

from alo.errors import UserError
from alo.evidence.results import Results
from alo.evidence.tables import FIXED_TABLES, SWEEP_TABLES
from alo.figures.evidence.chart import chart_figure
from alo.figures.evidence.views import VIEWS
from alo.figures.style import FORMATS, figure_bytes
from alo.storage import replacing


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
