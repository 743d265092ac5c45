"""How well ``cluster`` chooses k and judges its samples, and what raw counts cost FastMICE."""

import time
import timeit
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score, roc_auc_score

import mvbench
from benchmarks.measuring import Row
from mvbench.numerics.counts import normalise_peaks, normalise_rna
from mvbench_datasets.single_cells import CitePbmc, SnareCortex

DATASETS = (
    *("3sources", "bbcsport", "ngs", "msrc-v1", "breast-cancer", "handwritten"),
    *("breast-tcga", "brca-379", "scgem", "snare", "cite-pbmc"),
)
CELLS, MEMBERS = 3000, 3


def unlabelled() -> Iterator[Row]:
    rows = []
    for name in DATASETS:
        data = mvbench.load_dataset(name)
        told, auto = (mvbench.analyse(name, k, "weave", jobs=1) for k in (data.n_classes, "auto"))
        usual = pd.Series(data.labels).groupby(told.labels).transform(lambda x: x.mode()[0])
        scores = [100 * adjusted_mutual_info_score(data.labels, x.labels) for x in (told, auto)]
        rows.append([*scores, roc_auc_score(usual == data.labels, told.confidence)])
        basis = f"k = {auto.k} for {told.k} classes; AUC of the confidence {rows[-1][2]:.2f}"
        yield Row(f"AMI lost to -k auto on {name}", scores[0] - scores[1], "", basis)
    given, chosen, area = np.mean(rows, axis=0)
    yield Row("The same, on average", given - chosen, "", f"{chosen:.1f} against {given:.1f}")
    yield Row("Mean AUC of the confidence", area, "", f"{len(rows)} datasets")


def damaged() -> Iterator[Row]:
    """``cluster`` on the counts of cite-pbmc, with what often goes wrong in such files."""
    *tables, truth = (pd.read_csv(x.locate(), index_col=0) for x in CitePbmc.files)
    (rna, adt), rng = (x.T.to_numpy() for x in tables), np.random.RandomState(0)
    unmeasured, run = rng.rand(len(rna), 1) < 0.4, rng.randint(2, size=len(rna))
    genes, tags = (rng.poisson(x * rng.lognormal(size=(2, x.shape[1]))[run]) for x in (rna, adt))
    sheet = pd.DataFrame({"run": np.array(["a", "b"])[run]})
    for title, (first, second), batch in [
        ("as they are", (rna, adt), "none"),
        ("with 40% of the protein rows empty", (rna, np.where(unmeasured, np.nan, adt)), "none"),
        ("with the same rows 0", (rna, np.where(unmeasured, 0, adt)), "none"),
        ("in two simulated batches, kept", (genes, tags), "none"),
        ("in the same batches, corrected", (genes, tags), "run"),
    ]:
        named = {"rna": first, "adt": second, "metadata": sheet}
        labels = mvbench.cluster(named, 6, batch=batch, options={"views": "rna+adt"})
        score = 100 * adjusted_mutual_info_score(truth["trueType"], labels)
        yield Row(f"AMI on the counts of cite-pbmc, {title}", score, "", "weave, seed 0")


def fastmice() -> Iterator[Row]:
    files = SnareCortex.files[:2]
    rna, peaks = (sparse.load_npz(x.locate()).T.tocsr()[:CELLS].astype(float) for x in files)
    fit = mvbench.get_method("fastmice", n_clusters=14, random_state=0, n_members=MEMBERS).fit
    raw, reduced = (
        timeit.timeit(partial(fit, views), timer=time.process_time, number=1)
        for views in ([rna, peaks], [normalise_rna(rna), normalise_peaks(peaks)])
    )
    basis = f"{raw:.1f} s against {reduced:.1f} s"
    yield Row("fastmice's time on raw counts, over that on normalised", raw / reduced, "×", basis)


PARTS = (unlabelled, damaged, fastmice)
