"""Tuning, from the command to the tuned row."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import mvbench
from tests.support.tuned_plugin import CUT

pytestmark = pytest.mark.slow
BOTH = ("--plugin", "mine.py", "--out", "out", "--jobs", 1, "-d", "ten", "-d", "twenty")


def ami(edge, at):
    return adjusted_mutual_info_score(np.arange(40) >= edge, np.arange(40) >= at)


def test_the_best_mean_wins_and_the_four_figures_come_from_the_same_trials(bench):
    bench.plugin(CUT.replace("[0, 10,", "[0, 10, 13,"))
    finished = bench.cli("tune", "-m", "cut", *BOTH)
    table = pd.read_csv("out/tuning.csv")
    assert ",".join(table.columns) == "method,trial,params,dataset,metric,value,status"
    assert finished.status == 0

    cuts = {None: 35, 0: 0, 10: 10, 13: 13, "10k": 20}
    rows = table[(table.metric == "ami") & table.dataset.isin(["ten", "twenty"])]
    at = [cuts[json.loads(params).get("at")] for params in rows.params]
    edges = rows.dataset.map({"ten": 10, "twenty": 20})
    assert (len(rows), at[:2]) == (10, [35, 35])
    assert rows.value.tolist() == pytest.approx(list(map(ami, edges, at)), abs=1e-9)
    assert rows.status.tolist() == ["ok" if x else "failed" for x in at]

    means = {x: (ami(10, x) + ami(20, x)) / 2 for x in (35, 10, 13, 20)}
    best = max(means, key=means.get)
    gain, default, _, oracle = re.search(
        r"^cut +(\S+) +2 +(\S+) +(\S+) +(\S+)", finished.out, re.M
    ).groups()
    # Each dataset is given the cut that is perfect on the other.
    crossed = (ami(10, 20) + ami(20, 10)) / 2 - means[35]
    assert (gain, default, oracle) == (f"{100 * crossed:+.1f}", f"{100 * means[35]:.1f}", "100.0")

    # The paper's setting for `ten` holds for the default row alone.
    printed = bench.cli("run", *BOTH, "-m", "cut@tuned", "-m", "cut", "--seeds", 1).out
    labels = {
        (r.cell.dataset, r.cell.method): r.outcome.labels
        for r in bench.records()
        if not r.cell.study
    }
    assert [sum(labels[d, "cut@tuned"]) for d in ("ten", "twenty")] == [40 - best] * 2
    assert sum(labels["ten", "cut"]) == 30
    assert len(re.findall(r"\d  cut@tuned #", printed)) == 2
    assert "Trained now: 2." in bench.cli("tune", "-m", "cut", *BOTH).out  # Those that failed.


def test_a_default_beyond_the_budget_stays_in_the_form_that_was_tried(bench):
    costly = """
    quick_params = {"at": 10}
    def work(self, shape):
        return 1e9 * self.at**2
    def fit("""
    bench.plugin(CUT.replace("\n    def fit(", costly).replace("10, mvbench.PerCluster(10)", "5"))
    bench.cli("tune", "-m", "cut", *BOTH[:-2], "--budget", 6)
    setting = json.loads((bench.folder / "out" / "tuned.json").read_text())["cut"]
    assert (setting["trial"], setting["params"]["at"], setting["mean_ami"]) == (0, 10, 1)


def test_a_foreign_estimator_has_its_input_tuned(bench):
    bench.write(
        "joined.py",
        """
        import numpy as np
        from sklearn.cluster import KMeans
        class Joined:
            def fit_predict(self, views):
                return KMeans(2, n_init=3, random_state=0).fit_predict(np.hstack(views))
        """,
    )
    rng, labels = np.random.RandomState(0), np.arange(60) % 2
    views = [labels[:, None] + rng.normal(size=(60, 6)) / 9, 1e4 * rng.normal(size=(60, 1))]
    data = mvbench.MultiViewData(views, labels)
    trials = mvbench.tune("joined:Joined", data, 8, "out", jobs=1).query("metric == 'ami'")
    assert trials.value.iloc[0] < 0.1
    table = mvbench.run(data, "joined:Joined@tuned", 1, "out", jobs=1)
    assert table.query("metric == 'ami'").value.tolist() == [1, 1]
    model = mvbench.get_method("joined:Joined@tuned", out="out")
    assert adjusted_mutual_info_score(labels, model.fit_predict(views)) == 1


def test_cluster_finds_a_setting_where_tune_left_it_or_where_it_is_told(bench):
    bench.plugin(CUT)
    for name, out in (("ten", ()), ("twenty", ("--out", "other"))):
        bench.cli(
            "tune", "-m", "cut", "-d", name, "--plugin", "mine.py", "--trials", 4, "--jobs", 1, *out
        )
    cluster = ("cluster", "ten", "-k", 2, "--plugin", "mine.py", "--normalise", "none", "-m")
    for out, expected in (((), 30), (("--out", "other"), 20)):
        assert bench.cli(*cluster, "cut@tuned", "-o", "found.csv", *out).status == 0
        assert pd.read_csv("found.csv").cluster.value_counts().max() == expected
    assert "The clusters go to -o FILE" in bench.cli(*cluster, "cut", "--out", "found.csv").err


def test_the_study_shows_the_four_figures_and_what_each_judge_recovers(bench):
    bench.plugin(CUT)
    options = {"methods": ["cut"], "datasets": ["ten", "twenty"], "plugins": ["mine.py"]}
    tables = mvbench.run_study("tuning", out="out", profile="full", jobs=1, **options)
    [row] = tables["figures"].to_dict("records")
    assert row["default"] == pytest.approx(50 * (ami(10, 35) + ami(20, 35)))
    assert row["oracle"] == pytest.approx(100)
    # All views but the first have a wide gap between the classes.
    assert tables["judges"].set_index("judge")["gap recovered"]["silhouette"] == pytest.approx(100)
    assert (bench.folder / "out/studies/full/tuning/figures.pdf").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tune -d tiny", "Say what to tune"),
        ("tune -d tiny -m plain --trials 0", "from 1 to 1000"),
        ("tune -d tiny -m plain --budget 0", "positive number of seconds"),
        ("tune -d tiny -m plain -m plain[n_init=2]", "Name each method once"),
        ("run -d tiny -m plain@tuned", "Run: mvbench tune -m plain --out out"),
        ("run -d tiny -m plane@tuned", "Did you mean 'plain'?"),
    ],
)
def test_bad_usage_is_named_before_any_work(bench, arguments, message):
    bench.plugin()
    finished = bench.cli(*arguments.split(), "--plugin", "mine.py", "--out", "out")
    assert (finished.status, (bench.folder / "out").exists()) == (2, False)
    assert message in finished.err


@pytest.mark.parametrize("name", ["tuning.csv", "tuned.json"])
def test_a_users_file_of_the_same_name_is_kept(bench, name):
    bench.plugin(CUT)
    own = bench.write(f"out/{name}", "mine")
    assert (bench.cli("tune", "-m", "cut", *BOTH).status, own.read_text()) == (2, "mine")


def test_tuning_again_outdates_the_tuned_row_and_replaces_only_that_methods_lines(bench):
    bench.plugin(CUT.replace("[0, 10,", "[10,"))
    common = ("--plugin", "mine.py", "--out", "out")

    def tune(method, dataset, *options):
        bench.cli("tune", "-m", method, "-d", dataset, "--jobs", 1, *common, *options)
        lines = (
            pd.read_csv("out/tuning.csv").query("~dataset.str.contains('dcp')").groupby("method")
        )
        return {name: (*set(own.dataset), own.trial.max()) for name, own in lines}

    tune("cut", "ten")
    bench.run("-m", "cut@tuned", "-d", "ten", "--seeds", 1)
    assert bench.cli("report", "--strict", *common).status == 0
    assert "ami: 100.0" in bench.cli("debug", "-m", "cut@tuned", "-d", "ten", *common).out

    assert tune("cut", "ten", "--trials", 1) == {"cut": ("ten", 0)}
    finished = bench.cli("report", "--strict", "--out", "out")
    assert (finished.status, "of its tuned setting" in finished.err) == (1, True)
    assert re.search(r"cut@tuned \S*!", (bench.folder / "out/README.md").read_text())

    # These trials are all stored, and are no longer the newest.
    assert tune("cut", "ten") == {"cut": ("ten", 2)}
    assert bench.cli("report", "--strict", *common).status == 0
    both = tune("plain", "tiny", "--trials", 1, "--profile", "full")
    assert both == {"cut": ("ten", 2), "plain": ("tiny", 0)}


def test_python_is_told_what_was_not_tuned(bench, caplog):
    data = mvbench.MultiViewData([np.eye(4)], [0, 0, 1, 1])
    with pytest.raises(mvbench.InputError, match="takes no metric"):
        mvbench.tune("cca", data, out="out", metric="nmi")
    assert set(mvbench.tune("cca", data, 2, "out").status) == {"skipped"}  # It has one view.
    assert "No trial of cca gave labels" in caplog.text
