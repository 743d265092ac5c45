"""Fitting the methods that another method lists, each as in a run of its own."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mvbench.data import MultiViewData
from mvbench.errors import UnsupportedError, one_line
from mvbench.execution.fitting import fit
from mvbench.interfaces.graphs import dense_refusal, shape_given
from mvbench.interfaces.method import Method, declarations, takes_input
from mvbench.interfaces.spaces import resolve
from mvbench.numerics.filling import with_filled_views
from mvbench.planning.jobs import FitOptions
from mvbench.planning.members import omissions, refusal
from mvbench.planning.skips import skip_reason
from mvbench.selection.chooser import choose_method
from mvbench.selection.members import entries_of
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry


def fit_members(
    method: Method, data: MultiViewData, *, aligned: np.ndarray | None = None, quick: bool = False
) -> tuple[dict[str, np.ndarray], str]:
    """The labels of each method that ``method.members_in`` lists, and a remark on any left out.

    A member gets the ``n_clusters``, ``random_state`` and ``device`` of ``method``, the input that
    it asks for, and with ``quick`` its ``quick_params``. One that declines the data is left out,
    and if all do, this raises ``UnsupportedError``.
    """
    offered = {
        name: getattr(method, name) for name in ("n_clusters", "device") if hasattr(method, name)
    }
    seed = getattr(method, "random_state", None)
    if not isinstance(seed, int | np.integer):
        seed = check_random_state(seed).randint(2**31 - 1)
    offered["random_state"] = int(seed)
    answers, left_out = {}, {}
    for member in _chosen(method):
        params = {name: value for name, value in offered.items() if member.takes(name)}
        params |= {**(member.declared.quick_params if quick else {}), **member.settings()[0]}
        params = {name: resolve(x, offered.get("n_clusters")) for name, x in params.items()}
        try:
            answers[member.label] = _labels(member, params, data, int(seed), aligned)
        except UnsupportedError as error:
            left_out[member.label] = one_line(error)
        except Exception as error:
            error.add_note(f"It was raised by the member {member.label}.")
            raise
    if not answers:
        raise UnsupportedError(refusal(left_out))
    return answers, omissions(left_out)


def members_within(estimator: Any) -> list[MethodChoice]:
    """The members of an estimator that the harness has built, and theirs."""
    name = declarations(estimator).members_in
    return [x for member in getattr(estimator, name, ()) for x in member.with_members]


def _chosen(method: Method) -> tuple[MethodChoice, ...]:
    entries = entries_of(method.members_in, getattr(method, method.members_in))
    if all(isinstance(entry, MethodChoice) for entry in entries):
        return tuple(entries)
    choice = choose_method(method, Registry())
    return choice.members_under(choice.settings()[0])


def _labels(
    member: MethodChoice,
    params: dict[str, Any],
    data: MultiViewData,
    seed: int,
    aligned: np.ndarray | None,
) -> np.ndarray:
    estimator, preparation = member.build(member.own(params)), member.preparation(params)
    if data.present is not None and not takes_input(estimator, "present"):
        if too_large := dense_refusal(data):
            raise UnsupportedError(f"takes no mask, and filling {too_large}")
        data = with_filled_views(data)
    shape = shape_given(estimator, data, preparation.shape(data))
    options = FitOptions(shuffle=False, aligned=aligned)
    # Whether it has memory enough is settled in planning, where that counts in a run's identity.
    if reason := skip_reason(estimator, data, shape, options, sys.maxsize):
        raise UnsupportedError(reason)
    with _generators_restored():
        return np.asarray(fit(estimator, preparation.apply(data), seed, options).labels)


@contextmanager
def _generators_restored() -> Iterator[None]:
    """A fit seeds the global generators, which in a user's own process are the user's."""
    torch, python, numpy = sys.modules.get("torch"), random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]) if torch else nullcontext():
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
