"""Seeds that share a deterministic stage."""

import numpy as np
import pytest

from mvbench_methods.graph_baselines import GraphSum
from mvbench_methods.lsgmc_plus import LSGMCPlus

STAGED = """
class Staged(mvbench.StagedMethod):
    name = "staged"
    def __init__(self, n_clusters=8, random_state=None, crash_on=None):
        self.n_clusters, self.random_state, self.crash_on = n_clusters, random_state, crash_on

    def prepare(self, views):
        with open("prepared", "a") as file:
            file.write("x")
        time.sleep(0.2)
        self.n_samples_ = len(views[0])

    def finish(self):
        if self.random_state == self.crash_on:
            os._exit(1)
        self.labels_ = np.random.RandomState(self.random_state).randint(3, size=self.n_samples_)

class Lone(Staged):
    name = "lone"
    def fit(self, views, y=None):
        return super().fit(views)
"""


@pytest.mark.slow
def test_the_stage_is_done_once_and_counted_in_every_seeds_time(bench):
    bench.plugin(STAGED)
    bench.run("-d", "tiny", "-m", "staged", "--seeds", 4, "--jobs", 2)
    assert (bench.folder / "prepared").read_text() == "x"
    assert all(record.outcome.fit_seconds >= 0.2 for record in bench.records())

    bench.run("-d", "tiny", "-m", "lone", "--seeds", 4, "--out", "lone")
    assert (bench.folder / "prepared").read_text() == "x" * 5
    assert list(bench.labels().values()) == list(bench.labels("lone").values())


@pytest.mark.slow
def test_a_stage_gets_the_keywords_that_it_names(bench):
    bench.plugin("""
        class Masked(mvbench.StagedMethod):
            name = "masked"
            def prepare(self, views, present=None):
                self.labels_ = present.all(axis=1)
    """)
    assert bench.run("-d", "tiny[missing=0.5]", "-m", "masked", "--seeds", 1).status == 0
    assert bench.records()[0].outcome.labels.sum() == 15


@pytest.mark.slow
def test_a_crash_costs_one_seed_of_a_series(bench):
    bench.plugin(STAGED)
    bench.run("-d", "tiny", "-m", "staged[crash_on=1]", "--seeds", 4)
    outcomes = [record.outcome for record in bench.records()]
    assert [outcome.status for outcome in outcomes] == ["ok", "failed", "ok", "ok"]
    expected = np.random.RandomState(3).randint(3, size=30)
    assert outcomes[3].labels[np.random.RandomState(0).permutation(30)].tolist() == list(expected)


@pytest.mark.parametrize(
    ("method", "shares"),
    [
        (GraphSum(), True),
        (LSGMCPlus(device="cpu"), False),
        (LSGMCPlus(device="cuda"), True),
    ],
)
def test_networks_share_a_call_only_to_fill_a_gpu(method, shares):
    assert method.shares_seeds() is shares
