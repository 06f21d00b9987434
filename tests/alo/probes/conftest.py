import functools

import pytest

from alo.checkpoints.loading import load_model, ready_to_answer
from alo.examples import example_photos
from alo.models import build_model
from alo.probes import regions, words
from alo.probes.photos import example_picture


@pytest.fixture(scope="module", autouse=True)
def few_steps():
    """Refinement is tested on toy models. On real ones, a single round of it is enough."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (regions, words):
            patch.setattr(module, "MAX_STEPS", 18)
        yield


@pytest.fixture(scope="session")
def readers():
    return [load_model(name) for name in ("text-plain-k1", "text-plain-k1-alo")]


@pytest.fixture(scope="session")
def network():
    """Any `backbone-method`: the shipped BUTD's weights where they fit, and untrained elsewhere."""
    shipped = load_model("image-butd-plain-shifted")

    @functools.cache
    def network(kind):
        if kind == "butd-plain":
            return shipped
        design = dict(zip(("backbone", "method"), kind.split("-", 1), strict=True))
        model = build_model(shipped.settings.but(**design), shipped.shape, "cpu")
        own, trained = model.network.state_dict(), shipped.network.state_dict()
        fitting = {k: t for k, t in trained.items() if k in own and own[k].shape == t.shape}
        model.network.load_state_dict(fitting, strict=False)
        ready_to_answer(model)
        model.manifest = shipped.manifest | design | {"name": f"image-{kind}-shifted"}
        return model

    return network


@pytest.fixture(scope="session")
def photo():
    return example_picture(next(iter(example_photos())))
