import json
import shlex
import threading
from statistics import fmean

import pytest

from alo.cli import main
from alo.errors import UserError
from alo.experiments.live.experiment import Experiment
from alo.experiments.live.plan import Plan
from alo.report.live.verdict import clipping_note, verdict
from app.jobs import JobQueue
from tests.small_runs import small


def column(outcome, arm, name):
    return [getattr(record, name) for record in outcome.tracks[arm].records]


class AfterSteps(list):
    """A track's records, which call `then` once there are `count`."""

    def __init__(self, count, then):
        self.count, self.then = count, then

    def append(self, record):
        super().append(record)
        if len(self) == self.count:
            self.then()


def test_arms_start_alike_and_differ_by_their_gamma_or_seed(finished):
    outcome = finished["image"]
    gammas = column(outcome, "alo", "gamma")
    first = {arm: track.records[0].loss for arm, track in outcome.tracks.items()}

    assert outcome.ending == "finished"
    assert first.pop("other-seed") != first["baseline"]
    assert len(set(first.values())) == 1
    assert column(outcome, "baseline", "gamma") == [1] * 8
    assert column(outcome, "constant-gamma", "gamma") == pytest.approx([fmean(gammas)] * 8)
    assert sorted(column(outcome, "shuffled-gamma", "gamma")) == pytest.approx(sorted(gammas))
    for track in outcome.tracks.values():
        assert [check.step for check in track.checks] == [1, 4, 8]
        assert list(track.scores) == outcome.measures == ["id", "ood", "attention"]


@pytest.mark.parametrize("task", ["text", "image"])
def test_the_commands_repeat_runs_that_trained_at_once(
    task, experiment, tmp_path, monkeypatch, capsys
):
    extras = ("shuffled-gamma",) if task == "image" else ()
    mine, theirs = experiment(task, extras, seed=7), experiment(task, seed=8)
    line = JobQueue(at_once=2, waiting=0)
    for thread in [line.join(mine), line.join(theirs)]:
        thread.join()
    monkeypatch.chdir(tmp_path)

    commands = mine.outcome.plan.commands()
    for (arm, track), command in zip(mine.outcome.tracks.items(), commands, strict=True):
        main([*shlex.split(command)[3:], "--json"])
        assert json.loads(capsys.readouterr().out)["metrics"] == track.manifest["metrics"]
        assert (tmp_path / "repeat" / arm / "weights.safetensors").read_bytes() == track.weights
    assert theirs.outcome.ending == "finished"


def test_stop_ends_the_work_within_a_step_and_keeps_the_curves(experiment):
    running = experiment()
    running.outcome.tracks["alo"].records = AfterSteps(3, running.stop)

    outcome = running.train()

    assert column(outcome, "baseline", "step") == column(outcome, "alo", "step") == [1, 2, 3]
    assert verdict(outcome) == "Stopped after 3 of 8 steps."
    assert not outcome.has_twins


def test_a_run_that_takes_too_long_stops_and_says_why(experiment):
    outcome = experiment(max_seconds=0).train()

    assert outcome.ending == "stopped"
    assert "limit" in verdict(outcome)


def test_a_diverging_run_ends_with_an_explanation(experiment):
    outcome = experiment(optimiser="sgd", rate=1e9).train()

    assert outcome.ending == "diverged"
    assert "Lower the rate" in verdict(outcome)
    assert outcome.steps_done


def test_clipping_that_cancels_gamma_is_named(experiment, finished):
    outcome = experiment("text", optimiser="sgd", rate=1, clip=1e-3).train()

    assert clipping_note(outcome).startswith("Clipping cancels γ: 100% of ALO’s steps")
    assert column(outcome, "alo", "loss") == pytest.approx(column(outcome, "baseline", "loss"))
    assert not clipping_note(finished["text"])


def test_runs_wait_in_order_and_may_leave_the_queue():
    release = threading.Event()

    def gather(settings, report):
        release.wait()
        raise UserError("No data.")

    first, second, third, fourth = (Experiment(Plan(small()), gather) for _ in range(4))
    line = JobQueue(at_once=1, waiting=2)
    threads = [line.join(one) for one in (first, second, third)]
    try:
        assert [line.place(one) for one in (first, second, third)] == [0, 1, 2]
        with pytest.raises(UserError, match="Too many runs"):
            line.join(fourth)
        second.stop()
        threads[1].join()
        assert (second.outcome.ending, line.place(third)) == ("stopped", 1)
    finally:
        release.set()
    threads[2].join()
    assert (third.outcome.ending, third.outcome.message) == ("failed", "No data.")
