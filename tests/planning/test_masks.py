"""The conventions of the track "missing", against their closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import binom
from sklearn.impute import SimpleImputer

import mvbench
from mvbench.errors import UnsupportedError
from mvbench.numerics.scaling import dense
from mvbench.planning.masks import MASKS_VERSION, Removal, draw_mask
from mvbench.provenance.fingerprint import digest
from mvbench.settings import CONVENTIONS, Task

#: If its test fails, raise ``MASKS_VERSION`` and add what the new one gives.
DRAWN = {2: "d4e394271a123779"}

sizes, views, seeds = st.integers(60, 300), st.integers(2, 6), st.integers(0, 2**32 - 1)
percents = st.integers(1, 100)


def mask(convention, percent, n, n_views, seed=0):
    present = draw_mask(Task("missing", convention, percent / 100), n, n_views, seed)
    assert present.shape == (n, n_views)
    assert present.any(axis=1).all()
    return present


@given(percents, sizes, views, seeds)
def test_dcp_takes_half_the_cells_of_the_samples_that_are_not_kept_complete(percent, n, v, seed):
    present, n_complete = mask("dcp", percent, n, v, seed), n * (100 - percent) // 100
    assert abs((~present).sum() - (n - n_complete) * v / 2) <= 0.5
    assert present.all(axis=1).sum() >= n_complete
    assert v > 2 or present.all(axis=1).sum() == n_complete


def test_dcp_loses_views_as_independent_draws_would():
    # Beside the view that is kept, each of three is lost with probability 2 / 3.
    lost = (~mask("dcp", 100, 40_000, 4)).sum(axis=1)
    assert np.bincount(lost) / len(lost) == pytest.approx(binom.pmf(range(4), 3, 2 / 3), abs=0.01)


@given(percents, sizes, views, seeds)
def test_completer_and_one_view_take_the_rate_over_the_number_of_views(percent, n, v, seed):
    scattered, single = (mask(name, percent, n, v, seed) for name in ("completer", "one-view"))
    for present in (scattered, single):
        assert abs((~present).sum() - n * percent / 100) <= 0.5 + 1e-9
    assert (~single).sum(axis=1).max() == 1


@given(percents, percents, sizes, views, seeds)
def test_paired_keeps_its_share_complete_and_is_nested(first, second, n, v, seed):
    lower, higher = (mask("paired", percent, n, v, seed) for percent in sorted([first, second]))
    assert abs(lower.all(axis=1).sum() - n * (1 - min(first, second) / 100)) <= 0.5 + 1e-9
    assert (lower >= higher).all()


def test_paired_draws_each_proper_subset_equally_often():
    subsets = np.bincount(mask("paired", 100, 30_000, 3) @ [1, 2, 4], minlength=8)
    assert subsets / 30_000 == pytest.approx([0, *[1 / 6] * 6, 0], abs=0.01)


@given(percents, sizes, views, seeds)
def test_per_view_takes_the_rate_from_each_view_wherever_that_can_be_done(percent, n, v, seed):
    n_lost = n * percent // 100
    if v * (n - n_lost) < n:
        with pytest.raises(UnsupportedError, match="some would keep none"):
            mask("per-view", percent, n, v, seed)
    else:
        assert (~mask("per-view", percent, n, v, seed)).sum(axis=0).tolist() == [n_lost] * v


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_no_view_and_no_place_in_the_data_or_the_shuffle_is_favoured(convention):
    present = mask(convention, 50, 20_000, 3)
    shuffled = present[np.random.RandomState(0).permutation(20_000)]
    for half in (present[:10_000], shuffled[:10_000]):
        assert half.mean(axis=0) == pytest.approx([present.mean()] * 3, abs=0.02)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_removed_rows_are_zero_or_the_mean_of_the_others(form):
    values = np.random.RandomState(0).rand(2, 40, 3) + 1
    data, task = mvbench.MultiViewData(list(map(form, values))), Task("missing", "dcp", 0.5)
    masked, filled = (Removal(task, 3, fill).apply(data) for fill in (False, True))
    assert filled.present is None
    for i, view in enumerate(values):
        kept = masked.present[:, [i]]
        assert (dense(masked.views[i]) == np.where(kept, view, 0)).all()
        expected = SimpleImputer().fit_transform(np.where(kept, view, np.nan))
        assert dense(filled.views[i]) == pytest.approx(expected)
        assert (dense(data.views[i]) == view).all()
        assert (view >= 1).all()


def test_the_masks_are_those_of_their_version():
    drawn = [
        mask(c, 50, 31, v, seed).tolist() for c in CONVENTIONS for v in (2, 5) for seed in (0, 1)
    ]
    data = mvbench.MultiViewData(list(np.arange(60.0).reshape(2, 10, 3)))
    filled = Removal(Task("missing", "dcp", 0.5), 0, True).apply(data)
    assert digest(drawn, np.round(filled.views, 6).tolist()) == DRAWN[MASKS_VERSION]
