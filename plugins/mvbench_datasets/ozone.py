"""Daily weather, and whether the one-hour ozone peak made it an ozone day."""

import numpy as np

import mvbench
from mvbench_datasets import blocks

DAYS = mvbench.RawFile(
    "ozone/onehr.data",
    "342aceeafccd3994b2f5ee70c80f825e5d2d11e3224a83b3cc05fd11acaa7121",
    (
        "https://archive.ics.uci.edu/ml/machine-learning-databases/ozone/onehr.data",
        "https://raw.githubusercontent.com/mikeizbicki/datasets/"
        "ea5a06d19c62de8bf28a43b2c948a011fd896fda/csv/uci/onehr.data",
    ),
)


class Ozone(mvbench.Dataset):
    """One table of 72 weather readings per day; 3% of the days are ozone days.

    The one-hour file. Dates become IDs, and missing cells get their column's mean. The graph-view
    paper counts 2537 rows.
    """

    name = "ozone"
    block = blocks.TABLES
    version = 1
    files = (DAYS,)
    credit = "Zhang, Fan and Yuan, 2008, UCI, doi:10.24432/C5NG6W"
    terms = "CC BY 4.0, according to third parties who quote UCI."

    def load(self) -> mvbench.MultiViewData:
        rows = [line.partition(",") for line in DAYS.locate().read_text("ascii").split()]
        table = np.loadtxt([cells.replace("?", "nan") for _, _, cells in rows], delimiter=",")
        return mvbench.MultiViewData(
            [table[:, :-1]],
            table[:, -1],
            kinds=("features",),
            view_names=("table",),
            ids=[day for day, _, _ in rows],
        )
