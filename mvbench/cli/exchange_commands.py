"""``import`` and ``export``: results that are made elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

from mvbench.cli import options
from mvbench.cli.data_commands import Sources
from mvbench.settings import Settings

Profile = Annotated[
    str, typer.Option(metavar="full|quick", help="full is every row; quick is a preview's rows.")
]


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
    imported = import_row(file, dataset, name, order, settings)
    display.print_import(imported, settings.folder)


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
