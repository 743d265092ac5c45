from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone

import mvbench
from mvbench.numerics.view_splitting import MEASURES, ColumnGraphs, GraphViewSplitter, column_edges
from mvbench_datasets.ozone import Ozone
from mvbench_datasets.secom import Secom
from mvbench_datasets.spectf import Spectf
from tests.support.real_data import load_real

TABLE = np.random.RandomState(0).poisson(np.arange(12), (30, 12)).astype(float)


def edges_by_definition(column):
    first = {value: column.index(value) for value in column}
    edges = set()
    for value in first:
        gaps = {other: abs(other - value) for other in first if other != value}
        nearest = [other for other in gaps if gaps[other] == min(gaps.values())]
        edges |= {frozenset((first[value], first[other])) for other in nearest}
    return edges


def test_a_column_by_hand():
    # 2 is as near to 1 as to 3, and 3 and 9 both have nearer values than each other.
    _, edges, degrees = column_edges(np.array([[3, 1, 2, 9, 2, 10]]))
    assert edges.tolist() == [[1, 2], [0, 2], [3, 5]]
    assert degrees.sum() == 1 + 1 + 2 + 1 + 2 + 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(-4, 6)))
def test_counts_follow_the_definition(table):
    found = [edges for column in table.T if (edges := edges_by_definition(column.tolist()))]
    for form in (table, sparse.csr_matrix(table)):
        graphs = ColumnGraphs(form)
        assert graphs.edge_counts.tolist() == [len(edges) for edges in found]
        shared = graphs.shared_edges(np.arange(len(found)))
        assert shared.tolist() == [[len(a & b) for a in found] for b in found]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("copies", [1, 2])
def test_a_measure_adds_parts_of_equal_range_across_blocks(measure, copies, monkeypatch):
    monkeypatch.setattr("mvbench.numerics.arrays.CPU_BLOCK", 1)
    table = np.tile(np.random.RandomState(0).poisson(3, (30, 80)), copies)
    graphs = ColumnGraphs(table)
    edges = [edges_by_definition(column.tolist()) for column in table.T]
    shared = np.array([len(a & b) for a, b in combinations(edges, 2)])
    parts = {
        "ec": pdist([[len(x)] for x in edges]),
        "cdc": pdist(graphs.degree_sums[:, None]),
        "sec": shared.max() - shared,
    }
    distances, rows = graphs.distances(measure)
    expected = sum(parts[part] / parts[part].max() for part in measure.split("+"))
    np.testing.assert_allclose(squareform(distances[rows][:, rows], checks=False), expected)
    assert len(distances) <= 80


@pytest.mark.parametrize("measure", MEASURES)
def test_views_partition_the_columns_that_vary(measure):
    splitter = clone(GraphViewSplitter(measure))
    views = splitter.fit_transform(TABLE)
    assert len(views) == 3
    assert sorted(np.concatenate(splitter.views_)) == list(range(1, 12))
    from_sparse = GraphViewSplitter(measure).fit_transform(sparse.csr_matrix(TABLE))
    for view, other, columns in zip(views, from_sparse, splitter.views_, strict=True):
        assert np.array_equal(view, TABLE[:, columns])
        assert np.array_equal(view, other.toarray())


def test_bad_input_is_refused():
    with pytest.raises(mvbench.UnsupportedError, match="not constant"):
        GraphViewSplitter().fit(TABLE[:, :3])
    with pytest.raises(mvbench.InputError, match="measure"):
        GraphViewSplitter("edges").fit(TABLE)
    with pytest.raises(ValueError, match="features"):
        GraphViewSplitter().fit(TABLE).transform(TABLE[:, :5])


@pytest.mark.parametrize(
    ("dataset", "sums"),
    [
        (Spectf, (1707, 22904, 562)),
        (Ozone, (17128, 296818, 1398)),
        (Secom, (256945, 1063564, 41454)),
    ],
)
def test_reference_sums(dataset, sums):
    graphs = ColumnGraphs(load_real(dataset()).views[0])
    shared = np.triu(graphs.shared_edges(np.arange(len(graphs.columns))), 1)
    assert (graphs.edge_counts.sum(), graphs.degree_sums.sum(), shared.sum()) == sums


def test_spectf_views_by_edge_count():
    views = GraphViewSplitter("ec").fit(load_real(Spectf()).views[0]).views_
    assert (views[1] + 1).tolist() == [11, 21, 31]
    assert (views[2] + 1).tolist() == [25, 26, 28, *range(39, 45)]
