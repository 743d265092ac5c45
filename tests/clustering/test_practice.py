"""Inputs from practice, on which the clusters are known."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import mvbench
from tests.clustering.simulated import ami
from tests.support.real_data import case_file, data_file

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "name",
    [
        "aligner-summary-rows",
        "categorical-view",
        "clusters-are-batches",
        "linear-abundances",
        "peaks-lsi-noise",
        "unmeasured-zero-view",
        "zero-means-undetected",
    ],
)
def test_the_right_clusters(bench, name):
    folder = case_file(name)
    case = json.loads((folder / "expected.json").read_text())
    finished = bench.cli("cluster", folder / case["path"], *case["cluster_args"])
    labels = pd.read_csv(io.StringIO(finished.out))["cluster"]
    assert ami(pd.read_csv(folder / case["truth"]).iloc[:, -1], labels) > 93


def test_real_cells_whose_proteins_were_not_measured():
    rna, adt, truth = (
        pd.read_csv(data_file(f"cite-pbmc/{name}.csv"), index_col=0)
        for name in ("RNA", "ADT", "truth")
    )
    unmeasured = np.random.RandomState(0).rand(len(truth), 1) < 0.4
    views = ({"rna": rna.T.to_numpy(), "adt": np.where(unmeasured, x, adt.T)} for x in (0, np.nan))
    zero, nan = (ami(truth["trueType"], mvbench.cluster(x, 6)) for x in views)
    assert zero == nan > 80
