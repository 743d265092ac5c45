"""Sensor readings from a semiconductor production line."""

from zipfile import ZipFile

import numpy as np
import pandas as pd

import mvbench
from mvbench_datasets import blocks

ARCHIVE = mvbench.RawFile(
    "secom/secom.zip",
    "eea568baf3c2229096d7d294cf0b096b5502bd96d92c0b80a65b84714059be8e",
    (
        "https://archive.ics.uci.edu/static/public/179/secom.zip",
        "https://raw.githubusercontent.com/sreent/causal-ai-for-smart-manufacturing/"
        "a735ec33975dd6b71cf0e17d717f87dbd7e32a3c/labs/data/secom.zip",
    ),
)


class Secom(mvbench.Dataset):
    """One table of 590 sensor readings per product; 7% of the products fail their test.

    Constant columns stay, and missing cells get their column's mean. The graph-view paper counts
    1561 rows.
    """

    name = "secom"
    block = blocks.TABLES
    version = 1
    files = (ARCHIVE,)
    credit = "McCann and Johnston, 2008, UCI, doi:10.24432/C54305"
    terms = "CC BY 4.0, according to third parties who quote UCI."

    def load(self) -> mvbench.MultiViewData:
        with ZipFile(ARCHIVE.locate()) as archive:
            table = pd.read_csv(archive.open("secom.data"), sep=r"\s+", header=None).to_numpy(float)
            outcomes = np.loadtxt(archive.read("secom_labels.data").splitlines(), usecols=0)
        return mvbench.MultiViewData(
            [table],
            outcomes,
            kinds=("features",),
            view_names=("table",),
            class_names=("pass", "fail"),
        )
