from contextlib import nullcontext

import pytest

from tests.support.pretended_card import PretendedCard


@pytest.fixture(autouse=True)
def _tensors_keep_the_rules_of_a_card(request):
    parameters = getattr(getattr(request.node, "callspec", None), "params", {})
    with PretendedCard() if parameters.get("device") == "cpu:0" else nullcontext():
        yield
