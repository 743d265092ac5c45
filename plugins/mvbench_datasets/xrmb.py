"""Speech and articulation from the Wisconsin X-ray Microbeam database.

The layout follows the files' public description; it has not been checked against the files.
"""

from dataclasses import dataclass

import numpy as np
from scipy.io import loadmat

import mvbench
from mvbench.numerics.parameters import Count, CountOrZero
from mvbench_datasets import blocks
from mvbench_datasets.derived import cached
from mvbench_datasets.sampling import draw_per_class

_FOLDERS = (
    "https://home.ttic.edu/~klivescu/XRMB_data/full/",
    "http://ttic.edu/livescu/XRMB_data/full/",
)
ACOUSTIC, ARTICULATORY = (
    mvbench.RawFile(f"xrmb/{name}", None, tuple(url + name for url in _FOLDERS), on_request=True)
    for name in ("XRMBf2KALDI_window7_single1.mat", "XRMBf2KALDI_window7_single2.mat")
)


@dataclass(kw_only=True)
class Xrmb(mvbench.Dataset):
    """Acoustic and articulatory measurements of spoken phones (2.5 GB, fetched on request).

    Phones are drawn among those with enough frames, and then equally many frames of each. The
    thesis's 35 speakers are taken to be the training split. The files have no published hash.
    """

    name = "xrmb"
    block = blocks.THESIS
    version = 1
    files = (ACOUSTIC, ARTICULATORY)
    credit = (
        "Westbury's X-ray Microbeam database, processed by Wang, Arora and Livescu (SLT 2014) "
        "and Wang, Arora, Livescu and Bilmes (ICASSP 2015)"
    )
    terms = "Not known; see the README beside the files."

    phones: Count = 20
    frames: Count = 1000
    seed: CountOrZero = 0

    def load(self) -> mvbench.MultiViewData:
        *views, labels = cached(self, ("X1", "X2", "phones"), self._draw)
        return mvbench.MultiViewData(
            views, labels, kinds=("features",) * 2, view_names=("acoustic", "articulatory")
        )

    def _draw(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        labels = _variable(ARTICULATORY, "trainLabel").ravel()
        phones, counts = np.unique(labels, return_counts=True)
        frequent = phones[counts >= self.frames]
        if len(frequent) < self.phones:
            raise mvbench.InputError(
                f"xrmb: only {len(frequent)} phones have {self.frames} frames, not {self.phones}."
            )
        rng = np.random.RandomState(self.seed)
        chosen = np.sort(rng.choice(frequent, self.phones, replace=False))
        rows = draw_per_class(labels, chosen, self.phones * self.frames, rng)
        # One matrix at a time, so that only the larger is ever in memory.
        acoustic = _variable(ACOUSTIC, "X1", (len(labels), 273))[rows]
        articulatory = _variable(ARTICULATORY, "X2", (len(labels), 112))[rows]
        return acoustic, articulatory, labels[rows]


def _variable(file: mvbench.RawFile, name: str, shape: tuple[int, int] | None = None) -> np.ndarray:
    path = file.locate()
    remedy = f"Delete {path} and fetch it again"
    try:
        values: np.ndarray = loadmat(path, variable_names=[name])[name]
    except MemoryError:
        raise
    except Exception as error:  # SciPy has no one error for a damaged file.
        raise mvbench.UnavailableError(
            f"{file.path} is damaged or has no variable {name}. {remedy}"
        ) from error
    if shape and values.shape != shape:
        raise mvbench.UnavailableError(
            f"{name} in {file.path} has shape {values.shape}, not {shape}. {remedy}"
        )
    return values
