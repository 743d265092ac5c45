"""Cosine neighbours on a torch device."""

import torch
from scipy import sparse

from mvbench.data import View
from mvbench.numerics.arrays import place
from mvbench.numerics.graphs import neighbour_distances


def neighbour_distances_on(device: torch.device, view: View, n_neighbors: int) -> sparse.csr_matrix:
    return neighbour_distances(place(view, device), n_neighbors)
