import json
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

from alo.experiments.evidence.reading import read_results
from alo.report.sheets import Column, Sheet
from app.evidence import drawing, tab
from tests.simulated_sweeps import small_rows, write_rows


def test_names_stay_as_typed_in_a_plot(tmp_path):
    name = "<b>it's</b>"
    results = read_results(write_rows(tmp_path / "a.csv", small_rows(method=name)))
    page = drawing.draw_chart(results, "effects")
    figure = json.loads(unescape(re.search("data-figure='([^']*)'", page)[1]))
    label = figure["layout"]["yaxis"]["ticktext"][0]
    assert "<b>" not in label, "Plotly would read it as markup"
    assert name in unescape(label).lower()
    assert "<style" not in page


def test_a_long_table_is_cut_and_says_so():
    page = drawing.draw_sheet(Sheet("t", [Column("a")], [["x"]] * 401))
    assert page.count("<td") == 400
    assert "400 of 401 rows" in page


def test_without_measured_results_the_papers_tables_still_show(monkeypatch):
    monkeypatch.setattr(tab, "shipped_results", lambda: None)
    assert "no measured results" in tab._show_verdict(None)[0]
    assert "no measured results" in tab._show_figure("effects", None)
    assert "78.82" in tab._show_table("paper-6", None)


def test_building_the_tab_reads_no_table_and_loads_no_plotting_or_statistics():
    script = """
import sys
import gradio as gr
from alo.experiments.evidence import reading
from alo.report.evidence import paper
from app import evidence, context
with gr.Blocks() as page:
    context.PageContext(page).fill("evidence", evidence.build)
print([name for name in ("matplotlib.figure", "scipy", "torch") if name in sys.modules],
      paper.paper_results.cache_info().misses + reading._read_once.cache_info().misses)
"""
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert done.stdout.strip() == "[] 0", done.stderr
