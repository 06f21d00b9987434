import contextlib
import csv
import io
import json
import shlex
import shutil

import pytest

from alo.checkpoints.steps import read_steps
from alo.cli import main
from alo.experiments.sweep.workers import default_workers
from alo.settings import Settings

GRID = """
[[runs]]
task = "image"
steps = 6
batch = 8
limit = 48
test_limit = 40
vary.arm = ["shuffled-gamma", "baseline", "alo"]
"""


def alo(*words):
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        assert main([*map(str, words), "--json"]) == 0
    return json.loads(shown.getvalue())


def rows(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def folder_of(out, arm):
    return out / next(row["run"] for row in rows(out) if row["arm"] == arm)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    grid = tmp_path_factory.mktemp("sweep") / "grid.toml"
    grid.write_text(GRID)
    out = grid.parent / "out"
    assert alo("sweep", grid, "--out", out, "--workers", 2)["finished"] == 3
    return grid, out


def test_results_reads_the_table_and_pairs_the_twins(swept):
    found = alo("results", "--table", swept[1] / "results.csv")
    by_arm = {one["arm"]: one for one in found if one["test_split"] == "ood"}

    assert set(by_arm) == {"baseline", "alo", "shuffled-gamma"}
    difference = by_arm["alo"]["scores"][0] - by_arm["baseline"]["scores"][0]
    assert by_arm["alo"]["delta"] == pytest.approx(difference)


def test_a_control_uses_the_gammas_of_its_twin(swept):
    real, shuffled = (
        [record.gamma for record in read_steps(folder_of(swept[1], arm) / "steps.csv")]
        for arm in ("alo", "shuffled-gamma")
    )
    assert sorted(shuffled) == pytest.approx(sorted(real))


@pytest.mark.parametrize("arm", ["alo", "shuffled-gamma"])
def test_the_command_of_a_row_remakes_its_run(swept, tmp_path, monkeypatch, arm):
    row = next(r for r in rows(swept[1]) if (r["arm"], r["test_split"]) == (arm, "ood"))
    monkeypatch.chdir(tmp_path)
    alo(*shlex.split(row["command"])[3:])

    again, first = tmp_path / "runs" / row["run"], swept[1] / row["run"]
    score = json.loads((again / "manifest.json").read_text())["metrics"]["ood"]["score"]
    assert f"{score:.4f}" == row["score"]
    assert (again / "weights.safetensors").read_bytes() == (
        first / "weights.safetensors"
    ).read_bytes()


def test_finished_runs_are_skipped(swept):
    grid, out = swept
    written = {path: path.stat().st_mtime_ns for path in out.glob("*/manifest.json")}

    assert alo("sweep", grid, "--out", out)["rows"] == 6
    assert {path: path.stat().st_mtime_ns for path in written} == written


def test_a_part_does_not_replace_a_whole_table(swept, tmp_path):
    grid, out = swept[0], shutil.copytree(swept[1], tmp_path / "out")
    shutil.rmtree(folder_of(out, "baseline"))
    table = tmp_path / "table.csv"
    table.write_text("whole")

    assert alo("sweep", grid, "--out", out, "--dry-run") == {"finished": 2, "left": 1}
    assert alo("sweep", grid, "--out", out, "--table", table, "--minutes", 1e-6)["left"] == 1
    assert table.read_text() == "whole"


def test_a_table_is_added_to_without_the_folders_of_its_runs(swept, tmp_path):
    grid, out = swept[0], shutil.copytree(swept[1], tmp_path / "out")
    whole, table = (out / "results.csv").read_text(), tmp_path / "table.csv"
    table.write_text("".join(line for line in whole.splitlines(True) if ",baseline," not in line))
    for arm in ("alo", "shuffled-gamma"):
        shutil.rmtree(folder_of(out, arm))
    adding = ("sweep", grid, "--table", table, "--add")

    assert alo(*adding, "--out", tmp_path / "new", "--dry-run") == {"finished": 2, "left": 1}
    assert alo(*adding, "--out", out)["left"] == 0
    assert table.read_text() == whole
    assert len(list(out.glob("*/manifest.json"))) == 1


@pytest.mark.parametrize("study", [" main ", "Main"])
def test_adding_knows_a_study_however_it_is_typed(swept, tmp_path, study):
    table = tmp_path / "table.csv"
    table.write_text((swept[1] / "results.csv").read_text().replace(",main,", f",{study},"))
    flags = ("--out", tmp_path / "new", "--table", table, "--add", "--dry-run")

    assert alo("sweep", swept[0], *flags) == {"finished": 3, "left": 0}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("--steps 6", "--steps 7", "line 2: the grid has no run"),
        ("command", "command,note", "note"),
    ],
)
def test_adding_refuses_a_table_that_it_would_lose_from(swept, tmp_path, capsys, old, new, cause):
    table = tmp_path / "table.csv"
    table.write_text(text := (swept[1] / "results.csv").read_text().replace(old, new))

    assert main(["sweep", str(swept[0]), "--out", str(swept[1]), "--table", str(table), "--add"])
    assert cause in capsys.readouterr().err
    assert table.read_text() == text


def test_a_study_needs_none_of_the_data_of_another(swept, tmp_path):
    rule = 'study = "reference"\ntask = "image"\nrule = "against-prior"\ndata = "no"\ntest = "no"'
    grid = tmp_path / "grid.toml"
    grid.write_text(f"{GRID}[[runs]]\n{rule}")

    assert alo("sweep", grid, "--out", swept[1], "--study", "main")["rows"] == 6


def test_retrain_installs_checkpoints_under_their_usual_names(tmp_path):
    grid = tmp_path / "grid.toml"
    grid.write_text(GRID.replace('"shuffled-gamma", ', ""))
    flags = ("--out", tmp_path / "out", "--install", tmp_path / "models", "--workers", 1)
    alo("retrain", "--grid", grid, *flags)

    baseline, twin = sorted((tmp_path / "models").iterdir())
    assert json.loads((baseline / "manifest.json").read_text())["twin"] == twin.name
    assert {path.name for path in twin.iterdir()} == {
        "weights.safetensors",
        "manifest.json",
        "steps.csv",
    }


@pytest.mark.parametrize(
    ("gpus", "device", "workers"), [(1, "auto", 2), (4, "cuda", 8), (1, "cpu", 16), (0, "auto", 16)]
)
def test_a_gpu_does_not_get_a_worker_for_every_core(monkeypatch, gpus, device, workers):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    monkeypatch.setattr("torch.cuda.is_available", lambda: gpus > 0)
    monkeypatch.setattr("torch.cuda.device_count", lambda: gpus)

    assert default_workers([Settings(device=device)]) == workers
