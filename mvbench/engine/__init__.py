"""The one training loop. A network is its modules, its stages, and a loss for each stage.

Importing this package does not load torch, so that listing and planning do not wait for it.
"""

from mvbench.engine.network import Batch, Network
from mvbench.engine.stages import Average, Optimiser, Stage, Terms, shuffled_batches, summed

__all__ = [
    "Average",
    "Batch",
    "Network",
    "Optimiser",
    "Stage",
    "Terms",
    "shuffled_batches",
    "summed",
]
