"""Linear canonical correlation analysis, for two views or more, of arrays or tensors."""

from collections.abc import Sequence

import numpy as np

from mvbench.numerics.arrays import Array, as_type, like, namespace
from mvbench.numerics.spectral import eigenpairs


def canonical_variates(
    views: Sequence[Array], n_components: int, ridge: float
) -> tuple[list[Array], Array]:
    """Project each view onto its canonical directions; also return the correlations.

    The views are whitened, with ``ridge`` added to their variances. The directions are the
    leading eigenvectors of the matrix of all cross-covariances, with zero diagonal blocks. For
    two views these are the singular vectors of Σ11^(−½) Σ12 Σ22^(−½), which is ordinary CCA.
    """
    xp, dof = namespace(views[0]), max(len(views[0]) - 1, 1)
    white = []
    for view in views:
        centred = as_type(view, xp.float64) - view.mean(axis=0, dtype=xp.float64)
        variances, axes = eigenpairs(centred.T @ centred / dof)
        white.append(centred @ axes / (variances * (variances > 0) + ridge) ** 0.5)
    joined, widths = xp.concat(white, axis=1), [view.shape[1] for view in views]
    owner = like(np.repeat(range(len(views)), widths), joined)
    values, vectors = eigenpairs(joined.T @ joined / dof * (owner != owner[:, None]))
    # A direction that only the widest view has correlates with nothing.
    count = min(n_components, sorted(widths)[-2])
    directions = vectors[:, :count] * len(views) ** 0.5
    variates = [w @ directions[owner == v] for v, w in enumerate(white)]
    return variates, values[:count] / (len(views) - 1)
