"""The devices on which an operation is tried: arrays, tensors on the CPU, and a card if any."""

import pytest

from tests.support.gpu import needs_gpu

TENSOR_DEVICES = ["cpu:0", pytest.param("cuda", marks=needs_gpu)]
on_tensors = pytest.mark.parametrize("device", TENSOR_DEVICES)
everywhere = pytest.mark.parametrize("device", ["cpu", *TENSOR_DEVICES])
