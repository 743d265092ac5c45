"""``describe``, ``fetch``, ``import`` and ``export``: data that comes in or goes out."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import mvbench
from mvbench.cli import options
from mvbench.errors import UnavailableError
from mvbench.settings import Settings

Sources = Annotated[
    list[str],
    typer.Argument(metavar="DATASET...", help="A name, a file, a folder, or one table per view."),
]
Profile = Annotated[
    str, typer.Option(metavar="full|quick", help="full is every row; quick is a preview's rows.")
]


def describe(
    sources: Sources,
    as_json: options.Json = False,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.toml", help="Write the reading, to edit and use as the dataset."
        ),
    ] = None,
    plugins: options.Plugins = None,
    force: options.Replace = False,
) -> None:
    """Show how a dataset is read, and what is in it."""
    from mvbench.cli.description_text import render_description
    from mvbench.selection.datasets import choose_dataset
    from mvbench.selection.registry import Registry
    from mvbench.workflows.exporting import save_manifest

    if save:
        save_manifest(choose_dataset(sources, Registry(plugins or ()), labelled=False), save, force)
    found = mvbench.describe(sources, plugins=plugins or ())
    print(json.dumps(asdict(found), indent=2) if as_json else render_description(found))


def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Default: all but the very large ones."),
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """Download and verify the raw files of datasets."""
    from mvbench.selection.registry import Registry

    registry, failed = Registry(plugins or ()), False
    for entry in [registry.entry("dataset", n) for n in names or registry.entries("dataset")]:
        files = entry.offered.files
        if not names and any(file.on_request and not file.location.exists() for file in files):
            print(f"{entry.name}: very large; `mvbench fetch {entry.name}` gets it")
            continue
        try:
            for file in files:
                file.locate(requested=True)
        except UnavailableError as error:
            print(f"Error: {entry.name}: {error}", file=sys.stderr)
            failed = True
        else:
            state = (
                "verified"
                if all(file.sha256 for file in files)
                else "present; no hash is published"
            )
            print(f"{entry.name}: {state if files else 'needs no download'}")
    raise typer.Exit(int(failed))


def import_predictions(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A header, a row per sample and a column per seed."),
    ],
    dataset: Annotated[
        str, typer.Option("--dataset", "-d", metavar="NAME", help="A name or a path.")
    ],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The row's name.")],
    order: Annotated[
        str | None,
        typer.Option(
            metavar="shuffled|dataset",
            help="An export's rows, or the dataset's. Default: find out.",
        ),
    ] = None,
    out: options.Out = None,
    profile: Profile = "full",
    plugins: options.Plugins = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace what was imported for this cell before.")
    ] = False,
) -> None:
    """Score predictions that were made elsewhere, as a row that is marked as imported."""
    from mvbench.cli import display
    from mvbench.workflows.importing import import_row

    settings = Settings.of(profile=profile, plugins=plugins, out=out, force=force)
    cell, report = import_row(file, dataset, name, order, settings)
    display.print_import(cell, report, settings.folder)


def export(
    sources: Sources,
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="FILE", help="A .mat, .npz or .csv file, or a folder."
        ),
    ],
    labels: Annotated[bool, typer.Option("--labels", help="Add the true classes.")] = False,
    order: Annotated[
        str,
        typer.Option(metavar="shuffled|dataset", help="Of the rows. `import` undoes a shuffle."),
    ] = "shuffled",
    profile: Profile = "full",
    plugins: options.Plugins = None,
    force: options.Replace = False,
) -> None:
    """Write a dataset's views for other software."""
    from mvbench.workflows.exporting import export_views

    settings = Settings.of(profile=profile, plugins=plugins, force=force)
    data = export_views(sources, output.expanduser(), labels, order, settings)
    widths = " + ".join(map(str, data.view_dims))
    print(
        f"{data.n_samples:,} samples with {widths} features, {'with' if labels else 'without'} "
        f"labels, written to {output} in {order} order"
    )
