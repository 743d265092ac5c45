import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

from mvbench.numerics.components import principal_components
from mvbench.numerics.scaling import dense, scale_view, unit_variance

FORMS = [np.array, sparse.csr_matrix]


def standard_columns(seed=0):
    table = np.random.RandomState(seed).normal(size=(40, 11))
    return (table - table.mean(axis=0)) / table.std(axis=0)


@given(seed=st.integers(0, 999), form=st.sampled_from(FORMS), counts=st.booleans())
def test_text_gets_tf_idf_and_unit_rows(seed, form, counts):
    rng = np.random.RandomState(seed)
    words = rng.randint(1, 9, (20, 50)) * (rng.uniform(size=(20, 50)) < 0.05) / (1 if counts else 9)
    frequency = np.where(words, 1 + np.log(np.maximum(words, 1)), 0) if counts else words
    weighted = frequency * (1 + np.log(21 / (1 + (words > 0).sum(axis=0))))
    lengths = np.maximum(linalg.norm(weighted, axis=1, keepdims=True), 1e-300)
    scaled = scale_view(view := form(words))
    np.testing.assert_allclose(dense(scaled), weighted / lengths)
    assert sparse.issparse(scaled) == sparse.issparse(view)
    np.testing.assert_array_equal(dense(view), words)


def test_stored_zeros_are_not_words():
    stored = sparse.csr_matrix(np.ones((20, 20)))
    stored.data[:] = np.eye(20).ravel()
    np.testing.assert_allclose(scale_view(stored).toarray(), np.eye(20))


@pytest.mark.parametrize("view", [-3 * np.eye(20), 3 * np.eye(10)], ids=["negative", "90% zeros"])
def test_what_is_not_text(view):
    np.testing.assert_array_equal(scale_view(view), view)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("ratio", "scaled"), [(3.9, False), (4.1, True)])
def test_only_uneven_columns_are_z_scored(form, ratio, scaled):
    view = 5 + standard_columns() * ([1] * 9 + [ratio] * 2)
    np.testing.assert_allclose(scale_view(form(view)), standard_columns() if scaled else view)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("varying", [0, 3])
def test_constant_columns_stay_finite(form, varying):
    for level in (0, 0.1):
        view = level + standard_columns() * (np.arange(11) < varying)
        assert np.isfinite(dense(scale_view(form(view)))).all()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shape", [(40, 12), (12, 40), (40, 5), (4, 40)])
def test_principal_components_keep_what_the_svd_keeps(form, shape):
    view = np.random.RandomState(0).normal(2, 1, shape)
    left, values, _ = linalg.svd(view - view.mean(axis=0), full_matrices=False)
    expected, found = (left * values)[:, :5], principal_components(form(view), 5)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-8)


@pytest.mark.parametrize("form", FORMS)
def test_a_constant_view_has_no_components(form):
    assert not principal_components(form(np.full((12, 40), 3.0)), 5).any()


def test_unit_variance_keeps_the_shape_of_an_embedding():
    columns = standard_columns()[:, :2]
    np.testing.assert_allclose(unit_variance(9 + columns * [1, 7]), columns * [1, 7] / 5)
    assert not unit_variance(np.ones((4, 2))).any()
