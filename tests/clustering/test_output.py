"""What is written can be joined to the input again, and replaces nothing of the user's."""

import io
import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

import mvbench
from tests.clustering.simulated import counts, profiles
from tests.readers.writing import library
from tests.support.blobs import blobs

pytestmark = pytest.mark.slow
IDS = ["-1A", "'-1A", "@b", "007", *(f"s{i}" for i in range(56))]
COMMAND = "cluster", "data", "-k", 3, "-m", "concat-kmeans"


@pytest.fixture
def folder(bench):
    library("pyarrow")
    Path("data").mkdir()
    table = pd.DataFrame(blobs()[0][0]).add_prefix("f").assign(id=IDS)
    table.to_parquet("data/a.parquet", index=False)
    return bench


def test_ids_stay_text_and_come_back_whole(folder):
    finished = folder.cli(*COMMAND, "-o", "out.csv")
    assert "3 IDs, such as '-1A', are written after an apostrophe" in finished.err
    written = pd.read_csv("out.csv", dtype={"id": str})
    assert written["id"][:4].tolist() == ["'-1A", "''-1A", "'@b", "007"]
    joined = mvbench.load_dataset("data/a.parquet+out.csv[labels=cluster]")
    assert (list(joined.ids), joined.labels.tolist()) == (IDS, written["cluster"].tolist())

    assert "apostrophe" not in folder.cli(*COMMAND, "-o", "out.parquet").err
    pd.testing.assert_frame_equal(
        pd.read_parquet("out.parquet"), written.assign(id=IDS), check_dtype=False
    )


def test_only_its_own_files_are_replaced_without_force(folder):
    command = *COMMAND, "-o", "out.csv", "--report", "page", "--refits", 0
    assert [folder.cli(*command).status for _ in range(2)] == [0, 0]
    for path in map(Path, ("out.csv", "page/index.html")):
        path.write_text("mine")
        assert (folder.cli(*command).status, path.read_text()) == (2, "mine")
        assert folder.cli(*command, "--force").status == 0
        assert "cluster" in path.read_text(encoding="utf-8")


def test_no_output_becomes_part_of_the_input(folder):
    library("anndata")
    assert "would be read as part of" in folder.cli(*COMMAND, "-o", "data/out.h5ad").err
    for name in ("out.csv", "out.parquet"):
        assert folder.cli(*COMMAND, "--details", "-o", f"data/{name}").status == 0
    assert mvbench.load_dataset("data").view_dims == (blobs()[0][0].shape[1],)


def test_markers_are_shown_on_the_scale_that_ranks_them(tmp_path):
    rng, truth = np.random.RandomState(0), np.arange(90) % 2
    table = counts(rng, profiles(rng, truth, 12, 1.5, 0.8), 500) * (1 + 20 * truth[:, None])
    data = mvbench.MultiViewData([table], kinds=["protein"])
    page = mvbench.analyse(data, 2, "concat-kmeans").report(tmp_path, refits=0)
    link = re.findall(r'utf-8,(.*?)"', page.read_text(encoding="utf-8"))[-1]
    markers = pd.read_csv(io.StringIO(unquote(link)))
    assert len(markers) > 8
    assert set(markers["scale"]) == {"centred log-ratio"}
    higher = markers["mean in cluster"] > markers["mean elsewhere"]
    assert higher.tolist() == (markers["auc"] > 0.5).tolist()
