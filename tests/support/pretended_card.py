"""Holds tensors on the CPU to the rules of a card, whose memory the host does not share."""

import numpy as np
import torch
from torch.nn.functional import embedding_bag
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

Tensor = torch.Tensor


class PretendedCard(TorchFunctionMode):
    """Fails where NumPy reads a tensor, or torch computes with an array or a stray tensor.

    A tensor that is made without naming a device lands on ``meta``, as it would land on the host
    beside a card. Transfers copy, so code that counts on shared memory goes wrong here too.
    """

    def __init__(self):
        super().__init__()
        self.products = 0
        #: The shapes of the tensors that went to the host.
        self.fetched = []
        self._default = torch.device("meta")

    def __enter__(self):
        self._default.__enter__()
        return super().__enter__()

    def __exit__(self, *error):
        super().__exit__(*error)
        self._default.__exit__(*error)

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        assert func is not Tensor.__array__, "NumPy was given a tensor"
        # A card's tensor may be indexed by an array.
        indexing = func in (Tensor.__getitem__, Tensor.__setitem__)
        operands = tree_leaves((args[::2] if indexing else args, kwargs))
        assert not any(isinstance(x, np.ndarray) for x in operands), f"{func} was given an array"
        stray = any(isinstance(x, Tensor) and x.is_meta for x in tree_leaves((args, kwargs)))
        assert not stray, f"{func} was given a tensor that was made without a device"
        self.products += func in (Tensor.__matmul__, Tensor.matmul, embedding_bag)
        result = func(*args, **kwargs)
        if func is Tensor.cpu:
            self.fetched.append(tuple(result.shape))
            return result.clone()
        return result
