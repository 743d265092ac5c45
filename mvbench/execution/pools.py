"""Where a command's runs go: to this machine, or to a cluster."""

from typing import TYPE_CHECKING, TypeAlias

from mvbench.execution.local import LocalPool
from mvbench.execution.slot import Limits
from mvbench.planning.runs import Conditions
from mvbench.settings import PROFILES, Settings

if TYPE_CHECKING:
    from mvbench.execution.cluster import ClusterPool

Pool: TypeAlias = "LocalPool | ClusterPool"


def open_pool(settings: Settings) -> Pool:
    memory = None if settings.memory is None else int(settings.memory * 1e9)
    limits = Limits(settings.threads, settings.timeout, memory)
    needs_gpu = settings.device == "cuda"
    if settings.scheduler is None:
        return LocalPool(limits, settings.jobs, needs_gpu=needs_gpu)
    from mvbench.execution.cluster import ClusterPool

    return ClusterPool(limits, settings.scheduler, needs_gpu=needs_gpu)


def conditions_for(settings: Settings, pool: Pool) -> Conditions:
    if settings.device == "cuda":
        pool.gpu_count()  # Refuses before any work, if none computes.
    profile = PROFILES[settings.profile]
    return Conditions(profile, settings.device, settings.threads, pool.memory(), pool.gpu_count)
