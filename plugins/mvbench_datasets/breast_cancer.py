"""The Wisconsin diagnostic data, as scikit-learn ships it."""

import numpy as np
from sklearn.datasets import load_breast_cancer

import mvbench
from mvbench_datasets import blocks


class BreastCancer(mvbench.Dataset):
    """Ten features of cell nuclei: their mean, standard error and worst case per image."""

    name = "breast-cancer"
    block = blocks.EMBEDDED
    version = 1
    credit = "Wolberg, Street and Mangasarian, Breast Cancer Wisconsin (Diagnostic), UCI"
    terms = "Ships with scikit-learn."

    def load(self) -> mvbench.MultiViewData:
        source = load_breast_cancer()
        return mvbench.MultiViewData(
            np.hsplit(source.data, 3),
            source.target,
            kinds=("features",) * 3,
            view_names=("mean", "error", "worst"),
            class_names=source.target_names.tolist(),
        )
