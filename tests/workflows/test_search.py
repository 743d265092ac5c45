"""The search for a setting, played on scores that are made up, with no fit."""

import numpy as np
import pandas as pd
import pytest

import mvbench
from mvbench.evaluation.tuning import TUNING_COLUMNS, best_trial, cross_validated, trial_grid
from mvbench.planning.halving import halving
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.selection.trials import N_TRIALS, draw_trials, trial_text
from mvbench.settings import COMPLETE
from mvbench.workflows.search import Search

KINDS = {
    f"d{i}": [["features"], ["words"], ["features"], ["words", "graph"]][i % 4] for i in range(36)
}
FAMILIES = {name: f"f{i % 28}" for i, name in enumerate(KINDS)}


class Dial(mvbench.Method):
    name = "dial"
    search_space = {"level": list(range(1, 40))}

    def __init__(self, level=0):
        self.level = level


@pytest.fixture(scope="module")
def method():
    return choose_method(Dial, Registry())


def played(method, score):
    search, rows = Search(method, draw_trials(method), N_TRIALS, FAMILIES, KINDS), {}
    for task, needed in search.rounds():
        made = rows.setdefault(task, {})
        for number, name in (x for x in needed if x not in made):
            value = score(search.trials[number], name)
            made[number, name] = "dial", number, "", task.board(name), "ami", value, "ok"
        search.enter(task, pd.DataFrame(made.values(), columns=TUNING_COLUMNS))
    return search, trial_grid(pd.DataFrame(rows[COMPLETE].values(), columns=TUNING_COLUMNS))


def test_halving_keeps_the_better_half_for_twice_the_datasets():
    made, names = {}, list("abcdefghijkl")
    rounds = halving(
        range(8), names, lambda trial, own: np.mean([made.get((trial, x), 0) for x in own])
    )
    seen = []
    with pytest.raises(StopIteration) as end:  # noqa: PT012
        while needed := next(rounds):
            # Trial 7 is the best, but starts badly. Of the equal 4 and 5, the earlier wins.
            made |= {(t, x): [0, 1, 2, 3, 5, 5, 4, 9 * (x > "c")][t] for t, x in needed}
            seen.append(({t for t, _ in needed}, len({x for _, x in needed})))
    assert seen == [(set(range(8)), 3), ({3, 4, 5, 6}, 6), ({4, 5}, 12)]
    assert end.value.value == 4


def test_each_kind_gets_its_best_preparation_in_about_twice_192_fits(method):
    best = {"features": ("minmax", None), "words": ("unit", 20), "graph": ("spectral", 8)}

    def score(trial, name):
        ways = map(method.preparation(trial).way, KINDS[name])
        right = np.mean([(way.name, way.pca) == best[way.kind] for way in ways])
        return right / 2 + trial.get("level", 0) / 100 + (trial.get("fill") == "neighbours")

    search, grid = played(method, score)
    chosen = search.trials[best_trial(grid.dropna(), FAMILIES)]
    ways = map(method.preparation(chosen).way, best)
    assert {way.kind: (way.name, way.pca) for way in ways} == best
    assert chosen["level"] == max(x.get("level", 0) for x in search.trials)
    assert (search.filling, len(search.trials) <= N_TRIALS) == ({"fill": "neighbours"}, True)

    def run(number, name):
        narrow = method.narrowed(search.trials[number], KINDS[name], filled=False)
        return trial_text(narrow), name

    assert 280 < len({run(*place) for place in grid.stack().dropna().index}) < 420


def test_the_families_that_are_left_out_have_no_say_in_who_reaches_the_final(method):
    def noise(seed, changed=()):
        def score(trial, name):
            key = [seed * (FAMILIES[name] in changed), *(trial_text(trial) + name).encode()]
            return np.random.default_rng(key).random()

        return score

    first, grid = played(method, noise(0))
    left_out = cross_validated(grid, FAMILIES, first.n_draws).index
    second, other = played(method, noise(1, left_out))
    assert len(left_out) >= 13
    assert [first.trials[x] for x in grid.dropna().index] == [
        second.trials[x] for x in other.dropna().index
    ]
    assert not grid.dropna().equals(other.dropna())
