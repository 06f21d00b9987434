import pytest

from alo.checkpoints.loading import load_model
from alo.data.example_inputs import example_photos, example_picture
from alo.probes import regions, words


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
    """The shipped baseline of a `backbone-method`."""
    return lambda kind: load_model(f"image-{kind}-shifted")


@pytest.fixture(scope="session")
def photo():
    return example_picture(next(iter(example_photos())))
