"""Each sample's result reaches its own row of an .h5ad or .h5mu file, whatever the names."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mvbench
from mvbench.clustering import annotated
from mvbench.clustering.result import output_file
from mvbench.clustering.samples import read_samples
from mvbench.selection.registry import Registry
from tests.readers.writing import library

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
ROWS = np.arange(8)
VIEW = ROWS[:, None] + [0.0, 0.5]


def samples_of(views, **more):
    return read_samples(mvbench.MultiViewData(views, **more), Registry())


def written(path, samples):
    """Each sample's cluster and embedding are its row number."""
    read = getattr(
        library("mudata" if path.suffix == ".h5mu" else "anndata"), f"read_{path.suffix[1:]}"
    )
    ids = {} if samples.data.ids is None else {"id": samples.data.ids}
    table = pd.DataFrame({**ids, "cluster": ROWS})
    annotated.write(
        path, output_file(path, samples, False), samples, annotated.Results("m", table, VIEW, {})
    )
    return read(path)


@pytest.mark.parametrize("ids", [None, list("hgfedcba")])
def test_samples_that_lack_the_first_view_keep_their_own_results(tmp_path, ids):
    gapped = np.where(ROWS[:, None] < 3, np.nan, VIEW)
    cells = written(tmp_path / "a.h5mu", samples_of([gapped, VIEW], ids=ids))
    own = cells.mod["view 2"][cells.obs_names].X
    assert cells.obs["m"].astype(int).tolist() == own[:, 0].tolist()
    assert cells.obsm["X_m"].tolist() == own.tolist()


def test_ids_that_repeat(tmp_path):
    samples = samples_of([VIEW, VIEW], ids=list("abcdefga"))
    cells = written(tmp_path / "a.h5ad", samples)
    assert list(cells.obs_names) == list("abcdefga")
    assert cells.obs["m"].astype(int).tolist() == cells.X[:, 0].tolist()
    with pytest.raises(mvbench.InputError, match="'a' repeats"):
        written(tmp_path / "a.h5mu", samples)


@pytest.mark.parametrize("name", ["a.h5ad", "a.h5mu"])
def test_names_that_hdf5_cannot_hold_lose_no_view_or_column(tmp_path, name):
    names = ["a/b", "a|b", ".", "_index"]
    aside = pd.DataFrame(np.eye(8, 4), columns=names)
    cells = written(tmp_path / name, replace(samples_of([VIEW] * 4, view_names=names), aside=aside))
    assert cells.shape == (8, 8)
    assert cells.obs.drop(columns="m").to_numpy().tolist() == np.eye(8, 4).tolist()


def test_a_copy_keeps_nullable_strings_and_names_with_spaces(tmp_path):
    anndata = library("anndata")
    names = pd.Index([" a", "b ", *"cdefgh"], dtype=object)
    obs = pd.DataFrame({"note": pd.array(list("stuvwxyz"), dtype="string[python]")}, names)
    newer = anndata.settings.override(allow_write_nullable_strings=True)
    with newer, pd.option_context("future.infer_string", False):
        anndata.AnnData(VIEW, obs).write_h5ad(tmp_path / "in.h5ad")
    cells = written(tmp_path / "out.h5ad", read_samples(tmp_path / "in.h5ad", Registry()))
    assert cells.obs["note"].to_dict() == obs["note"].to_dict()
    assert cells.obs["m"].tolist() == [*map(str, ROWS)]


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_place_that_takes_no_file_is_refused_before_the_fit(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "file").touch()
    for name, message in [("pipe", "no ordinary file"), ("file/in/a.csv", "no folder to write in")]:
        with pytest.raises(mvbench.InputError, match=message):
            output_file(tmp_path / name, samples_of([VIEW]), False)
    output_file(tmp_path / "new" / "a.csv", samples_of([VIEW]), False)
