from dataclasses import make_dataclass
from typing import Literal

import numpy as np
import pytest

from mvbench import InputError
from mvbench.numerics import parameters as kinds
from mvbench.numerics.parameters import check_params

#: A type, the values that it takes, and those that it refuses.
RANGES = {
    "count": (kinds.Count, [1, np.int64(3)], [0, -1, 2.0, 2.5, "2", True, None]),
    "count or zero": (kinds.CountOrZero, [0, 7], [-1, 0.0, False]),
    "positive": (kinds.Positive, [1e-9, 3, np.float32(2)], [0, np.inf, np.nan, "1", True]),
    "weight": (kinds.Weight, [0, 2.5], [-1e-9, np.inf, np.nan]),
    "share": (kinds.Share, [0, 0.5, 1], [-0.1, 1.1, np.nan, True]),
    "switch": (kinds.Switch, [True, False], [0, 1, "true", None]),
    "widths": (kinds.Widths, [(), (8, 4), [8, 4]], [8, (8, 0), (8.0,), "84"]),
    "choice": (Literal["a", "b"], ["a"], ["c", 0]),
    "optional": (kinds.Count | None, [None, 2], [0, 1.5]),
}


def owner_of(kind):
    return make_dataclass("Owner", [("value", kind)], namespace={"name": "mine"})


@pytest.mark.parametrize("case", RANGES)
def test_ranges(case):
    kind, good, bad = RANGES[case]
    for value in good:
        check_params(owner_of(kind), {"value": value})
    for value in bad:
        with pytest.raises(InputError, match=r"^mine: value=.* is not valid: [^\n]+$"):
            check_params(owner_of(kind), {"value": value})


def test_the_message_gives_the_rule():
    with pytest.raises(InputError, match="whole number is needed, written without a point"):
        check_params(owner_of(kinds.Count), {"value": 1e3})


def test_what_declares_no_range_takes_anything():
    class Foreign:
        def __init__(self, bare=1, quoted: "int" = 1, count: kinds.Count = 1, **others):
            pass

    with pytest.raises(InputError, match=r"^Foreign: count="):
        check_params(Foreign, dict.fromkeys(["bare", "quoted", "other", "count"], "x"))
