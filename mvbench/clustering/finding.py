"""Clustering data that has no labels: read it, normalise it, and fit."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mvbench.clustering.batches import KEEP, corrected, refuse_batches
from mvbench.clustering.choosing_k import find_answer, wanted_k
from mvbench.clustering.normalisation import Asked, normalised
from mvbench.clustering.result import Clustering, constraints_among, output_file
from mvbench.clustering.samples import read_samples
from mvbench.data import DataShape
from mvbench.encoding import encoding_on
from mvbench.errors import InputError
from mvbench.execution.pool import Progress
from mvbench.interfaces.method import takes_input
from mvbench.numerics.arrays import computing_on
from mvbench.numerics.graphs import constraint_edges
from mvbench.numerics.judges import VIEW_COMPONENTS, Jury
from mvbench.numerics.placement import device_for
from mvbench.planning.jobs import FitOptions
from mvbench.readers.options import Typed
from mvbench.reports.text_table import printable
from mvbench.selection.chooser import choose_method
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry
from mvbench.selection.tuned import SUFFIX
from mvbench.settings import Settings
from mvbench.workflows.fits import Fitter

log = logging.getLogger("mvbench")


@dataclass(frozen=True, eq=False)
class Request:
    method: Any
    n_clusters: Any
    normalise: Asked
    #: The column of batches to correct, ``none`` to keep them, or None to be asked if it matters.
    batch: str | None
    seed: int
    fitting: FitOptions
    settings: Settings
    #: Where the result is to go, so that a bad place is refused before any fit.
    output: Path | None = None
    force: bool = False

    @property
    def device(self) -> str:
        return self.settings.device

    def work(self, shape: DataShape) -> float:
        """What ``auto`` goes by, for the steps around the fit: a neighbour search in each view."""
        return float(shape.n_samples) ** 2 * VIEW_COMPONENTS * len(shape.view_dims)


def find_clusters(
    data: Any,
    options: Typed | None,
    request: Request,
    registry: Registry,
    progress: Progress | None = None,
) -> Clustering:
    method, fitting = _method_or_recommended(request, registry), request.fitting
    wanted = wanted_k(request.n_clusters, method)
    if not isinstance(request.batch, str | None):
        raise InputError("batch is the name of a column of the data, or 'none'.")
    with encoding_on(request.device):
        samples = read_samples(data, registry, options)
    if request.output:
        output_file(request.output, samples, request.force)
    constraint_edges(
        fitting.must_link, fitting.cannot_link, samples.data.n_samples + len(samples.blank)
    )
    fitting = constraints_among(fitting, samples.rows) if samples.blank else fitting
    if request.batch not in (None, KEEP):
        samples = samples.without_feature(request.batch)
    _tell(*samples.data.notes)
    with computing_on(device_for(request, samples.data.views)) as device:
        masked = takes_input(method.owner, "present")
        prepared = normalised(samples.data, request.normalise, device=device, takes_mask=masked)
        if request.batch not in (None, KEEP):
            prepared = corrected(prepared, samples.aside, request.batch, request.seed, device)
    _tell(*prepared.notes)
    jury = Jury(prepared.data.views, prepared.data.present, device, prepared.data.kinds)
    fitter = Fitter(prepared.data, method, request.settings, progress=progress)
    answer = find_answer(fitter, wanted, request.seed, fitting, jury)
    if request.batch is None:
        refuse_batches(answer.labels, samples.aside)
    _tell(answer.remark)
    _tell(answer.note, level=logging.WARNING if answer.found_none else logging.INFO)
    return Clustering(samples, prepared, jury, fitter, answer, request.seed, fitting)


def _method_or_recommended(request: Request, registry: Registry) -> MethodChoice:
    wanted, out = request.method, request.settings.out
    if out is not None and SUFFIX not in str(wanted):
        raise InputError(
            f"--out is the folder in which -m NAME{SUFFIX} was tuned. The clusters go to -o FILE."
        )
    if wanted is None:
        entries = registry.entries("method").values()
        wanted = next((e.name for e in entries if getattr(e.offered, "recommended", False)), None)
    if wanted is None:
        raise InputError("No installed method is marked as recommended. Name one with -m.")
    return choose_method(wanted, registry, None if out is None else Path(out))


def _tell(*notes: str, level: int = logging.INFO) -> None:
    for note in filter(None, notes):
        log.log(level, printable(note))
