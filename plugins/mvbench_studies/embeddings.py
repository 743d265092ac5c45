"""The thesis's Figures 6.6 and 6.7."""

from collections.abc import Iterator, Sequence
from math import ceil, isclose

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import mvbench
from mvbench.numerics.components import principal_components
from mvbench.study import BoardRow, Lab, Plot, Table, Trial, TrialResult
from mvbench_studies.drawing import panels, scatter_classes, tsne_map
from mvbench_studies.graphs import labelled

MAX_POINTS = 1000
COLUMNS = 4


class Embeddings(mvbench.Study):
    """t-SNE maps of what each method learned."""

    name = "embeddings"
    datasets = ("noisy-mnist", "bbc-guardian")
    methods = ("dcca", "dccae", "lsgmc", "lsgmc+", "dmf", "lrssc", "dmsc")

    def run(self, lab: Lab) -> Iterator[Table | Plot]:
        results = lab.run(
            [Trial(d, m, keep_embeddings=True) for d in lab.datasets for m in lab.methods]
        )
        caption = "The runs that are drawn, all with seed 0, and the board's mean over its seeds"
        yield Table("embeddings", caption, pd.DataFrame([_row(lab, result) for result in results]))
        for dataset in lab.datasets:
            drawn = [r for r in results if r.trial.dataset == dataset and r.embeddings]
            if drawn:
                caption = f"{dataset}: up to {MAX_POINTS} samples, marked by their true class"
                yield Plot(f"maps-{dataset}", caption, _maps(drawn, labelled(lab, dataset)))


def _row(lab: Lab, result: TrialResult) -> dict[str, object]:
    nmi = 100 * lab.score(result).blind["nmi"] if result.ok else np.nan
    board = lab.board(result)
    seeds = {seed: 100 * scores["nmi"] for seed, scores in board.blind.items()} if board else {}
    return {
        "dataset": result.trial.dataset,
        "method": result.trial.method,
        "embeddings": len(result.embeddings),
        "blind nmi": nmi,
        "board nmi": np.mean(list(seeds.values()) or [np.nan]),
        "board seeds": len(seeds),
        "against the board": _against(board, seeds, result, nmi) if board else "Not on the board.",
        "note": result.note,
    }


def _against(board: BoardRow, seeds: dict[int, float], result: TrialResult, nmi: float) -> str:
    """Why the drawn run's NMI is not the mean of the board's ``seeds``."""
    name, seed = "The published board" if board.published else "The board", result.trial.seed
    if not result.ok:
        return f"{name}'s runs keep no embeddings to draw."
    if seed not in seeds:
        said = f"{name} has no seed {seed}."
    elif isclose(seeds[seed], nmi, abs_tol=1e-6):
        said = f"{name}'s seed {seed} has the same score."
    else:
        cause = (
            f"made with {' and '.join(board.differences)}"
            if board.differences
            else "and why they differ is not known"
        )
        said = f"{name}'s seed {seed} has {seeds[seed]:.2f}: it is a separate run, {cause}."
    if len(seeds) > 1:
        low, high = (f"{end(seeds.values()):.2f}" for end in (min, max))
        said += f" Its seeds {f'all have {low}' if low == high else f'go from {low} to {high}'}."
    return said


def _maps(results: Sequence[TrialResult], data: mvbench.MultiViewData) -> Figure:
    rows = np.random.RandomState(0).permutation(data.n_samples)[:MAX_POINTS]
    maps = [
        (result.trial.method + f", view {i + 1}" * (len(result.embeddings) > 1), embedding)
        for result in results
        for i, embedding in enumerate(result.embeddings)
    ]
    figure, grid = panels(ceil(len(maps) / COLUMNS), min(len(maps), COLUMNS), (3.2, 3.2))
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (title, embedding) in zip(grid.flat, maps, strict=False):
        places = tsne_map(principal_components(embedding[rows]))
        scatter_classes(axes, places, data.labels[rows], data.class_names, title)
    return figure
