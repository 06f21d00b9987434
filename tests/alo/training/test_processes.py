"""`alo train` in real processes: two at once, and one that is killed."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from alo.checkpoints.steps import read_steps
from alo.checkpoints.weights import read_weights
from alo.cli import main
from alo.presets import train_command
from tests.small_runs import contents, small, train

ROOT = Path(__file__).parents[3]

# Saves after every step, and dies in the middle of a save.
KILLED = """
import itertools, os, signal, sys
from alo.cli import main
from alo.training import run

run._LEAST_SECONDS_BETWEEN_SAVES, run._MOST_TIME_SAVING = 0, 1e9
writes = itertools.count()
os.fsync = lambda file: next(writes) == 14 and os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[1:])
"""


def arguments(settings, out):
    return shlex.split(train_command(settings, str(out)))[3:]


def python(*words):
    return subprocess.run(
        [sys.executable, *words],
        cwd=ROOT,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )


def test_two_processes_equal_one_with_the_doubled_batch(tmp_path):
    # SGD, since Adam turns the rounding error of a tiny gradient into a whole step.
    settings = small("world-image", method="cf", arm="alo", timing="same-step", optimiser="sgd")
    settings = settings.but(rate=0.1, steps=12, batch=4, accumulate=2)
    one = train(settings.but(batch=16, accumulate=1), tmp_path / "one")
    one.finish()

    # Without --multi_gpu, Accelerate starts one process, whatever the device.
    launch = "-m accelerate.commands.accelerate_cli launch --multi_gpu --num_processes 2"
    launch += " --main_process_port 0 -m alo"
    two = python(*launch.split(), *arguments(settings, tmp_path / "two"), "--json")

    assert two.returncode == 0, two.stderr
    assert json.loads(two.stdout)["processes"] == 2
    gammas = [step.gamma for step in read_steps(tmp_path / "two" / "steps.csv")]
    assert min(gammas) < 0.999
    assert gammas == pytest.approx([step.gamma for step in one.records], abs=1e-5)
    both = (read_weights(tmp_path / name / "weights.safetensors") for name in ("one", "two"))
    torch.testing.assert_close(*both, atol=1e-5, rtol=0)


def test_a_killed_and_resumed_run_equals_an_unbroken_one(tmp_path):
    settings = small("world-image", method="rubi", arm="alo", lag=2, dropout=0.2, steps=20)
    train(settings, tmp_path / "unbroken").finish()
    out = tmp_path / "killed"

    killed = python("-c", KILLED, *arguments(settings, out))
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert len(read_steps(out / "steps.csv")) == 6
    assert list(out.glob(".*.partial"))
    assert main(["train", "--out", str(out), "--resume"]) == 0

    resumed, unbroken = contents(out), contents(tmp_path / "unbroken")
    assert resumed.keys() == unbroken.keys()
    assert resumed["steps.csv"] == unbroken["steps.csv"]
    assert resumed["weights.safetensors"] == unbroken["weights.safetensors"]


def test_the_loss_needs_neither_gradio_nor_transformers():
    code = "import sys; from alo import AdaptiveLooseLoss; print(*sys.modules)"
    imported = set(python("-c", code).stdout.split())

    assert "alo.loss" in imported
    assert not imported & {"gradio", "transformers", "accelerate", "app"}
