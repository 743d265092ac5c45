"""Real cells, whose types are known."""

import numpy as np
import pandas as pd
import pytest

import mvbench
from tests.clustering.simulated import ami
from tests.support.real_data import data_file

pytestmark = pytest.mark.slow


def test_real_cells_whose_proteins_were_not_measured():
    rna, adt, truth = (
        pd.read_csv(data_file(f"cite-pbmc/{name}.csv"), index_col=0)
        for name in ("RNA", "ADT", "truth")
    )
    unmeasured = np.random.RandomState(0).rand(len(truth), 1) < 0.4
    views = ({"rna": rna.T.to_numpy(), "adt": np.where(unmeasured, x, adt.T)} for x in (0, np.nan))
    zero, nan = (ami(truth["trueType"], mvbench.cluster(x, 6)) for x in views)
    assert zero == nan > 80
