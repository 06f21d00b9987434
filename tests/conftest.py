import os

import pytest

# Before torch is imported: test processes run side by side, and their threads would fight.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test reads or fills the user's feature cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALO_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
