"""Metrics that match clusters to classes."""

import numpy as np

import mvbench
from mvbench.numerics.contingency import Contingency


class MatchedF1(mvbench.TableMetric):
    """For each class the best F of any cluster, weighted by class size."""

    name = "f1-matched"

    def score_table(self, table: Contingency) -> float:
        f_scores = 2 * table.counts / np.add.outer(table.class_sizes, table.cluster_sizes)
        return float((f_scores.max(axis=1) * table.class_sizes).sum() / table.n_samples)


class Purity(mvbench.TableMetric):
    """The share of samples in the most frequent class of their cluster."""

    name = "purity"

    def score_table(self, table: Contingency) -> float:
        return float(table.counts.max(axis=0).sum() / table.n_samples)


class Accuracy(mvbench.TableMetric):
    """The share of samples that the best one-to-one match of clusters to classes gets right."""

    name = "accuracy"

    def score_table(self, table: Contingency) -> float:
        from scipy.optimize import linear_sum_assignment

        matched = linear_sum_assignment(table.counts, maximize=True)
        return float(table.counts[matched].sum() / table.n_samples)
