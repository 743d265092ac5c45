"""The usual normalisations of single-cell counts, with a cell in each row.

Sparse counts stay sparse until they are reduced to components. A cell with no counts is allowed.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import svd_flip
from sklearn.utils.sparsefuncs import mean_variance_axis

from mvbench.data import View
from mvbench.errors import InputError
from mvbench.numerics.arrays import place, to_host
from mvbench.numerics.components import Components

#: What a cell's counts are scaled to sum to.
DEPTH = 1e4
#: A gene's dispersion is compared with that of the others in one of so many bands of expression.
N_BANDS = 20


def normalise_rna(
    counts: View, n_genes: int | None = 2000, n_components: int | None = 30, device: str = "cpu"
) -> np.ndarray:
    """Principal components of the z-scores of log(1 + 10⁴ x / cell total), over variable genes.

    With ``n_components=None``, or with no more genes or cells than that, the z-scores themselves.
    """
    shares = DEPTH * normalize(checked_counts(counts), "l1")
    if n_genes is not None and shares.shape[1] > n_genes:
        shares = shares[:, _variable_genes(shares, n_genes)]
    logs = shares.log1p()
    if n_components is None or min(logs.shape) <= n_components:
        return z_scores(logs.toarray())
    # PCA centres a sparse matrix implicitly, so scaling is all that is left of the z-score.
    scaler = StandardScaler(with_mean=False)
    scaled = scaler.fit_transform(logs) * _bessel(logs)
    if not scaler.var_.max() > np.finfo(float).eps:
        return np.zeros((logs.shape[0], n_components))
    scaled = place(scaled, device)
    return to_host(Components.of(scaled, n_components).scores(scaled))


def normalise_protein(counts: View) -> np.ndarray:
    """Z-scores of the centred log-ratios."""
    return z_scores(centred_log_ratios(counts))


def centred_log_ratios(counts: View) -> np.ndarray:
    """Seurat's, in each cell: log(1 + x / exp(mean log(1 + x)))."""
    table = checked_counts(counts).toarray()
    return np.log1p(table / np.exp(np.log1p(table).mean(axis=1, keepdims=True)))


def normalise_peaks(counts: View, n_components: int = 30) -> np.ndarray:
    """Signac's latent semantic indexing: components 2 to ``n_components``, z-scored.

    They are the left singular vectors of ``log_tf_idf``. The first is dropped, since it follows a
    cell's depth. A table too small for them all gives fewer.
    """
    return z_scores(patterns(log_tf_idf(counts), n_components)[0])


def log_tf_idf(counts: View) -> sparse.csr_matrix:
    """log(1 + 10⁴ · x / cell total · n / peak total)."""
    matrix = checked_counts(counts)
    totals = np.ravel(matrix.sum(axis=0))
    weights = normalize(matrix, "l1")
    weights.data = np.log1p(DEPTH * weights.data * matrix.shape[0] / totals[weights.indices])
    return weights


def patterns(
    matrix: sparse.csr_matrix, n_components: int = 30, device: str = "cpu"
) -> tuple[np.ndarray, np.ndarray]:
    """Left singular vectors 2 to ``n_components``, and from 0 to 1 how far each is above noise.

    The first only says which rows and columns are full. Were the rest noise, its largest singular
    value would be about e, the length of a typical row plus that of a typical column (Bandeira
    and van Handel, 2016). A vector with the singular value s gets √(1 − e² / s²), or 0.
    """
    if min(n_components, *matrix.shape) < 2:
        raise InputError(
            "Peaks need 2 cells, 2 peaks and 2 components or more, since the first is dropped. "
            f"Found {matrix.shape[0]}, {matrix.shape[1]} and {n_components}."
        )
    placed = place(matrix, device)
    found = Components.of(placed, n_components, centre=False)
    values = to_host(found.singular_values)
    left = svd_flip(normalize(to_host(found.scores(placed)), axis=0), None)[0]
    rows = np.ravel(matrix.power(2).sum(axis=1)) - (values[0] * left[:, 0]) ** 2
    columns = np.ravel(matrix.power(2).sum(axis=0)) - (matrix.T @ left[:, 0]) ** 2
    edge = _typical_length(rows) + _typical_length(columns)
    return left[:, 1:], np.sqrt(1 - (edge / np.maximum(values[1:], edge)) ** 2)


def _typical_length(squares: np.ndarray) -> float:
    """Each counts by its square, since the long ones make the largest singular value."""
    squares = np.maximum(squares, np.finfo(float).eps)
    return float(np.sqrt(np.average(squares, weights=squares)))


def z_scores(table: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and sample deviation 1, as R's ``scale`` gives. A constant one is 0."""
    return StandardScaler().fit_transform(table - table[0]) * _bessel(table)


def _bessel(table: View) -> float:
    """scikit-learn's deviations divide by n, and R's by n − 1."""
    return float(np.sqrt(1 - 1 / table.shape[0]))


def checked_counts(counts: View) -> sparse.csr_matrix:
    matrix = sparse.csr_matrix(counts, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if (wrong := np.flatnonzero(~np.isfinite(matrix.data) | (matrix.data < 0))).size:
        first = matrix.tocoo()
        raise InputError(
            f"Counts are finite and not negative, but sample {first.row[wrong[0]] + 1} has "
            f"{first.data[wrong[0]]:g} in feature {first.col[wrong[0]] + 1}. "
            "Are they normalised already?"
        )
    return matrix


def _variable_genes(shares: sparse.csr_matrix, count: int) -> np.ndarray:
    """The genes whose log dispersion stands out most among genes of like mean (Satija, 2015)."""
    means, variances = mean_variance_axis(shares, axis=0)
    genes = np.flatnonzero(variances > 0)
    if len(genes) <= count:
        return np.sort(np.argsort(-variances, kind="stable")[:count])
    dispersions = pd.Series(np.log(variances[genes] / means[genes]))
    bands = dispersions.groupby(pd.cut(np.log1p(means[genes]), N_BANDS, labels=False))
    excess = (dispersions - bands.transform("mean")) / bands.transform("std")
    # A gene that is alone in its band counts as one deviation above, as in Seurat.
    return np.sort(genes[excess.fillna(1).nlargest(count).index])
