"""The thesis's Table 6.1 and Figure 6.5, for any dataset."""

from collections.abc import Iterator
from itertools import repeat
from math import ceil, comb

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from sklearn.preprocessing import normalize

import mvbench
from mvbench.numerics.components import principal_components
from mvbench.numerics.graphs import edge_intersection, edge_union, view_graphs
from mvbench.study import Lab, Plot, Table
from mvbench_studies.citations import cited
from mvbench_studies.drawing import panels, scatter_classes, tsne_map


class Graphs(mvbench.Study):
    """How many edges of LSGMC's neighbour graphs join samples of one class."""

    name = "graphs"
    datasets = ("noisy-mnist", "mnist-usps", "bbc-guardian", "xrmb")

    def run(self, lab: Lab) -> Iterator[Table | Plot]:
        rows, plots = [], []
        thesis = {dataset: shares for dataset, *shares in cited("published_graphs").to_numpy()}
        for dataset in lab.datasets:
            data = labelled(lab, dataset)
            graphs = view_graphs(data.views, data.mask)
            named = [*zip(data.view_names, graphs, strict=True)]
            if len(graphs) > 1:
                named += [("union", edge_union(graphs)), ("common", edge_intersection(graphs))]
            for (name, edges), published in zip(
                named, thesis.get(dataset, repeat(np.nan)), strict=False
            ):
                correct = int(is_correct(edges, data.labels).sum())
                rows.append(
                    {
                        "dataset": dataset,
                        "graph": name,
                        "edges": len(edges),
                        "% of all pairs": 100 * len(edges) / comb(data.n_samples, 2),
                        "correct edges": correct,
                        "% correct": 100 * correct / len(edges) if len(edges) else np.nan,
                        "published % correct": published,
                    }
                )
            caption = (
                f"{dataset}: each view's edges on a t-SNE map of that view. Grey edges are "
                "correct, and black ones join two classes"
            )
            plots.append(Plot(f"edges-{dataset}", caption, _edge_maps(data, graphs)))
        caption = "Mutual 10-neighbour graphs with a spanning forest"
        yield Table("graphs", caption, pd.DataFrame(rows), ".4g")
        yield from plots


def labelled(lab: Lab, dataset: str) -> mvbench.MultiViewData:
    """For a study that judges edges or colours points by class."""
    data = lab.load(dataset)
    if n_unknown := np.count_nonzero(data.labels < 0):
        raise mvbench.InputError(
            f"This study needs every sample's class, and {n_unknown} of {dataset} have none."
        )
    return data


def is_correct(edges: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[edges[:, 0]] == labels[edges[:, 1]]


def _edge_maps(data: mvbench.MultiViewData, graphs: list[np.ndarray]) -> Figure:
    figure, grid = panels(ceil(len(graphs) / 3), min(len(graphs), 3), (5.5, 5.2))
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, name, view, has, edges in zip(
        grid.flat, data.view_names, data.views, data.mask.T, graphs, strict=False
    ):
        places = np.zeros((data.n_samples, 2))
        # Unit rows, so that the map shows the cosine neighbourhoods that the graph is built on.
        places[has] = tsne_map(principal_components(normalize(view[has])))
        correct = is_correct(edges, data.labels)
        for chosen, colour in ((correct, "0.7"), (~correct, "0.1")):
            lines = LineCollection(list(places[edges[chosen]]), colors=colour, zorder=0)
            lines.set(linewidth=0.4, alpha=0.6)
            axes.add_collection(lines)
        title = f"{name}: {correct.mean():.1%} of {len(edges):,} edges correct"
        scatter_classes(axes, places[has], data.labels[has], data.class_names, title)
    return figure
