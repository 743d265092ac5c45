import pytest
import torch
from torch import nn

from mvbench.engine.shapes import on_present
from mvbench.numerics.networks import normalised_network


@pytest.mark.parametrize("route_of_cpu", [True, False])
def test_rows_that_are_absent_take_no_part(route_of_cpu, monkeypatch):
    torch.manual_seed(0)
    layers = normalised_network([3, 5, 4], nn.Unflatten(1, (2, 2))).double()
    rows, present = torch.randn(9, 3).double(), torch.arange(9) % 3 > 0
    expected = layers(rows[present])
    monkeypatch.setattr(torch.Tensor, "is_cpu", route_of_cpu)
    found = on_present(layers, rows, present)
    slopes = [torch.autograd.grad(x.square().sum(), layers.parameters()) for x in (found, expected)]
    torch.testing.assert_close((found[present], slopes[0]), (expected, slopes[1]))
    assert not found[~present].any()
    assert not on_present(layers, rows, present & False).any()
