"""A study, from its name to its tables and figures."""

from dataclasses import replace

from mvbench.errors import InputError
from mvbench.execution.pool import Progress
from mvbench.reports.publish import spare_foreign_files
from mvbench.reports.studies import study_output, write_study
from mvbench.selection.choices import dataset_texts
from mvbench.selection.methods import choose_method
from mvbench.selection.registry import Registry
from mvbench.settings import COMPLETE, PROFILES, Profile, Settings
from mvbench.store.files import file_name
from mvbench.study import Table
from mvbench.workflows.lab import StudyLab
from mvbench.workflows.report import write_report
from mvbench.workflows.runner import running
from mvbench.workflows.summary import Summary


def run_study(
    name: str, settings: Settings, progress: Progress | None, stored: bool
) -> tuple[Summary, list[Table], Profile]:
    registry = Registry(settings.plugins)
    if settings.track != COMPLETE.track:
        raise InputError("A study sets its own task, and takes no track.")
    spare_foreign_files(settings.folder)
    entry = registry.entry("study", name)
    study = entry.instance()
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
        tables = write_study(output, name, entry.summary, profile, study.run(lab))
    # The overview links to the studies.
    write_report(settings, registry, quiet=True)
    return replace(runner.summary, folder=output.folder), tables, profile
