"""``tune``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mvbench.cli import options
from mvbench.errors import InputError


def tune(
    context: typer.Context,
    methods: options.Methods = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", help="Settings to try, the default first. Default: 24."),
    ] = None,
    datasets: options.Datasets = None,
    collections: options.Collections = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: leaderboards/full.")
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(metavar="tuning|full|quick", help="Default: tuning, on 600 rows at most."),
    ] = None,
    device: options.Device = None,
    jobs: options.Jobs = None,
    threads: options.Threads = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
    plugins: options.Plugins = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
) -> None:
    """Find one setting of a method for all the datasets, to be run as NAME@tuned.

    Without -d or --collection, the datasets are those of the published protocol.
    """
    if not methods:
        raise InputError("Say what to tune: -m METHOD.")
    from mvbench.cli import conclusion, display
    from mvbench.cli.progress import progress_bar
    from mvbench.reports.text_table import printable
    from mvbench.reports.tuning import TRIALS, figures_table
    from mvbench.selection.trials import N_TRIALS
    from mvbench.workflows.tuning import run_tuning, tuning_settings

    settings = tuning_settings(**options.given(context, "trials"))
    with progress_bar() as progress:
        tuned = run_tuning(settings, N_TRIALS if trials is None else trials, progress)
    summary, lines = tuned.summary, list[str]()
    if tuned.tunings:
        display.print_table(table := figures_table(tuned.tunings))
        lines += table.notes
    lines += [*conclusion.causes(summary, conclusion.LEAST_ROOM), *conclusion.tally(summary)]
    lines.append(f"Written to {summary.folder / TRIALS}.")
    if tuned.tunings:
        lines[-1] += f" To use the result, give `run` -m NAME@tuned --out {summary.folder}"
    print(printable("\n".join(lines)))
    if left := ", ".join(tuned.untuned):
        print(printable(f"Error: no trial of {left} gave labels."), file=sys.stderr)
        raise typer.Exit(1)
