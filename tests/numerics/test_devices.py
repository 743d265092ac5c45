"""No GPU is needed: torch keeps CUDA's flags in any build, and the card itself is a mock."""

import logging
import os
from contextlib import ExitStack

import pytest
import torch

import mvbench
from mvbench.numerics.devices import deterministic, gpu_problem, tensor_float, torch_device
from tests.support.gpu import needs_gpu

backends = torch.backends
SWITCHES = (backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn, backends.mkldnn.matmul)


@pytest.fixture
def card(monkeypatch):
    """A card that torch counts, whose tensors ``allocate`` makes."""

    def plug_in(allocate, available=True):
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
        monkeypatch.setattr(torch, "ones", lambda *shape, dtype, device: allocate(shape, device))

    return plug_in


def failing(message):
    def allocate(shape, device):
        raise RuntimeError(message)

    return allocate


def test_auto_takes_a_card_that_computes(card):
    asked = []
    card(lambda shape, device: asked.append(str(device)) or torch.full(shape, 1.0))
    assert gpu_problem(3) == ""
    assert torch_device("auto") == torch.device("cuda")
    assert asked == ["cuda:3", "cuda"]


def test_auto_falls_back_with_one_line(card, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("mvbench"), "propagate", True)
    card(failing("CUDA error: no kernel image is available\nFor debugging consider ..."))
    assert gpu_problem() == "CUDA error: no kernel image is available"
    assert torch_device("auto") == torch_device("auto") == torch.device("cpu")
    assert caplog.messages == [
        "Using the CPU, because the GPU does not work: CUDA error: no kernel image is available."
    ]


def test_a_card_that_computes_wrongly_is_not_used(card):
    card(lambda shape, device: torch.zeros(shape))
    assert "wrongly" in gpu_problem()


def test_having_no_card_is_no_warning(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert gpu_problem() == "torch sees no GPU"
    assert torch_device("auto") == torch.device("cpu")
    assert not caplog.messages


def test_asking_for_a_broken_card_names_the_cause(card):
    card(failing("The NVIDIA driver on your system is too old."), available=False)
    with pytest.raises(mvbench.InputError, match="driver on your system is too old"):
        torch_device("cuda")


@pytest.mark.parametrize(
    ("name", "reason"), [("mps", "no float64"), ("mps:0", "no float64"), ("gpu", "not a device")]
)
def test_other_devices_are_refused_with_the_reason(name, reason):
    with pytest.raises(mvbench.InputError, match=reason):
        torch_device(name)


def flags():
    def old(read):
        try:
            return read()
        except RuntimeError:
            return "mixed"

    return {
        "algorithms": torch.get_deterministic_debug_mode(),
        "cudnn": (backends.cudnn.benchmark, backends.cudnn.deterministic),
        "tf32": [switch.fp32_precision for switch in SWITCHES],
        "old": (old(torch.get_float32_matmul_precision), old(lambda: backends.cudnn.allow_tf32)),
        "workspace": os.environ.get("CUBLAS_WORKSPACE_CONFIG"),
    }


CALLERS = {
    "defaults": lambda: None,
    "high": lambda: torch.set_float32_matmul_precision("high"),
    "medium": lambda: torch.set_float32_matmul_precision("medium"),
    "old switch": lambda: setattr(backends.cuda.matmul, "allow_tf32", True),
    "new switch": lambda: setattr(backends.cuda.matmul, "fp32_precision", "tf32"),
    "convolutions only": lambda: setattr(backends.cudnn.conv, "fp32_precision", "ieee"),
    "benchmark": lambda: setattr(backends.cudnn, "benchmark", True),
}


@pytest.fixture
def restored(monkeypatch):
    monkeypatch.delenv("CUBLAS_WORKSPACE_CONFIG", raising=False)
    with ExitStack() as undo:
        for switch in SWITCHES:
            undo.callback(setattr, switch, "fp32_precision", switch.fp32_precision)
        undo.callback(torch.set_float32_matmul_precision, "highest")
        undo.callback(setattr, backends.cudnn, "benchmark", False)
        undo.callback(torch.set_deterministic_debug_mode, 0)
        yield


@pytest.mark.usefixtures("restored")
@pytest.mark.parametrize("caller", CALLERS)
def test_cuda_is_repeatable_in_the_block_and_as_before_after_it(caller):
    CALLERS[caller]()
    before = flags()
    with pytest.raises(KeyError), deterministic("cuda"):  # noqa: PT012
        with deterministic(torch.device("cuda:1")), tensor_float(True):
            assert backends.cuda.matmul.fp32_precision == "tf32"
        assert flags() == {
            "algorithms": 1,
            "cudnn": (False, True),
            "tf32": ["ieee"] * 4,
            "old": ("highest", False),
            "workspace": ":4096:8",
        }
        raise KeyError
    assert flags() == before


@pytest.mark.usefixtures("restored")
def test_a_callers_stricter_choices_are_kept(monkeypatch):
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":16:8")
    torch.set_deterministic_debug_mode("error")
    with deterministic("cuda"):
        assert (flags()["algorithms"], flags()["workspace"]) == (2, ":16:8")
    assert (flags()["algorithms"], flags()["workspace"]) == (2, ":16:8")


def test_a_cpu_is_left_alone():
    before = flags()
    with deterministic("cpu"):
        assert flags() == before


@needs_gpu
def test_a_real_card_computes_and_one_beyond_the_last_does_not():
    assert gpu_problem() == ""
    assert torch_device("auto").type == "cuda"
    assert gpu_problem(torch.cuda.device_count())
