"""What CPAC learns beside its network, and the constants that its loss reads from the graph."""

import numpy as np
import torch
from torch import nn

from mvbench.numerics.devices import to_array, to_index, to_tensor
from mvbench.numerics.spectral import laplacian_norm
from mvbench_methods.rcc.graph import Graph, Scales, duplicate_length


class Representatives(nn.Module):
    """The points U, which start at the codes, with their multipliers and the falling scales μ."""

    def __init__(self, start: torch.Tensor, graph: Graph) -> None:
        super().__init__()
        self.points, self.codes = nn.Parameter(start), start.clone()
        self.multipliers = torch.zeros_like(start)
        self.edges = to_index(graph.edges, start.device)
        self.weights = to_tensor(graph.weights, start.device)
        #: A sample is seen once for each of its edges, and counts this much each time.
        self.shares = to_tensor(1 / graph.degrees, start.device)

        codes = to_array(start)
        lengths = graph.lengths(codes) + 1e-5
        lengths[lengths < duplicate_length(codes.shape[1])] = lengths.max()
        self.scales = Scales.of(lengths, len(lengths))
        self.spread = float(np.linalg.norm(codes - codes.mean(axis=0), axis=1).mean())
        #: μ₁ and μ₂.
        self.code_mu = start.new_full((), max(2000.0, 8 * self.spread))
        self.edge_mu = start.new_full((), self.scales.mu)
        #: λ.
        self.balance = float(np.linalg.norm(codes, 2)) / laplacian_norm(graph.affinity())

    def at(self, rows: torch.Tensor) -> torch.Tensor:
        # Unlike indexing, this sums the gradients of repeated rows in a fixed order.
        return nn.functional.embedding(rows, self.points)

    def lower_scales(self) -> None:
        self.code_mu.clamp_(min=self.spread).div_(2)
        self.edge_mu.clamp_(min=self.scales.delta).div_(2)
