"""The collection ``test-2``. It ranks release 0.3, so nothing is developed or tuned on it.

Its views were fixed before any score was seen.
"""

import mvbench
from mvbench_datasets.sealed import encoded, linked, series, tables

DATASETS: tuple[type[mvbench.Dataset], ...] = (
    encoded.Cifar,
    encoded.Coil,
    encoded.ReutersR8,
    encoded.Emoji,
    linked.Dblp,
    linked.Freebase,
    tables.Kidneys,
    tables.Gliomas,
    tables.PenDigits,
    tables.Landsat,
    series.JapaneseVowels,
    series.SpokenDigits,
    tables.CellSegmentation,
    tables.ParkinsonSpeech,
)
