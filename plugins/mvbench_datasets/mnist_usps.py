"""Digits from two collections, paired at random within a class."""

import gzip
from dataclasses import dataclass

import numpy as np

import mvbench
from mvbench.numerics.parameters import Count, CountOrZero
from mvbench_datasets import blocks, mnist
from mvbench_datasets.sampling import draw_per_class

USPS = mvbench.RawFile(
    "usps/zip.train.gz",
    "66ebf231ab51f2cf6ac1a892d0f98ccffee1079d7a5db638c1f11f366046ca16",
    (
        "https://hastie.su.domains/ElemStatLearn/datasets/zip.train.gz",
        "https://raw.githubusercontent.com/tdhock/cs570-spring-2022/"
        "b324e8add2899076fd4ffaaa0a51ebf2a1b72429/data/zip.train.gz",
    ),
)


@dataclass(kw_only=True)
class MnistUsps(mvbench.Dataset):
    """An MNIST image and a USPS image of the same digit.

    Equally many of each digit, in [0, 1], paired at random. They are MNIST's test images and USPS's
    training images; the thesis names no split.
    """

    name = "mnist-usps"
    block = blocks.THESIS
    version = 1
    files = (mnist.IMAGES, mnist.LABELS, USPS)
    credit = (
        f"{mnist.CREDIT}; USPS: Le Cun et al., 1990, distributed with The Elements of "
        "Statistical Learning by Hastie, Tibshirani and Friedman"
    )
    terms = f"{mnist.TERMS} USPS: no terms were found."

    size: Count = 4000
    seed: CountOrZero = 0

    def load(self) -> mvbench.MultiViewData:
        pixels, digits = mnist.read_mnist()
        lines = gzip.decompress(USPS.locate().read_bytes()).splitlines()
        usps_digits = np.array([float(line.split(maxsplit=1)[0]) for line in lines])
        rng = np.random.RandomState(self.seed)
        # USPS has the smaller classes, so its draw names the true limit of the size.
        second = draw_per_class(usps_digits, range(10), self.size, rng)
        first = draw_per_class(digits, range(10), self.size, rng)
        # Parsing is most of the time, so only the drawn lines are parsed.
        usps = np.loadtxt([lines[row] for row in second])
        return mvbench.MultiViewData(
            [pixels[first].reshape(self.size, -1) / 255, (usps[:, 1:] + 1) / 2],
            digits[first],
            image_shapes=[(28, 28), (16, 16)],
            kinds=("features",) * 2,
            view_names=("mnist", "usps"),
        )
