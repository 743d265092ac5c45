"""``describe`` and ``fetch``."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import mvbench
from mvbench.cli import options
from mvbench.errors import UnavailableError

Sources = Annotated[
    list[str],
    typer.Argument(metavar="DATASET...", help="A name, a file, a folder, or one table per view."),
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
    from mvbench.workflows.manifest import save_manifest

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
