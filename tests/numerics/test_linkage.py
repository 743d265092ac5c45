import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from mvbench.numerics.linkage import average_linkage, cut_by_order


@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 5))
def test_twins_give_what_scipy_gives_on_all_items(seed, n_distinct, n_groups):
    rng = np.random.RandomState(seed)
    row_of = rng.permutation(np.r_[range(n_distinct), rng.randint(n_distinct, size=9)])
    # Twins are apart too, but nearer to each other than to the rest.
    own = rng.rand(n_distinct)
    distances = squareform(pdist(rng.rand(n_distinct, 2))) + np.maximum.outer(own, own)
    merges = linkage(squareform(distances[row_of][:, row_of], checks=False), "average")
    n_groups = min(n_groups, n_distinct)
    found = average_linkage(distances, row_of, n_groups)
    expected = cut_by_order(merges, n_groups)
    # Which of three twins is cut off is a tie, so the groups are compared by their rows.
    contents = [sorted(sorted(row_of[x == g]) for g in set(x)) for x in (found, expected)]
    assert contents[0] == contents[1]


@given(st.integers(0, 999), st.integers(1, 12))
def test_without_twins_even_ties_fall_as_in_scipy(seed, n_groups):
    condensed = np.random.RandomState(seed).randint(1, 4, 66).astype(float)
    expected = cut_by_order(linkage(condensed, "average"), n_groups)
    assert average_linkage(squareform(condensed), np.arange(12), n_groups).tolist() == list(
        expected
    )


@pytest.mark.parametrize("n_groups", [1, 3, 6])
def test_a_cut_is_scipys_and_tied_heights_still_give_the_number_asked_for(n_groups):
    merges = linkage(np.random.RandomState(0).rand(20, 2), "complete")
    assert cut_by_order(merges, n_groups).tolist() == cut_tree(merges, n_groups).ravel().tolist()
    assert set(cut_by_order(linkage(np.ones(15), "average"), n_groups)) == set(range(n_groups))
