import pytest

from alo.experiments.evidence.reading import read_results
from tests.simulated_sweeps import write_rows


@pytest.fixture
def load(tmp_path):
    """Rows, by way of a file, as `Results`."""
    return lambda rows: read_results(write_rows(tmp_path / "sweep.csv", rows))
