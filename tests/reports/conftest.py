import pandas as pd
import pytest

import mvbench
from mvbench.reports.publish import publish
from tests.support import citable_board
from tests.support.blobs import blobs
from tests.support.scored_cells import evaluate, scored
from tests.support.stored_runs import store_runs, with_errors
from tests.support.typesetting import typeset as typeset

ODD = "=1+1|<script>document.title='hit'</script>_$x$_%&"


@pytest.fixture(scope="session")
def odd_name():
    return ODD


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Six datasets in a block, on which four methods keep their order, and one outside it."""
    out = tmp_path_factory.mktemp("site")
    for number in range(6):
        name = f"d{number}"
        store_runs(out, name, {"best": [2, 4, 6]}, marks=("developed",) * (number == 0))
        store_runs(out, name, {"close": [3, 5, 8]}, fit_seconds=300.0)
        store_runs(out, name, {ODD: [20, 21, 22]}, fit_seconds=20.0)
        store_runs(
            out, name, {"worst": [40, 40, 40]}, candidates={"x": with_errors(10)}, hardware="Other"
        )
        store_runs(out, name, {"partial": [0] if number else "needs three views"})
    store_runs(out, ODD, {"best": [1], "close": [2]}, block="")
    mvbench.report(out)
    return out


@pytest.fixture(scope="session")
def citable(tmp_path_factory):
    out, cells = tmp_path_factory.mktemp("citable"), citable_board.cells()
    publish(out, cells, citable_board.findings(cells))
    return out


@pytest.fixture(scope="session")
def long_site(tmp_path_factory):
    """Its tables are longer than any screen. ``m0@tuned`` has the scores of ``m0``."""
    out, rows = tmp_path_factory.mktemp("long"), {f"m{i}": 0.9 - i / 50 for i in range(40)}
    cells = [
        scored(f"a-long-name-{number}", method, [value], oracle=(1 - value) / 2)
        for number in range(2)
        for method, value in (rows | {"m0@tuned": rows["m0"]}).items()
    ]
    publish(out, cells, evaluate(cells))
    return out


@pytest.fixture(scope="session")
def cluster_page(tmp_path_factory):
    """Every name on it is odd: of the samples, a view, a marker, a column and its categories."""
    views, labels = blobs()
    ids = [f"{ODD}{i}" for i in range(60)]
    first, second = (pd.DataFrame(view, ids).add_prefix("f") for view in views)
    facts = {
        ODD: [[f"{ODD}a", "b", "cluster"][c] for c in labels],
        "year": [None, *range(1950, 2009)],
    }
    tables = {
        ODD: first.assign(**{ODD: 9.5 * (labels == 0) + first["f0"] / 100}),
        "b": second,
        "clinical": pd.DataFrame(facts, ids),
    }
    options = {"views": [ODD, "b"], "features": [ODD]}
    found = mvbench.analyse(tables, "2-4", "concat-kmeans", options=options, jobs=1)
    return found.report(tmp_path_factory.mktemp("clusters"), refits=2)
