"""What holds for every registered method, at its quick settings."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import mvbench
from mvbench.selection.constructors import defaults
from mvbench.testing import check_method
from mvbench_methods import mvbench_methods
from tests.support.blobs import blobs
from tests.support.gpu import needs_gpu


def over(methods):
    return pytest.mark.parametrize("owner", methods, ids=lambda owner: owner.name)


every_method = over(mvbench_methods())
every_torch_method = over([owner for owner in mvbench_methods() if "device" in defaults(owner)])


def quick(owner, **params):
    offered = {"n_clusters": 3, "random_state": 0, "device": "cpu", **params}
    return owner(**owner.quick_params | {k: v for k, v in offered.items() if k in defaults(owner)})


def brief(owner, **params):
    """Where the quality of the answer does not matter."""
    counts = ("epochs", "pretrain_epochs", "contrast_epochs")
    return quick(owner, **dict.fromkeys(counts, 2), **params)


def with_zeros(view, rows=slice(0), columns=slice(0)):
    view = np.abs(view)
    view[rows], view[:, columns] = 0, 0
    return view


VIEWS = blobs(48)[0]
DEGENERATE = {
    "constant columns": [with_zeros(view, columns=slice(3)) + 2 for view in VIEWS],
    "a constant view": [VIEWS[0], np.ones_like(VIEWS[1])],
    "nothing but zeros": [np.zeros_like(view) for view in VIEWS],
    "all-zero rows": [with_zeros(view, rows=slice(0, None, 4)) for view in VIEWS],
    "duplicate rows": [view[np.arange(48) // 4] for view in VIEWS],
    "fewer rows than neighbours": [view[:4] for view in VIEWS],
    "fewer distinct rows than clusters": [view[np.arange(48) % 2] for view in VIEWS],
    "fewer rows than clusters": [view[:2] for view in VIEWS],
    "one column": [view[:, :1] for view in VIEWS],
}
REFUSALS = {
    ("dmf", "a constant view"): "view 2 lie on one line",
    ("dmf", "nothing but zeros"): "view 1 lie on one line",
    ("dmf", "one column"): "view 1 lie on one line",
    ("dmsc", "fewer rows than neighbours"): "needs over 19 samples",
    ("graph-views", "nothing but zeros"): "not constant, and the table has 0",
    ("graph-views", "one column"): "not constant, and the table has 2",
    ("lrssc", "nothing but zeros"): "no sample that helps",
    ("rcc", "fewer distinct rows than clusters"): "duplicates",
    ("rcc", "nothing but zeros"): "duplicates",
    ("weave", "nothing but zeros"): "a view in which the samples differ",
}


def refusal(owner, case):
    if case == "fewer rows than clusters" and "n_clusters" in defaults(owner):
        return "2 samples cannot form 3|the data has 2"
    return REFUSALS.get((owner.name, case))


@every_method
@pytest.mark.slow
def test_it_keeps_the_contract(owner):
    check_method(owner)


@every_method
@pytest.mark.parametrize("case", DEGENERATE)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.slow
def test_degenerate_data_gives_a_result_or_a_reason(owner, case):
    model, views = brief(owner), [view.copy() for view in DEGENERATE[case]]
    if reason := refusal(owner, case):
        with pytest.raises(mvbench.UnsupportedError, match=reason):
            model.fit(views)
        return
    assert model.fit_predict(views).shape == (len(views[0]),)
    assert all(np.isfinite(embedding).all() for embedding in getattr(model, "embeddings_", ()))
    assert "n_clusters" not in defaults(owner) or set(model.labels_) <= {0, 1, 2}


@every_torch_method
def test_mps_is_refused_with_the_reason(owner):
    with pytest.raises(mvbench.InputError, match="mps has no float64"):
        brief(owner, device="mps").fit_predict(blobs()[0])


@over([owner for owner in mvbench_methods() if issubclass(owner, mvbench.Network)])
def test_a_bad_parameter_is_refused(owner):
    """Postponed annotations, which would save the quotes around torch's types, turn this off."""
    with pytest.raises(mvbench.InputError, match="learning_rate=-1 is not valid"):
        brief(owner, learning_rate=-1).fit_predict(blobs()[0])


@every_torch_method
@needs_gpu
def test_on_cuda_it_finds_easy_clusters_and_repeats_itself(owner):
    views, _ = blobs(120)
    first, second, host = (
        quick(owner, device=device).fit_predict(views) for device in ("cuda", "cuda", "cpu")
    )
    assert first.tolist() == second.tolist()
    assert adjusted_rand_score(host, first) > 0.9
