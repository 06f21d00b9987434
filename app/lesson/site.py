"""The lesson and the evidence as plain files, for a host that runs no Python."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote, urlencode

from alo.errors import UserError
from alo.experiments.evidence.reading import SHIPPED_TABLES, shipped_results
from alo.report.evidence.tables import FIXED_TABLES
from alo.report.evidence.views import VIEWS
from alo.report.lesson.own import own_steps
from alo.report.lesson.script import lesson_steps
from alo.report.lesson.step import Opening
from alo.storage import shipped_folder

from .. import plots, theme
from ..evidence.drawing import draw_chart, draw_numbers, draw_sheet, draw_verdict
from ..sharing import MAX_QUERY_CHARACTERS, VERSION
from .drawing import draw_lesson, script

_PAGES = {"index.html": "Lesson", "evidence.html": "Evidence"}
_SPACE_HEADER = """---
title: ALO Lab lesson
sdk: static
app_file: index.html
license: mit
---

The lesson and the evidence of ALO Lab, written by `alo site`. Open `index.html`.
"""
# The address follows the step, so that a slide can link to one.
_START = """
const root = document.getElementById("lesson");
const step = () => root.firstElementChild.dataset.step;
const { go } = runLesson(root, () => history.replaceState(null, "", `#${step()}`));
(onhashchange = () => go(+location.hash.slice(1)))();
"""


def site_files(app_url: str = "") -> dict[str, bytes]:
    """Each file by its name. With `app_url`, every step opens its case in the app there."""
    lesson = draw_lesson([*lesson_steps(), *own_steps()], partial(_link, app_url))
    pages = {
        "index.html": f'<div id="lesson">{lesson}</div><script>{script()}{_START}</script>',
        "evidence.html": f'<div id="tab-evidence">{_sections(_evidence())}</div>'
        f"<script>{plots.script()}</script>",
    }
    files = {name: _page(name, body).encode() for name, body in pages.items()}
    return files | {
        **{name: (shipped_folder("assets") / name).read_bytes() for name in SHIPPED_TABLES},
        plots.LIBRARY: plots.library(),
        "icon.svg": (Path(__file__).parents[1] / "static" / "icon.svg").read_bytes(),
        "README.md": _SPACE_HEADER.encode(),
    }


def _page(name: str, body: str) -> str:
    links = "".join(
        f'<a href="{file}" aria-current="{"page" if file == name else "false"}">{title}</a>'
        for file, title in _PAGES.items()
    )
    shell = Template(Path(__file__).with_name("site.html").read_text("utf-8"))
    styles = theme.standalone_styles()
    return shell.substitute(title=_PAGES[name], styles=styles, links=links, body=body)


def _link(app_url: str, opening: Opening, _name: str, label: str) -> str:
    if opening.tab == "evidence":
        return f'<a class="opening" href="evidence.html">{label}</a>'
    query = {"v": VERSION, "tab": opening.tab}
    if (case := opening.case) and opening.models:
        subject, prefix = ("passage", "") if "passage" in case else ("photo", "photo_")
        keys = (f"{prefix}{key}" for key in ("question", "left", "right"))
        query[subject] = case[subject]
        query |= dict(zip(keys, (case["question"], *opening.models), strict=True))
    encoded = urlencode(query, quote_via=quote)
    if not app_url or len(encoded) > MAX_QUERY_CHARACTERS:
        return ""
    address = escape(f"{app_url.rstrip('/')}/?{encoded}")
    return f'<a class="opening" href="{address}" target="_blank" rel="noopener">{label}</a>'


def _evidence() -> list[str]:
    results = shipped_results()
    if results is None:
        raise UserError("This copy has no assets/results.csv, so there is no evidence to export.")
    parts = [draw_verdict(results, None)]
    for key, view in VIEWS.items():
        with suppress(UserError):  # the sweep has no runs for this view
            parts.append(draw_chart(results, key) + draw_numbers(view.table(results)))
    tables = "".join(
        f"<details><summary>{escape(label)}</summary>{draw_sheet(make())}</details>"
        for label, make in FIXED_TABLES.values()
    )
    links = " and ".join(f'<a href="{name}" download>{name}</a>' for name in SHIPPED_TABLES)
    download = f"<p>Every run’s scores are in {links}.</p>"
    return [*parts, f"<h2>Tables</h2>{download}{tables}"]


def _sections(parts: Sequence[str]) -> str:
    return "".join(f'<div class="evidence">{part}</div>' for part in parts)
