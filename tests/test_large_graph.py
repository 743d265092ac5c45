"""A graph of 100,000 nodes, which would take 80 GB if dense, from its file to its labels."""

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite, savemat

import mvbench
from mvbench.interfaces.graphs import as_given
from mvbench.selection.chooser import choose_method
from mvbench.selection.datasets import choose_dataset
from mvbench.selection.registry import Registry
from mvbench.settings import Settings, Task
from mvbench.workflows.runner import running
from tests.support.graphs import planted_graph

N = 100_000
#: It is right only if it gets sparse links whose columns have followed their rows.
PLUGIN = """
from scipy.sparse.csgraph import connected_components

class Components(Base):
    name = "components"
    accepts_sparse = True
    def fit(self, views, y=None, kinds=None):
        assert kinds[0] == "graph" and views[0].nnz < 10**6
        self.labels_ = connected_components(views[0], directed=False)[1]
        return self

class Dense(Components):
    name = "dense"
    accepts_sparse = False
"""
#: Four rings.
LINKS = np.column_stack([np.arange(N), (np.arange(N) + 4) % N])
GRAPH = sparse.csr_matrix((np.ones(2 * N), (LINKS.ravel(), LINKS[:, ::-1].ravel())))
GROUPS = np.arange(N) % 4


@pytest.fixture(autouse=True)
def _nothing_large_becomes_dense(monkeypatch):
    for form in (sparse.csr_matrix, sparse.csc_matrix, sparse.coo_matrix):

        def toarray(self, *arguments, original=form.toarray, **options):
            if np.prod(self.shape) > 1000 * N:
                pytest.fail(f"A matrix of shape {self.shape} was made dense.")
            return original(self, *arguments, **options)

        monkeypatch.setattr(form, "toarray", toarray)


@pytest.mark.parametrize(
    "name", [pytest.param("edges.txt", marks=pytest.mark.slow), "a.npz", "a.mtx", "a.mat"]
)
def test_it_is_read(tmp_path, name):
    writers = {
        "edges.txt": lambda file: np.savetxt(file, LINKS, "%d"),
        "a.npz": lambda file: sparse.save_npz(file, GRAPH, compressed=False),
        "a.mtx": lambda file: mmwrite(file, GRAPH),
        "a.mat": lambda file: savemat(file, {"A": GRAPH, "Y": GROUPS}),
    }
    writers[name](tmp_path / name)
    data = mvbench.load_dataset(tmp_path / name)
    assert data.kinds == ("graph",)
    assert not (data.views[0] != GRAPH).nnz


@pytest.mark.slow
def test_it_is_described_run_and_clustered(bench):
    savemat("a.mat", {"A": GRAPH, "Y": GROUPS})
    plugins, registry = [bench.plugin(PLUGIN)], Registry(["mine.py"])
    assert mvbench.describe("a.mat").views[0].sparse
    with running(Settings(profile="full", out="out", jobs=1), None) as runner:
        cell = runner.plan(
            choose_dataset("a.mat", registry), choose_method("components", registry), [0]
        )
        [[record]] = runner.carry_out([cell])
    clusters = mvbench.cluster("a.mat", 4, "components", plugins=plugins, jobs=1)
    for labels in (record.outcome.labels, clusters):
        assert len(set(labels)) == len({*zip(labels, GROUPS, strict=True)}) == 4


@pytest.mark.slow
def test_its_coordinates_keep_its_communities():
    graph, groups = planted_graph(N, 4, degree=3)
    [points] = as_given(mvbench.Method(), mvbench.MultiViewData([graph], kinds=["graph"])).views
    centres = np.array([points[groups == group].mean(axis=0) for group in range(4)])
    assert np.mean((points @ centres.T).argmax(axis=1) == groups) > 0.95


def test_whatever_would_make_it_dense_is_refused(bench):
    savemat("a.mat", {"A": GRAPH, "B": 2 * GRAPH, "Y": GROUPS})
    registry, cause = Registry([bench.plugin(PLUGIN)]), "would make a graph of 100,000 nodes dense"
    with running(Settings(profile="full", out="out"), None) as runner:

        def reason(method, **task):
            dataset, chosen = choose_dataset("a.mat", registry), choose_method(method, registry)
            return runner.plan(dataset, chosen, [0], **task)[0].record.outcome.reason

        for method in ("dense", "completer", "cvcl", "mvcan", "turtle"):
            assert cause in reason(method)
        for method in ("rcc[scaling='none']", "rcc[n_components=None]", "cpac[scaling='none']"):
            assert cause in reason(method)
        assert cause in reason("gmc", task=Task("missing", "dcp", 0.5))
        for method in ("gmc", "dense[input=graph:spectral]", "completer[n_components=30]"):
            assert not reason(method)
    with pytest.raises(mvbench.InputError, match=cause):
        mvbench.load_dataset("a.mat[noise_views=1]")
    assert cause in bench.cli("export", "a.mat", "-o", "b.npz", "--profile", "full").err
