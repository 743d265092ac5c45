"""``rows``, ``rename``, ``remove`` and ``pack``: looking after a folder of runs."""

import json
import sys
from copy import copy
from pathlib import Path
from typing import Annotated

import typer

from mvbench.cli import options

Row = Annotated[str, typer.Argument(metavar="ROW", help="As `mvbench rows` lists it.")]
Version = Annotated[
    str | None, typer.Option(metavar="HASH", help="Only this version. Default: all of them.")
]
Folder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder of runs.")]

DEFAULT_FOLDER = Path("leaderboards", "quick")


def rows(
    out: Folder = DEFAULT_FOLDER, as_json: options.Json = False, plugins: options.Plugins = None
) -> None:
    """List a folder's rows, and the versions of the code behind each."""
    from mvbench.reports.text_table import TextTable, layout, printable
    from mvbench.workflows.rows import list_rows

    found = list_rows(out, plugins or ())
    if as_json:
        print(json.dumps(found, indent=2))
        return
    words = ["row", "version", "state", "profiles"]
    entries = [
        [x["row"], x["version"], x["state"], ", ".join(x["profiles"]), str(len(x["datasets"]))]
        + [str(x[figure]) for figure in ("n_runs", "n_shown", "newest")]
        for x in found
    ]
    headers = [*words, "datasets", "runs", "on a board", "newest"]
    print(printable(layout(TextTable("", headers, entries, words))))


def rename(
    row: Row,
    name: Annotated[str, typer.Argument(metavar="NEW")],
    out: Folder = DEFAULT_FOLDER,
    version: Version = None,
    plugins: options.Plugins = None,
    force: options.Replace = False,
) -> None:
    """Give a row, or one version of it, another name, and rebuild the report."""
    from mvbench.workflows.rows import rename_row

    count = rename_row(out, row, name, version, plugins or (), force)
    print(f"Renamed {row} to {name} in {count} runs.")


def remove(
    row: Row,
    out: Folder = DEFAULT_FOLDER,
    version: Version = None,
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", "-d", metavar="NAME", help="Only on this board. Repeats."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the runs.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask on a terminal.")] = False,
    plugins: options.Plugins = None,
    force: options.Replace = False,
) -> None:
    """Delete the runs of a row for good, and rebuild the report."""
    from mvbench.workflows.rows import remove_row

    def agrees(count: int) -> bool:
        if sys.stdin.isatty() and count and not (dry_run or yes):
            typer.confirm(f"Delete {count} runs of {row} for good?", abort=True, err=True)
        return not dry_run

    count = remove_row(out, row, version, datasets or (), plugins or (), force, agrees)
    print(f"{'Would remove' if dry_run else 'Removed'} {count} runs of {row}.")


def pack(out: Folder = DEFAULT_FOLDER) -> None:
    """Put a folder's runs into as few files as they need."""
    from mvbench.store.editing import rewrite
    from mvbench.store.folder import holding_runs

    before, after = rewrite(holding_runs(out), copy)
    print(f"The runs were in {before} files, and are in {after}.")
