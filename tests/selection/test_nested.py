"""Parameters such as ``cfg__lr``."""

from argparse import Namespace
from dataclasses import dataclass, field
from types import MappingProxyType, SimpleNamespace
from typing import NamedTuple

import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import mvbench
from mvbench.numerics.parameters import Positive
from mvbench.selection.chooser import choose_method
from mvbench.selection.constructors import construct
from mvbench.selection.datasets import choose_dataset
from mvbench.selection.registry import Registry
from mvbench.settings import Settings
from mvbench.workflows.leaderboard import Leaderboard

PLUGIN = """
    from dataclasses import dataclass

    @dataclass(frozen=True)
    class Config:
        shift: int = 0
        epochs: int = 100

    class Mine(Base):
        name = "mine"
        quick_params = {"cfg__epochs": 10}
        published_params = {"cfg__epochs": 100}
        def __init__(self, n_clusters, random_state=None, cfg=Config()):
            super().__init__(n_clusters, random_state)
            self.cfg = cfg
        def after(self, labels):
            return labels + self.cfg.shift + self.cfg.epochs

    class Sized(Tiny):
        name = "sized"
        def __init__(self, cfg=Config()):
            self.cfg = cfg
"""


@dataclass(frozen=True)
class Frozen:
    lr: Positive = 1.0
    depth: int = 2


class Tupled(NamedTuple):
    lr: float = 1.0
    depth: int = 2


class Plain:
    lr, depth = 1.0, 2


def taking(default):
    class Mine:
        def __init__(self, cfg=default):
            self.cfg = cfg

    return Mine


def read(cfg):
    return (cfg["lr"], cfg["depth"]) if hasattr(cfg, "keys") else (cfg.lr, cfg.depth)


VALUES = {"lr": 1.0, "depth": 2}
HOLDERS = [Frozen(), Tupled(), Plain(), VALUES, MappingProxyType(VALUES)]
HOLDERS += [SimpleNamespace(**VALUES), Namespace(**VALUES)]


@pytest.mark.parametrize("default", HOLDERS, ids=lambda holder: type(holder).__name__)
def test_a_part_is_set_in_a_copy(default):
    owner = taking(default)
    assert read(construct("mine", owner, {"cfg__lr": 0.1}).cfg) == (0.1, 2)
    assert read(default) == (1.0, 2)
    with pytest.raises(mvbench.InputError, match=r"'dept'\. Did you mean 'depth'"):
        construct("mine", owner, {"cfg__dept": 3})


def test_an_estimator_is_set_as_scikit_learn_sets_it():
    default = make_pipeline(PCA(2), KMeans())
    given = {"kmeans__n_init": 3, "pca__whiten": True, "pca": PCA(5)}
    found = construct("mine", taking(default), {f"cfg__{k}": v for k, v in given.items()}).cfg
    assert not given["pca"].whiten
    assert repr(found) == repr(clone(default).set_params(**given))
    assert repr(default) == repr(make_pipeline(PCA(2), KMeans()))


def test_defaults_that_the_constructor_makes():
    @dataclass
    class Factory:
        cfg: dict = field(default_factory=lambda: {"inner": Frozen()})

    class Late:
        def __init__(self, cfg=None):
            self.cfg = cfg or Frozen()

    assert construct("mine", Factory, {"cfg__inner__depth": 5}).cfg == {"inner": Frozen(depth=5)}
    assert construct("mine", Late, {"cfg__depth": 5}).cfg == Frozen(depth=5)


@pytest.mark.parametrize(
    ("default", "key", "message"),
    [
        (None, "cfg__lr", "cfg is None"),
        (Plain, "cfg__lr", "cfg is a type"),
        (Frozen(), "cfg__lr__x", "cfg__lr is a float"),
        (Frozen(), "cfg__", "Choose from: depth, lr"),
        (Frozen(), "cfg__lr", "greater than 0"),
    ],
)
def test_what_cannot_be_set_is_refused(default, key, message):
    with pytest.raises(mvbench.InputError, match=message):
        construct("mine", taking(default), {key: -1})


def test_every_way_to_name_one(bench):
    plugins = [bench.plugin(PLUGIN)]
    model = mvbench.get_method("mine[cfg__shift=1]", plugins=plugins, n_clusters=2, cfg__epochs=5)
    assert (model.cfg.shift, model.cfg.epochs) == (1, 5)
    assert bench.cli("check", "mine[cfg__shift=1]", "--plugin", "mine.py").status == 0
    registry = Registry(plugins)
    assert choose_dataset("sized[cfg__shift=4]", registry).source.cfg.shift == 4
    for typed, meant in [
        ("cfg__shif=1|2", "shift"),
        ("cfg__shif@a=1", "shift"),
        ("cf__x=1", "cfg"),
    ]:
        with pytest.raises(mvbench.InputError, match=f"Did you mean '{meant}'"):
            choose_method(f"mine[{typed}]", registry)


def test_only_a_part_that_is_not_the_published_one_marks_the_run(bench):
    methods = ["mine", "mine[cfg__shift=1]", "mine[cfg__epochs=50]"]
    options = {"plugins": bench.plugin(PLUGIN), "profile": "full", "seeds": 1}
    planned = Leaderboard(Settings.of(datasets="tiny", methods=methods, **options)).plan()
    assert [run.record.marks for run in planned] == [(), (), ("shortened",)]


@pytest.mark.slow
def test_they_reach_the_fit_and_the_record(bench):
    bench.plugin(PLUGIN)
    methods = ["-m", "mine[cfg__shift=100|200]", "-m", "mine[cfg__shift@tiny=300]"]
    assert bench.run("-d", "tiny", *methods, "--seeds", 1).status == 0
    found = {r.configuration.params["cfg__shift"]: r.outcome.labels.min() for r in bench.records()}
    assert found == {100: 110, 200: 210, 300: 310}
