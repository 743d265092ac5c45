"""The thesis's fourth open problem: judging a view's graph without labels."""

from collections.abc import Iterator
from itertools import cycle
from string import ascii_uppercase

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import mvbench
from mvbench.numerics.graph_quality import estimate_graph_quality
from mvbench.numerics.graphs import view_graphs
from mvbench.study import Lab, Plot, Table
from mvbench_studies.drawing import literal, panels
from mvbench_studies.graphs import is_correct, labelled

SHARES = ["estimated %", "true %"]


class GraphQuality(mvbench.Study):
    """How well an estimate without labels follows a graph's true share of correct edges."""

    name = "graph-quality"
    datasets = (
        *("noisy-mnist", "mnist-usps", "bbc-guardian", "noisy-digits", "breast-cancer"),
        *("3sources", "bbcsport", "ngs", "citeseer", "handwritten", "msrc-v1", "100leaves"),
        *("scene-15", "landuse-21"),
    )

    def run(self, lab: Lab) -> Iterator[Table | Plot]:
        rows = []
        for dataset in lab.datasets:
            data = labelled(lab, dataset)
            graphs, estimates = view_graphs(data.views, data.mask), estimate_graph_quality(data)
            rows += [
                (dataset, name, 100 * estimate, 100 * is_correct(edges, data.labels).mean())
                for name, edges, estimate in zip(data.view_names, graphs, estimates, strict=True)
                if estimate is not None
            ]
        if not rows:
            raise mvbench.InputError("The estimate needs two views or more, and 30 samples.")
        views = pd.DataFrame(rows, columns=["dataset", "view", *SHARES])
        yield Table("views", "Each view's share of correct edges", views, ".1f")

        shares = views[SHARES]
        within = shares - shares.groupby(views["dataset"]).transform("mean")
        summary = [
            {
                "over": title,
                "views": len(frame),
                "pearson": frame.corr().iat[0, 1],
                "spearman": frame.corr("spearman").iat[0, 1],
                "mean error, points": np.abs(np.diff(frame.to_numpy())).mean(),
            }
            for title, frame in (("all views", shares), ("differences within a dataset", within))
        ]
        yield Table("correlation", "Estimated against true shares", pd.DataFrame(summary))
        yield Plot("graph-quality", "One point per view; on the line it is exact", _scatter(views))


def _scatter(views: pd.DataFrame) -> Figure:
    figure, [[axes]] = panels(1, 1, (7, 5))
    named = views.assign(dataset=views["dataset"].map(literal))
    axes.axline((50, 50), slope=1, color="0.7", linewidth=1, zorder=0)
    # There are more datasets than colours that can be told apart, so each is a letter.
    for letter, (dataset, group) in zip(cycle(ascii_uppercase), named.groupby("dataset")):
        axes.scatter(*group[SHARES[::-1]].to_numpy().T, 70, marker=f"${letter}$", label=dataset)
    axes.set(xlabel=SHARES[1], ylabel=SHARES[0])
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
