"""A stand-in for a CUDA build of torch, for workers and probes. It computes nothing.

``PRETENDED_GPUS`` lists the machine's cards.
"""

TORCH = """
import os
from unittest.mock import MagicMock

class OutOfMemoryError(RuntimeError): ...
class AcceleratorError(RuntimeError): ...

cards = os.environ["PRETENDED_GPUS"].split(",")
if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
    cards = [cards[int(name)] for name in visible.split(",") if name]
cuda = MagicMock(device_count=lambda: len(cards), get_device_name=lambda: "Pretended")
started, repeatable = False, False

class device:
    def __init__(self, kind, index=0):
        self.type, self.index = kind, index

def ones(*shape, dtype=None, device=None):
    global started
    if cards[device.index] == "old":
        raise RuntimeError("The NVIDIA driver on your system is too old.\\nPlease update it.")
    if cards[device.index] == "crashes":
        os._exit(9)
    started = True
    matrix = MagicMock()
    (matrix @ matrix).sum().item.return_value = shape[0] ** 3
    return matrix

def are_deterministic_algorithms_enabled():
    return repeatable

def use_deterministic_algorithms(mode, warn_only=False):
    global repeatable
    repeatable = mode

def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (), {}) if name[0].isupper() else globals().setdefault(name, MagicMock())
"""
ON_DEVICE = """
class OnDevice(Base):
    def __init__(self, n_clusters=8, random_state=None, n_init=1, device="cpu"):
        super().__init__(n_clusters, random_state, n_init)
        self.device = device

    def work(self, shape):
        return 1e15
"""
#: Two seeds meet on the card. Seed 0 finds it full, and needs all of it; seed 2 more than it has.
GREEDY = """
class Greedy(OnDevice):
    name = "greedy"
    def before(self, views):
        import psutil, torch
        here = Path(os.environ["SIGNALS"])
        (here / f"on-card-{os.getpid()}").touch()
        with (here / f"tries-{self.random_state}").open("a") as file:
            file.write("x")
        while len(list(here.glob("on-card-*"))) < 2:
            time.sleep(0.02)
        holders = [int(file.name[8:]) for file in here.glob("on-card-*")]
        first_try = (here / f"tries-{self.random_state}").read_text() == "x"
        crowded = first_try or sum(map(psutil.pid_exists, holders)) > 1
        if self.random_state == 2 or (self.random_state == 0 and crowded):
            try:
                raise torch.OutOfMemoryError("no room")
            except RuntimeError as error:
                raise ValueError("training failed") from error
"""


def pretend(folder, monkeypatch, cards):
    """Processes that start from now on see these cards; the one that runs the test does not."""
    package = folder / "site-packages" / "torch"
    package.mkdir(parents=True, exist_ok=True)
    (package / "__init__.py").write_text(TORCH)
    (package / "version.py").write_text("cuda = '13.0'\nhip = None\n")
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setenv("PRETENDED_GPUS", cards)
    monkeypatch.setenv("SIGNALS", str(folder))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return package.parent


def check_greedy_runs(folder, records):
    assert [record.outcome.status for record in records] == ["ok", "ok", "failed"]
    assert records[2].outcome.reason.startswith("out of GPU memory")
    assert [(folder / f"tries-{seed}").read_text() for seed in range(3)] == ["xx", "x", "xx"]
