"""The datasets that ship with mvbench."""

import mvbench
from mvbench_datasets import (
    encoded,
    linked,
    literature,
    sealed,
    single_cells,
    tumours,
    unseen,
    variants,
)
from mvbench_datasets.breast_cancer import BreastCancer
from mvbench_datasets.mnist_usps import MnistUsps, MnistUsps5000
from mvbench_datasets.noisy_images import NoisyDigits, NoisyMnist
from mvbench_datasets.ozone import Ozone
from mvbench_datasets.secom import Secom
from mvbench_datasets.spectf import Spectf
from mvbench_datasets.three_sources import BbcGuardian, ThreeSources
from mvbench_datasets.xrmb import Xrmb

# Spelt out, so that a new dataset joins no collection by accident: methods are tuned on these.
DEVELOPMENT = (
    "noisy-digits",
    "breast-cancer",
    "noisy-mnist",
    "mnist-usps",
    "bbc-guardian",
    "3sources",
    "bbcsport",
    "ngs",
    "citeseer",
    "handwritten",
    "msrc-v1",
    "100leaves",
    "scene-15",
    "landuse-21",
    "fashion-mnist",
    "20newsgroups",
    "mnist-usps-5000",
    "texas",
    "webkb-1051",
    "imdb-4780",
    "aminer-6564",
)
OMICS = ("breast-tcga", "brca-379", "scgem", "snare", "cite-pbmc", "snare-cortex")
TEST = tuple(dataset.name for dataset in unseen.DATASETS)
VARIANTS = tuple(dataset.name for dataset in variants.DATASETS)
#: Each is nearly another dataset over again, so that tuning on it would only take time.
NEAR_COPIES = ("bbc-guardian", "mnist-usps-5000")
TUNING = tuple(x for x in (*DEVELOPMENT, *OMICS, *TEST, *VARIANTS) if x not in NEAR_COPIES)


@mvbench.hookimpl
def mvbench_datasets() -> list[type[mvbench.Dataset]]:
    return [
        NoisyDigits,
        BreastCancer,
        NoisyMnist,
        MnistUsps,
        BbcGuardian,
        Xrmb,
        Spectf,
        Ozone,
        Secom,
        ThreeSources,
        literature.BbcSport,
        literature.Newsgroups,
        literature.CiteSeer,
        literature.Handwritten,
        literature.Msrc,
        literature.Leaves,
        literature.Scene,
        literature.LandUse,
        encoded.FashionMnist,
        encoded.TwentyNewsgroups,
        MnistUsps5000,
        linked.Texas,
        linked.Courses,
        linked.Imdb,
        linked.Aminer,
        tumours.BreastTcga,
        tumours.Brca379,
        single_cells.ScGem,
        single_cells.Snare,
        single_cells.CitePbmc,
        single_cells.SnareCortex,
        *unseen.DATASETS,
        *variants.DATASETS,
        *sealed.DATASETS,
    ]


@mvbench.hookimpl
def mvbench_collections() -> dict[str, list[str]]:
    return {
        "thesis": ["noisy-mnist", "mnist-usps", "bbc-guardian", "xrmb"],
        "graph-views": ["spectf", "ozone", "secom"],
        "omics": list(OMICS),
        "test": list(TEST),
        "test-2": [dataset.name for dataset in sealed.DATASETS],
        "tuning": list(TUNING),
        "development": list(DEVELOPMENT),
    }
