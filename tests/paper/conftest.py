import pytest

from tests.support.stored_runs import store_runs
from tests.support.typesetting import typeset as typeset


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Accuracy is 100 minus the errors."""
    out = tmp_path_factory.mktemp("runs")
    errors = {"ours": [10, 12, 14], "rival": [30, 31, 32], "near": [9, 13, 17], "lone": [20]}
    store_runs(out, "first", errors, history={"loss": [9.0, None, 0.01]})
    store_runs(out, "second", {"ours": [20, 21, 22], "near": [20, 22, 21]}, marks=("developed",))
    store_runs(out, "second", {"rival": [2, 3, 4]}, fit_seconds=250.0, hardware="Another")
    store_runs(out, "second", {"lone": "takes at least 3 views, and the data has 2"})
    return out
