"""Pairwise constraints: they move the clusters' borders, and so reach samples in no pair."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import softmax
from sklearn.preprocessing import normalize

from mvbench.numerics.graphs import adjacency
from mvbench.numerics.kmeans import kmeans
from mvbench.numerics.spectral import leading_eigenpairs
from mvbench_methods.weave import ties
from mvbench_methods.weave.mixture import memberships

#: The length of a cluster's weight vector before any constraint is seen.
SHARPNESS = 8.0
#: The precision of the Gaussian prior around those weights.
STIFFNESS = 0.05
#: Added to a pair's probability, so that one wrong constraint has a bounded cost.
DOUBT = 0.02
#: In nats, what breaking a constraint costs a sample that is in it.
PENALTY = 10.0
MAX_STEPS = 40
MAX_SWEEPS = 10


@dataclass(frozen=True, eq=False)
class Constraints:
    """Must-link and cannot-link edge lists."""

    must: np.ndarray
    cannot: np.ndarray

    def __bool__(self) -> bool:
        return bool(len(self.must) or len(self.cannot))

    def spread(self, labels: np.ndarray, points: np.ndarray, seed: int) -> np.ndarray:
        """Relabel all samples by a softmax classifier that starts from ``labels``.

        It is the most probable one given the pairs, under a prior centred on the clusters' means.
        A second start, from the pairs alone, lets them overturn the partition altogether.
        """
        features = normalize(points - points.mean(axis=0)).astype(np.float64)
        prior = _prototypes(features, labels)
        starts = [prior]
        other = _prototypes(features, self._suggestion(features, prior.shape[1], seed))
        if other.shape == prior.shape:
            starts.append(other[:, linear_sum_assignment(prior.T @ other, maximize=True)[1]])
        pairs = np.vstack([self.must, self.cannot])
        rows, ends = np.unique(pairs.ravel(), return_inverse=True)
        problem = (features[rows], ends.reshape(-1, 2), len(self.must), prior)
        fits = [
            minimize(
                pair_loss,
                start.ravel(),
                problem,
                "L-BFGS-B",
                jac=True,
                options={"maxiter": MAX_STEPS},
            )
            for start in starts
        ]
        weights = fits[ties.first_best([-fit.fun for fit in fits])].x.reshape(prior.shape)
        return ties.likeliest(features @ weights)

    def settle(self, beliefs: np.ndarray) -> np.ndarray:
        """The likeliest labels, after moving samples one at a time to mend broken pairs."""
        labels = ties.likeliest(beliefs)
        signed = adjacency(self.must, len(labels)) - adjacency(self.cannot, len(labels))
        for _ in range(MAX_SWEEPS):
            before = labels.copy()
            split = self.must[labels[self.must[:, 0]] != labels[self.must[:, 1]]]
            joined = self.cannot[labels[self.cannot[:, 0]] == labels[self.cannot[:, 1]]]
            rows = np.unique(np.vstack([split, joined]))
            # The less certain end of a pair is the one that should give way.
            for row in rows[np.argsort(beliefs[rows].max(axis=1).round(3), kind="stable")]:
                span = slice(*signed.indptr[row : row + 2])
                votes = np.bincount(
                    labels[signed.indices[span]], signed.data[span], beliefs.shape[1]
                )
                labels[row] = ties.first_best(np.log(beliefs[row] + 1e-3) + PENALTY * votes)
            if (labels == before).all():
                break
        return labels

    def _suggestion(self, features: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
        """k-means along the directions in which must-links agree and cannot-links differ."""
        contrast = np.zeros((features.shape[1],) * 2)
        for sign, pairs in ((1, self.must), (-1, self.cannot)):
            contrast += sign * features[pairs[:, 0]].T @ features[pairs[:, 1]] / max(len(pairs), 1)
        axes = leading_eigenpairs(contrast + contrast.T, max(n_clusters - 1, 1))[1]
        return kmeans(features @ axes, n_clusters, seed, n_init=1)


def pair_loss(
    flat: np.ndarray, features: np.ndarray, pairs: np.ndarray, n_must: int, prior: np.ndarray
) -> tuple[float, np.ndarray]:
    """The negative log-posterior of the weights, and its gradient; must-links come first.

    Two samples with memberships p and q share a cluster with probability p · q.
    """
    weights = flat.reshape(prior.shape)
    beliefs = softmax(features @ weights, axis=1)
    together = (beliefs[pairs[:, 0]] * beliefs[pairs[:, 1]]).sum(axis=1)
    must = np.arange(len(pairs)) < n_must
    likelihood = np.where(must, together, 1 - together) + DOUBT
    pull = adjacency(pairs, len(features), np.where(must, -1, 1) / likelihood) @ beliefs
    slope = beliefs * (pull - (pull * beliefs).sum(axis=1, keepdims=True))
    shift = weights - prior
    loss = STIFFNESS / 2 * (shift**2).sum() - np.log(likelihood).sum()
    return float(loss), (features.T @ slope + STIFFNESS * shift).ravel()


def _prototypes(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return SHARPNESS * normalize(memberships(labels, features).T @ features).T
