import base64
import os
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_tour_runs_and_each_result_displays_itself(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "examples" / "tour.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [one for cell in notebook.cells for one in cell.get("outputs", ())]
    *pictures, table = [one.data for one in outputs if one.output_type == "execute_result"]
    assert len(pictures) == 5
    for number, shown in enumerate(pictures):
        picture = base64.b64decode(shown["image/png"])
        assert picture.startswith(b"\x89PNG")
        if folder := os.environ.get("ALO_SCREENSHOTS"):
            Path(folder, f"tour-{number}.png").write_bytes(picture)
    assert pictures[3]["text/plain"].startswith("damp-rises: step 150 of 150, ID ")
    assert "<table" in table["text/html"]
