"""Members get what they would get on their own, and count in the ensemble's identity."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import mvbench
from mvbench.planning.staleness import present_methods, staleness
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.store.folder import Store
from mvbench.store.tuned import TunedSetting, add_tuned
from mvbench_methods.ensemble import Ensemble
from mvbench_methods.opmc import OPMC
from tests.support.blobs import blobs

VIEWS, TRUTH = blobs()
MEMBERS = """
class Short(Base):
    name, developed_on = "short", ("tiny",)
    quick_params, dataset_params = {"n_init": 2}, {"tiny": {"shift": 1}}
    def __init__(self, n_clusters=8, random_state=None, n_init=1, shift=0, size=1):
        self.n_clusters, self.random_state, self.n_init = n_clusters, random_state, n_init
        self.shift, self.size = shift, size
    def after(self, labels):
        said = self.n_init + 10 * self.shift + 100 * self.size + 1000 * self.random_state
        return labels + said + 10000 * np.random.randint(3, size=len(labels))

class Shy(Base):
    name = "shy"
    def before(self, views):
        raise mvbench.UnsupportedError("is shy")

class Greedy(Base):
    name = "greedy"
    def memory_bytes(self, shape):
        return 10**15
"""
OTHER = """
import numpy as np, mvbench
class Other(mvbench.Method):
    name = "other"
    def __init__(self, groups=2):
        self.groups = groups
    def fit(self, views, y=None):
        self.labels_ = np.arange(len(views[0])) % self.groups + 0
        return self
@mvbench.hookimpl
def mvbench_methods():
    return [Other]
"""
SEEN = {}


@dataclass
class Bare(mvbench.Method):
    name = "bare"
    quick_params = {"size": 0}
    size: int = 1

    def fit(self, views, y=None):
        SEEN[self.name] = views, self.size, y
        self.labels_ = TRUTH
        return self


@dataclass
class Knowing(mvbench.Method):
    name, accepts_sparse = "knowing", True
    device: str = "auto"

    def fit(self, views, y=None, present=None, kinds=None):
        SEEN[self.name] = views, present, kinds, self.device
        self.labels_ = TRUTH
        return self


def test_the_candidates_are_the_members_own_answers():
    views = [np.random.RandomState(0).rand(60, width) for width in (8, 6)]
    names = "gmc[input=zscore,pca=3]", "cca[embedding_dim=1k-1]"
    model = Ensemble(4, members=[*names, OPMC(n_init=2)], random_state=5)
    np.random.seed(1)
    clone(model).fit(views)
    assert np.random.rand() == np.random.RandomState(1).rand()
    assert set(model.fit_predict(views)) == {0, 1, 2, 3}
    assert list(model.candidates_) == [*names, "opmc[n_init=2]"]
    for name, labels in model.candidates_.items():
        alone = mvbench.get_method(name, n_clusters=4, random_state=5)
        assert labels.tolist() == alone.fit_predict(views).tolist()


def test_each_member_gets_the_input_that_it_asks_for():
    links = sparse.csr_matrix((TRUTH[:, None] == TRUTH) * 1.0)
    present = np.column_stack([np.arange(60) > 0, np.ones(60, bool)])
    model = mvbench.get_method("ensemble", members=[Bare, Knowing], n_clusters=3, device="cpu:0")
    model.set_params(quick=True)
    model.fit([VIEWS[0], links], TRUTH, present=present, kinds=["features", "graph"])

    (filled, coordinates), size, labels = SEEN["bare"]
    np.testing.assert_allclose(filled, [VIEWS[0][1:].mean(axis=0), *VIEWS[0][1:]])
    assert isinstance(coordinates, np.ndarray)
    assert coordinates.shape[1] < 60
    assert (size, labels) == (0, None)
    (masked, graph), mask, *others = SEEN["knowing"]
    assert not masked[0].any()
    assert (graph != links).nnz == 0
    assert mask.tolist() == present.tolist()
    assert others == [["features", "graph"], "cpu:0"]
    assert adjusted_rand_score(TRUTH, model.labels_) == 1


def test_it_declines_only_if_all_its_members_do():
    model = Ensemble(3, members="(cca,graph-sum)").fit(VIEWS[:1])
    assert list(model.candidates_) == ["graph-sum"]
    assert model.remark_ == "left out cca (takes at least 2 views, and the data has 1)"
    with pytest.raises(mvbench.UnsupportedError, match=r"no member that takes.*cca.*snf"):
        Ensemble(3, members=["cca", "snf"]).fit(VIEWS[:1])


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("(gmc,opcm)", "Did you mean 'opmc'"),
        ("(gmc[n_neighbours=3],opmc)", "Did you mean 'n_neighbors'"),
        ("(gmc[n_neighbors=3|5],opmc)", "one value for each parameter"),
        ("(gmc,gmc)", "one name and setting"),
        ("(gmc,opmc)|(gmc,ensemble[members=opcm])", "Did you mean 'opmc'"),
        ("()", "one or more methods"),
        ("3", "one or more methods"),
    ],
)
def test_bad_members_are_refused_when_they_are_named(members, message):
    with pytest.raises(mvbench.InputError, match=message):
        choose_method(f"ensemble[members={members}]", Registry())


def test_an_estimator_has_the_label_and_version_of_its_text(bench):
    plugins, text = [bench.write("other.py", OTHER)], "ensemble[members=(other,opmc[n_init=2])]"
    built = mvbench.get_method(text, plugins=plugins)
    registry = Registry(plugins)
    for given in (built, Ensemble(members=["other", OPMC(n_init=2)])):
        choice = choose_method(given, registry)
        assert (choice.label, choice.version) == (text, choose_method(text, registry).version)
    assert choose_method(mvbench.get_method("ensemble"), registry).label == "ensemble"


def test_the_name_of_a_stored_row_imports_nothing(bench):
    bench.write("loud.py", "open('imported', 'w').close()")
    assert present_methods({"ensemble[members=(loud:A,gmc)]"}, Registry(), bench.folder) == {}
    assert not (bench.folder / "imported").exists()


@pytest.mark.slow
def test_in_a_grid_the_members_repeat_their_own_runs_and_the_rest_are_named(bench):
    bench.plugin(MEMBERS)
    member = "short[input=zscore,size=2k]"
    both, none = f"ensemble[members=({member},shy,greedy)]", "ensemble[members=(greedy)]"
    grid = "-d", "tiny", "-m", member, "-m", both, "-m", none, "--seeds", 2
    assert bench.run(*grid, "--track", "missing", "--rate", 0.3).status == 0
    runs = {r.cell.method: r for r in bench.records() if r.seed == 1}

    alone, together = runs[member].outcome, runs[both].outcome
    assert alone.labels.min() == 1612
    assert list(together.candidates) == [member]
    assert together.candidates[member].tolist() == alone.labels.tolist()
    assert set(runs[both].marks) == {"shortened", "developed", "tuned"}
    assert together.loaded == {}
    board = "".join(x.read_text("utf-8") for x in (bench.folder / "out").rglob("*.md"))
    assert "left out shy (is shy)" in board
    assert runs[both].remark.startswith("left out greedy (needs about")
    assert runs[none].outcome.reason.startswith("has no member that takes the data")


@pytest.mark.slow
def test_a_members_code_and_tuned_setting_are_the_ensembles_own(bench):
    files, out = [bench.plugin(), bench.write("other.py", OTHER)], bench.folder / "out"
    row = "ensemble[members=(plain,other@tuned)]"
    grid = "-d", "tiny", "-m", row, "--seeds", 1, "--plugin", "other.py"

    def tune(groups):
        facts = {"trial": 1, "n_trials": 2, "profile": "quick", "mean_ami": 0, "version": ""}
        out.mkdir(exist_ok=True)
        add_tuned(out, {"other": TunedSetting(params={"groups": groups}, datasets=[], **facts)})

    def is_marked():
        return bool(staleness(Store(out).cells(), Registry(files), out).certain)

    tune(3)
    assert bench.trained(*grid) == [(row, 0)]
    bench.write("other.py", OTHER + "# A comment.")
    assert not is_marked()
    assert bench.trained(*grid) == []
    for change in (lambda: tune(4), lambda: bench.write("other.py", OTHER.replace("+ 0", "+ 1"))):
        change()
        assert is_marked()
        assert bench.trained(*grid) == [(row, 0)]
        assert not is_marked()
    assert set(bench.records()[0].outcome.candidates["other@tuned"]) == {1, 2, 3, 4}
