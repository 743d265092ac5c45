"""``run`` and ``study``."""

from pathlib import Path
from typing import Annotated

import typer

from mvbench.cli import options
from mvbench.errors import InputError
from mvbench.settings import Settings


def run(
    context: typer.Context,
    everything: Annotated[
        bool, typer.Option("--all", help="Every method on every dataset that can be had.")
    ] = False,
    datasets: options.Datasets = None,
    collections: options.Collections = None,
    methods: options.Methods = None,
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Add the trivial and simple baselines.")
    ] = False,
    profile: options.Profile = None,
    seeds: options.Seeds = None,
    device: options.Device = None,
    jobs: options.Jobs = None,
    threads: options.Threads = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
    plugins: options.Plugins = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
    track: options.Track = None,
    rates: options.Rates = None,
    masks: options.Masks = None,
    metric: options.RankingMetric = None,
    rank_variants: options.RankVariants = False,
    no_published: options.NoPublished = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the options from a TOML file.")
    ] = None,
    save_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the options in a TOML file.")
    ] = None,
) -> None:
    """Run methods on datasets, print the leaderboard and write the report.

    Without -d or --collection, every dataset is used; without -m, every method.
    """
    if not (everything or datasets or collections or methods or config):
        raise InputError("Say what to run: --all, or -d DATASET and -m METHOD, or --config FILE.")
    if everything and (datasets or collections) and methods:
        raise InputError("With both -d and -m, nothing is left for --all to choose. Drop one.")
    from mvbench.cli import display
    from mvbench.selection.config import with_config, write_config
    from mvbench.workflows.leaderboard import Leaderboard

    given = options.given(context, "everything", "dry_run", "config", "save_config")
    leaderboard = Leaderboard(with_config(config, given))
    if dry_run:
        display.print_plan(leaderboard.plan())
    if save_config:
        write_config(save_config, leaderboard.settings)
    if dry_run:
        return
    with display.progress_bar() as progress:
        summary, written = leaderboard.run(progress)
    display.print_run(summary, written)
    raise typer.Exit(0 if summary.succeeded else 1)


def study(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="One of `mvbench list studies`.")],
    datasets: options.Datasets = None,
    methods: options.Methods = None,
    profile: options.Profile = None,
    seeds: options.Seeds = None,
    device: options.Device = None,
    jobs: options.Jobs = None,
    threads: options.Threads = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
    plugins: options.Plugins = None,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
    stored: Annotated[
        bool, typer.Option("--stored", help="Train nothing; use the runs that are there.")
    ] = False,
) -> None:
    """Run an experiment beyond the grid, and write its tables and figures."""
    from mvbench.cli import display
    from mvbench.reports.studies import printed
    from mvbench.workflows.study import run_study

    settings = Settings.of(**options.given(context, "name", "stored"))
    with display.progress_bar() as progress:
        summary, tables, shown = run_study(name, settings, progress, stored)
    for table in tables:
        display.print_table(printed(table, shown))
    print(shown.caption)
    display.print_summary(summary)
    raise typer.Exit(0 if summary.succeeded else 1)
