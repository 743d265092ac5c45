"""Metrics that count pairs of samples."""

import numpy as np

import mvbench
from mvbench.numerics.contingency import Contingency


class ARI(mvbench.TableMetric):
    """Hubert and Arabie's adjusted Rand index."""

    name = "ari"
    adjusted = True

    def score_table(self, table: Contingency) -> float:
        kept, joined, split, apart = _pairs(table)
        if not joined and not split:
            return 1.0
        scale = (kept + split) * (split + apart) + (kept + joined) * (joined + apart)
        return 2.0 * (kept * apart - split * joined) / scale


class PairwiseF1(mvbench.TableMetric):
    """The harmonic mean of precision and recall over pairs of samples."""

    name = "f1"

    def score_table(self, table: Contingency) -> float:
        kept, joined, split, _ = _pairs(table)
        errors = joined + split
        return 2 * kept / (2 * kept + errors) if errors else 1.0


def _pairs(table: Contingency) -> tuple[int, int, int, int]:
    """The ordered pairs that share class and cluster, only the cluster, only the class, or neither.

    They are Python's integers, whose products do not overflow.
    """
    n, parts = table.n_samples, (table.counts, table.cluster_sizes, table.class_sizes)
    both, cluster, same_class = (int(np.vdot(counts, counts)) for counts in parts)
    return both - n, cluster - both, same_class - both, n * n - cluster - same_class + both
