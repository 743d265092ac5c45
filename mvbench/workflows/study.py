"""A study, from its name to its tables and figures."""

from contextlib import closing
from dataclasses import replace

from mvbench.errors import InputError
from mvbench.execution.pools import conditions_for, open_pool
from mvbench.execution.training import Progress
from mvbench.reports.publish import spare_foreign_files
from mvbench.reports.studies import study_output, write_study
from mvbench.selection.choices import dataset_texts
from mvbench.selection.experiment import Experiment
from mvbench.selection.methods import choose_method
from mvbench.selection.registry import Registry
from mvbench.settings import COMPLETE, PROFILES, Profile
from mvbench.store.files import file_name
from mvbench.study import Table
from mvbench.workflows.lab import StudyLab
from mvbench.workflows.report import Display, write_report
from mvbench.workflows.summary import Summary


def run_study(
    name: str, experiment: Experiment, progress: Progress | None, stored: bool
) -> tuple[Summary, list[Table], Profile]:
    settings, registry = experiment.settings, Registry(experiment.plugins)
    if settings.track != COMPLETE.track:
        raise InputError("A study sets its own task, and takes no track.")
    spare_foreign_files(settings.folder)
    entry = registry.entry("study", name)
    study = entry.instance()
    datasets = dataset_texts(experiment, registry, study.datasets)
    wanted = experiment.methods or study.methods
    methods = [choose_method(x, registry, settings.folder, wanted) for x in wanted]
    output = study_output(settings.folder, f"studies/{settings.profile}/{file_name(name)}")
    output.check("README.md", "index.html")
    with closing(open_pool(settings)) as pool:
        conditions_for(settings, pool)  # Refuses a missing device before any data is loaded.
        lab = StudyLab(name, datasets, methods, settings, registry, pool, progress, stored)
        if lab.targets.problems and not lab.datasets:
            raise next(iter(lab.targets.problems.values()))
        profile = PROFILES[settings.profile]
        if study.caption and not profile.shortened:
            profile = replace(profile, caption=study.caption)
        tables = write_study(output, name, entry.summary, profile, study.run(lab))
    # The overview links to the studies.
    write_report(
        settings.folder,
        registry,
        Display(experiment.rank_variants, experiment.no_published, experiment.metric),
        quiet=True,
    )
    summary = Summary(
        records=lab.records,
        n_trained=lab.n_trained,
        problems=lab.targets.problems,
        named=frozenset(lab.targets.problems if experiment.datasets else ()),
        folder=output.folder,
    )
    return summary, tables, profile
