"""How `MultiViewData` tidies what it is given, and what it refuses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.impute import SimpleImputer

import mvbench
from mvbench import InputError, MultiViewData
from mvbench.numerics.scaling import dense


@given(st.integers(0, 10**6), st.booleans())
def test_gaps_get_the_column_mean_and_empty_rows_are_missing_views(seed, as_sparse):
    rng = np.random.RandomState(seed)
    table = rng.normal(size=(12, 5)) * (rng.rand(12, 5) < 0.6)
    table[2:, 1:][rng.rand(10, 4) < 0.3] = np.nan
    table[7] = np.nan
    given_view = sparse.csr_matrix(table) if as_sparse else table
    data = MultiViewData([given_view, np.zeros((12, 2))])

    assert np.argwhere(~data.present).tolist() == [[7, 0]]
    expected = np.insert(SimpleImputer().fit_transform(np.delete(table, 7, 0)), 7, 0, axis=0)
    np.testing.assert_allclose(dense(data.views[0]), expected, atol=1e-12)
    assert np.isnan(dense(given_view)[7]).all()
    assert bool(data.notes) == (np.isnan(table).sum() > 5)


@pytest.mark.parametrize(
    ("views", "labels", "message"),
    [
        ([np.ones((3, 2)), np.ones((4, 2))], None, "view 1 has 3, view 2 has 4"),
        ([np.array([[1, 2], [3, np.inf]])], None, "sample 2, feature 2"),
        ([sparse.csr_matrix([[0, -np.inf]])], None, "infinite"),
        ([np.ones(3)], None, "samples × features"),
        ([np.array([["a"]])], None, "not a table of numbers"),
        ([np.array([[1.0], [np.nan]])], None, "no view at all"),
        ([np.ones((3, 2))], [1, 2], "labels of shape"),
        ([np.ones((3, 2))], [np.nan] * 3, "No sample has a label"),
        (np.ones((3, 2)), None, "must be a list"),
    ],
)
def test_bad_data_is_refused_with_its_cause(views, labels, message):
    with pytest.raises(InputError, match=message):
        MultiViewData(views, labels)


def test_labels_of_any_kind_are_numbered():
    data = MultiViewData([np.eye(4)], ["dog", "cat", "dog", "emu"])
    assert (data.labels.tolist(), data.class_names) == ([1, 0, 1, 2], ("cat", "dog", "emu"))
    part = data.take(np.array([3, 0]))
    assert (part.labels.tolist(), part.class_names) == ([1, 0], ("dog", "emu"))


@given(st.integers(0, 99))
def test_sparse_views_with_unsorted_or_repeated_indices_keep_their_values(seed):
    rng = np.random.RandomState(seed)
    parts = rng.uniform(1, 2, 24), rng.randint(9, size=24), np.arange(0, 25, 4)
    view = sparse.csr_matrix(parts, shape=(6, 9))
    expected = view.toarray()
    np.testing.assert_allclose(mvbench.MultiViewData([view]).views[0].toarray(), expected)
    np.testing.assert_allclose(view.toarray(), expected)
