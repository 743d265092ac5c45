import copy

import pytest
import torch
from scipy import sparse

from mvbench.numerics.cpu_layers import QuickLinear, SparseInputLinear


def test_the_sparse_layer_is_the_dense_one():
    dense = torch.nn.Linear(40, 6)
    layer = SparseInputLinear(copy.deepcopy(dense))
    rows = torch.tensor(sparse.random(9, 40, 0.05, random_state=0).toarray(), dtype=torch.float32)
    for module in (dense, layer):
        module(rows).square().sum().backward()
    torch.testing.assert_close(layer(rows), dense(rows))
    torch.testing.assert_close(layer.weight.grad.T, dense.weight.grad)


@pytest.mark.parametrize("shape", [(9,), (4, 2), (0,)])
@pytest.mark.parametrize("frozen", [False, True])
def test_the_quick_layer_is_torchs(shape, frozen):
    plain, quick = torch.nn.Linear(300, 256).double(), QuickLinear(300, 256).double()
    quick.load_state_dict(plain.state_dict())
    rows, results = torch.rand(*shape, 300, dtype=torch.float64), []
    for layer in (plain, quick):
        inputs = rows.clone().requires_grad_()
        outputs = layer.requires_grad_(not frozen)(inputs)
        (outputs.sum() + outputs.square().sum()).backward()
        results.append([outputs, inputs.grad, layer.weight.grad, layer.bias.grad])
    assert "DenseProduct" in type(outputs.grad_fn.next_functions[0][0]).__name__
    torch.testing.assert_close(*results)
