"""A method that trains no network gives on tensors what it gives on arrays."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import mvbench
from mvbench.interfaces.method import takes_input
from mvbench.numerics.placement import gains_from_gpu
from mvbench.selection.constructors import defaults
from mvbench_methods import mvbench_methods
from mvbench_methods.device_method import DeviceMethod
from mvbench_methods.kmeans_baselines import ConcatKMeans
from tests.support.blobs import blobs
from tests.support.devices import on_tensors
from tests.support.pretended_card import PretendedCard

OWNERS = [owner for owner in mvbench_methods() if issubclass(owner, DeviceMethod)]
#: Settings that take another path through a method's code.
OTHER_PATHS = {
    "coreg-spectral": [{"variant": "pairwise"}],
    "dmf": [{"shared": True, "flat_start": True, "layers": (6, 3)}],
    "ee-imvc": [{"offer_grid": True}],
    "lrssc": [{"all_variants": True, "mixed_precision": True}, {"form": "exact", "row_length": 9}],
    "nemo": [{"n_clusters": None}],
    "simplemkkm": [{"kernel": "cosine"}],
    "snf": [{"n_clusters": None}],
}
CASES = [
    pytest.param(owner, params, id=f"{owner.name}{'-' * bool(params)}{'-'.join(params)}")
    for owner in OWNERS
    for params in [{}, *OTHER_PATHS.get(owner.name, [])]
]
SIZE = 102


def fitted(owner, device, **params):
    """On a narrow table, a wide one and sparse counts, with gaps if the method takes them."""
    rng = np.random.RandomState(0)
    views, truth = blobs(SIZE, (8, 110), noise=2)
    views.append(sparse.csr_matrix(rng.poisson(0.03 + 0.5 * (np.arange(90) % 3 == truth[:, None]))))
    offered = {"kinds": ["features", "features", "words"], "present": ~np.eye(SIZE, 3, dtype=bool)}
    inputs = {name: value for name, value in offered.items() if takes_input(owner(), name)}
    given = {"n_clusters": 3, "random_state": 0, "device": device} | params
    model = owner(**owner.quick_params | {k: v for k, v in given.items() if k in defaults(owner)})
    return model.fit(views, **inputs)


@on_tensors
@pytest.mark.parametrize(("owner", "params"), CASES)
def test_tensors_give_what_arrays_give(owner, params, device):
    expected = fitted(owner, "cpu", **params)
    with nullcontext() if device == "cuda" else PretendedCard() as card:
        found = fitted(owner, device, **params)
    assert found.labels_.dtype.kind == "i"
    assert adjusted_rand_score(expected.labels_, found.labels_) == 1
    assert list(getattr(found, "candidates_", ())) == list(getattr(expected, "candidates_", ()))
    for pair in zip(*(getattr(x, "embeddings_", ()) for x in (found, expected)), strict=True):
        ours, theirs = (x @ x.T for x in pair)
        np.testing.assert_allclose(ours, theirs, atol=1e-3 * abs(theirs).max())
    assert not any(torch.is_tensor(v) for k, v in vars(found).items() if k.endswith("_"))
    if card:
        assert card.products
        # No n × n matrix comes back but one that the user is given.
        assert card.fetched.count((SIZE, SIZE)) <= hasattr(found, "affinity_matrix_")
    else:
        assert fitted(owner, device, **params).labels_.tolist() == found.labels_.tolist()


@pytest.mark.parametrize(
    "fault",
    [
        lambda x: x + np.ones(3),
        lambda x: np.ones(3) @ x,
        lambda x: np.exp(x),
        lambda x: x * torch.ones(3),
    ],
)
def test_the_pretended_card_notices_what_a_real_one_would(fault):
    tensor = torch.ones(3, dtype=torch.float64)
    with pytest.raises((AssertionError, TypeError)), PretendedCard():
        fault(tensor)


@pytest.mark.parametrize("owner", OWNERS, ids=lambda owner: owner.name)
def test_only_a_large_fit_asks_for_a_card(owner):
    small, large = (mvbench.DataShape(n, (500, 500), 10) for n in (100, 1_000_000))
    assert [gains_from_gpu(owner(), shape) for shape in (small, large)] == [False, True]


def test_settling_the_device_takes_lists_and_comes_after_the_check_of_parameters():
    views, truth = blobs()
    found = ConcatKMeans(3).fit_predict([view.tolist() for view in views])
    assert adjusted_rand_score(truth, found) == 1
    with pytest.raises(mvbench.InputError, match="n_init=None is not valid"):
        ConcatKMeans(3, n_init=None).fit(views)
