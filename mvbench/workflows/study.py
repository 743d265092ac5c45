"""A study, from its name to its tables and figures."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from mvbench.errors import InputError
from mvbench.execution.pool import Progress
from mvbench.reports.paper.layout import Style
from mvbench.reports.publish import spare_foreign_files
from mvbench.reports.studies import printed, study_output, write_study
from mvbench.reports.text_table import TextTable
from mvbench.selection.choices import dataset_texts
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.settings import COMPLETE, PROFILES, Profile, Settings
from mvbench.store.files import file_name
from mvbench.study import Plot, Table
from mvbench.workflows.lab import StudyLab
from mvbench.workflows.report import write_report
from mvbench.workflows.runner import running
from mvbench.workflows.summary import Summary

log = logging.getLogger("mvbench")


class Finished(NamedTuple):
    summary: Summary
    profile: Profile
    #: By name, what each CSV file holds.
    frames: dict[str, pd.DataFrame]
    tables: list[TextTable]


def run_study(
    name: str,
    settings: Settings,
    progress: Progress | None,
    stored: bool,
    labels: Mapping[str, str],
) -> Finished:
    style = Style(labels=labels, shared_labels=settings.labels or {})
    registry = Registry(settings.plugins)
    if settings.track != COMPLETE.track:
        raise InputError("A study sets its own task, and takes no track.")
    spare_foreign_files(settings.folder)
    entry = registry.entry("study", name)
    study = entry.instance()
    settings = replace(settings, seeds=settings.seeds or study.n_seeds)
    datasets = dataset_texts(settings, registry, study.datasets)
    wanted = settings.methods or study.methods
    methods = [choose_method(x, registry, settings.folder, wanted) for x in wanted]
    output = study_output(settings.folder, f"studies/{settings.profile}/{file_name(name)}")
    output.check("README.md", "index.html")
    with running(settings, progress, stored) as runner:
        lab = StudyLab(name, datasets, methods, registry, runner)
        if runner.summary.problems and not lab.datasets:
            raise next(iter(runner.summary.problems.values()))
        profile = PROFILES[settings.profile]
        if study.caption and not profile.shortened:
            profile = replace(profile, caption=study.caption)
        products = list(study.run(lab))
        write_study(output, name, entry.summary, profile, products, style)
    for unused in style.unused():
        log.warning(f"The label of {unused} was not used: nothing in this study has that name.")
    # The overview links to the studies.
    write_report(settings, registry, quiet=True)
    frames = {x.name: x.values for x in products if isinstance(x, Plot) and x.values is not None}
    tables = [product for product in products if isinstance(product, Table)]
    return Finished(
        replace(runner.summary, folder=output.folder),
        profile,
        frames | {table.name: table.frame for table in tables},
        [printed(table, profile, style) for table in tables],
    )
