"""Data frames are paired by index and by column name."""

import pickle

import numpy as np
import pandas as pd
import pytest

import mvbench
from mvbench.interfaces.frames import TakesFrames
from mvbench_methods import mvbench_methods
from tests.support.blobs import blobs

VIEWS, CLASSES = blobs(48)
IDS = [f"s{i}" for i in range(48)]
FRAMES = [pd.DataFrame(view, IDS).add_prefix("f") for view in VIEWS]


class Witness(mvbench.StagedMethod):
    def prepare(self, views):
        self.fitted, self.labels_ = views, CLASSES

    def predict(self, views):
        return views


def assert_same(found, views=VIEWS):
    for got, view in zip(found, views, strict=True):
        np.testing.assert_array_equal(got, view)


@pytest.mark.parametrize("owner", mvbench_methods(), ids=lambda owner: owner.name)
def test_every_method_pairs_frames(owner):
    own = next(vars(base)["fit"] for base in owner.__mro__ if "fit" in vars(base))
    assert isinstance(own, TakesFrames)


@pytest.mark.parametrize("call", ["fit", "fit_predict"])
def test_rows_go_by_index_and_columns_by_name(call):
    getattr(model := Witness(), call)(views=[FRAMES[0], FRAMES[1][::-1]])
    assert_same(model.fitted)
    model = pickle.loads(pickle.dumps(model))
    assert_same(model.predict([FRAMES[0].iloc[:, ::-1].assign(more=1), FRAMES[1].iloc[::-1, ::-1]]))
    assert_same(model.predict(VIEWS))


def test_frames_that_cannot_be_paired_are_refused():
    with pytest.raises(mvbench.InputError, match="'s0'"):
        Witness().fit([FRAMES[0], FRAMES[1][1:]])
    with pytest.raises(mvbench.InputError, match="'f0'"):
        Witness().fit(FRAMES).predict([FRAMES[0], FRAMES[1].drop(columns="f0")])


def test_an_index_that_only_counts_is_paired_by_position():
    assert_same(Witness().fit([FRAMES[0], FRAMES[1].reset_index(drop=True)]).fitted)


def test_data_pairs_its_frames_its_labels_and_both_axes_of_a_kernel():
    kernel = pd.DataFrame(VIEWS[0] @ VIEWS[0].T, IDS, IDS)
    labels = pd.Series(CLASSES, IDS)[::-1]
    data = mvbench.MultiViewData([FRAMES[0], kernel.iloc[::-1, ::-1]], labels)
    assert_same([*data.views, data.labels], [VIEWS[0], kernel, CLASSES])
