"""Agglomerative clustering into an exact number of groups, which go by their first members."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def cut_by_order(merges: np.ndarray, n_groups: int) -> np.ndarray:
    """Undo the last merges of a SciPy linkage. A cut at a height would fail where heights tie."""
    size = len(merges) + 1
    members = merges[: size - n_groups, :2].astype(int).ravel()
    return _joined(members, size + np.arange(len(members)) // 2, 2 * size)[:size]


def average_linkage(distances: np.ndarray, row_of: np.ndarray, n_groups: int) -> np.ndarray:
    """Each item's group, where items may share a row of the square ``distances``.

    The diagonal holds the distance between such twins, and no other item may be nearer to them.
    This is SciPy's chain of nearest neighbours, begun with the twins merged, which SciPy cannot
    do. It overwrites ``distances``.
    """
    sizes, member = np.bincount(row_of).astype(float), np.unique(row_of, return_index=True)[1]
    merges = [(distances[r, r], i, member[r]) for i, r in enumerate(row_of) if i != member[r]]
    np.fill_diagonal(distances, np.inf)
    # A merged row lives on as the later of the two, and the other is put out of reach.
    gone, chain = np.zeros(len(sizes)), list[int]()
    while len(merges) < len(row_of) - 1:
        chain = chain or [int(gone.argmin())]
        row = distances[chain[-1]] + gone
        nearest = int(row.argmin())
        if len(chain) == 1 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
            continue
        x, y = sorted((chain.pop(), chain.pop()))
        merges.append((distances[x, y], member[x], member[y]))
        total = sizes[x] + sizes[y]
        distances[y] = distances[:, y] = (sizes[x] * distances[x] + sizes[y] * distances[y]) / total
        gone[x], sizes[y] = np.inf, total
    merges.sort(key=lambda merge: merge[0])
    kept = np.array(merges[: len(row_of) - n_groups]).reshape(-1, 3).astype(int)
    return _joined(kept[:, 1], kept[:, 2], len(row_of))


def _joined(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    links = sparse.csr_matrix((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)
