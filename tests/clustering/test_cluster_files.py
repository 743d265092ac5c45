"""AnnData, MuData and data frames, as the input and the output of ``cluster``."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mvbench
from tests.readers.writing import library
from tests.support.blobs import blobs
from tests.support.real_data import sample_file

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
VIEWS, TRUTH = blobs()
IDS = pd.Index([f"s{i}" for i in range(60)], name="id")
FRAMES = [pd.DataFrame(x, IDS).add_prefix(name) for name, x in zip("ab", VIEWS, strict=True)]


def case(name):
    expected = sample_file(f"omics/{name}/expected.json")
    return expected.parent / json.loads(expected.read_text())["path"]


@pytest.mark.parametrize("kind", ["h5ad", "h5mu"])
def test_the_output_is_a_copy_of_the_input_with_the_results(bench, kind):
    read = getattr(library("anndata" if kind == "h5ad" else "mudata"), f"read_{kind}")
    source = case(kind)
    before = source.read_bytes()
    finished = bench.cli("cluster", source, "-k", 5, "--details", "-o", f"out.{kind}")
    assert "normalised as RNA counts" in finished.err
    assert "normalised as protein counts" in finished.err
    assert "obs['weave'] and obsm['X_weave']" in finished.out
    given, written = read(source), read(f"out.{kind}")

    assert source.read_bytes() == before
    assert written.obs["weave"].dtype == "category"
    assert adjusted_rand_score(given.obs["cell_type"], written.obs["weave"]) > 0.9
    assert written.obs["weave_confidence"].between(0, 1).all()
    assert len(written.obsm["X_weave"]) == 250
    assert written.uns["weave"]["params"]["n_clusters"] == 5
    assert {*given.obs} < {*written.obs}
    assert {*given.obsm} < {*written.obsm}
    old, new = (x.mod["rna"] if kind == "h5mu" else x for x in (given, written))
    assert (old.X.dtype, (old.X != new.X).sum()) == (new.X.dtype, 0)

    found = mvbench.analyse(written, 5)
    assert found.labels.tolist() == written.obs["weave"].astype(int).tolist()
    backwards = written[::-1].copy()
    assert found.add_to(backwards) == "weave_2"
    assert backwards.obs["weave_2"].tolist() == backwards.obs["weave"].tolist()


@pytest.mark.parametrize(("name", "kind"), [("10x", "h5ad"), ("partial-cohort", "h5mu")])
def test_other_input_is_written_with_its_views(bench, name, kind):
    library("mudata")
    assert bench.cli("cluster", case(name), "-k", 3, "-o", f"out.{kind}").status == 0
    given = mvbench.load_dataset(case(name))
    written = mvbench.load_dataset(f"out.{kind}[labels=none]")
    written = written.take(pd.Index(written.ids).get_indexer(given.ids))
    assert written.mask.tolist() == given.mask.tolist()
    for old, new in zip(given.views, written.views, strict=True):
        assert abs(old - new).max() == 0


def test_missing_views_are_not_written_as_zeros(bench):
    library("anndata")
    refused = bench.cli("cluster", case("partial-cohort"), "-k", 3, "-o", "out.h5ad")
    assert (refused.status, Path("out.h5ad").exists()) == (2, False)
    assert "Write a .h5mu" in refused.err


@pytest.mark.parametrize(
    "second",
    [
        FRAMES[1],
        FRAMES[1][::-1],
        FRAMES[1][::-1].reset_index(),
        FRAMES[1].assign(site=["north", "south"] * 30),
        VIEWS[1],
    ],
)
def test_frames_are_matched_by_their_ids(second):
    class Difference(mvbench.Method):
        name = "difference"

        def fit(self, views, y=None):
            self.labels_ = np.round(100 * (views[0][:, 0] - views[1][:, -1]))
            return self

    expected = np.round(100 * (VIEWS[0][:, 0] - VIEWS[1][:, -1]))
    table = mvbench.analyse([FRAMES[0], second], None, Difference).table(details=False)
    assert table.to_dict("list") == {"id": list(IDS), "cluster": expected.tolist()}
