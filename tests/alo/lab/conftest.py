from dataclasses import replace

import pytest

from alo.lab.experiment import Experiment
from alo.lab.material import world_material
from alo.lab.plan import EXTRAS, Plan
from tests.small_runs import small


@pytest.fixture(scope="session")
def experiment():
    """Makes experiments of a few steps, which are seldom scored."""

    def gather(settings, report):
        return replace(world_material(settings, report), checks=2, looks=2)

    def make(task="image", extras=(), max_seconds=float("inf"), **changes):
        return Experiment(Plan(small(f"world-{task}", **changes), extras), gather, max_seconds)

    return make


@pytest.fixture(scope="session")
def finished(experiment):
    return {"image": experiment("image", EXTRAS).train(), "text": experiment("text").train()}
