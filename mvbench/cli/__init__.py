"""The ``mvbench`` command. Each subcommand imports what it needs, so that ``--help`` is instant."""

import atexit
import gc
import logging
import sys
import warnings
from typing import Annotated

import typer

import mvbench
from mvbench.cli import (
    cluster_command,
    data_commands,
    grid_commands,
    paper_commands,
    plugin_commands,
    published_commands,
    report_commands,
    row_commands,
)
from mvbench.errors import MvbenchError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(grid_commands.run)
app.command()(grid_commands.tune)
app.command()(published_commands.leaderboard)
app.command()(report_commands.report)
app.command()(report_commands.compare)
app.command()(paper_commands.table)
app.command()(paper_commands.figure)
app.command()(paper_commands.cite)
app.command()(grid_commands.study)
app.command()(row_commands.rows)
app.command()(row_commands.rename)
app.command()(row_commands.remove)
app.command()(row_commands.pack)
app.command("list")(plugin_commands.list_plugins)
app.command()(data_commands.describe)
app.command()(data_commands.fetch)
app.command()(cluster_command.cluster)
app.command("import")(data_commands.import_predictions)
app.command()(data_commands.export)
app.command()(plugin_commands.check)
app.command()(plugin_commands.debug)


def _print_version(asked: bool) -> None:
    if asked:
        print(mvbench.__version__)
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Run multi-view clustering methods on the same data, seeded, into one leaderboard."""
    # Libraries' warnings are for programmers, who have PYTHONWARNINGS and these two commands.
    if not sys.warnoptions and context.invoked_subcommand not in ("check", "debug"):
        warnings.simplefilter("ignore")


class _Messages(logging.Handler):
    """Looks up stderr anew each time, since a progress bar takes it over while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        print(
            "Warning: " * (record.levelno >= logging.WARNING) + record.getMessage(), file=sys.stderr
        )


def main() -> None:
    log = logging.getLogger("mvbench")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    # Boards use ± and †, which not every console's encoding has.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Collecting the objects of torch and scikit-learn at exit would take over a second.
    atexit.register(gc.freeze)
    # Imports and records are many objects that stay, and each collection would walk them all.
    gc.set_threshold(100_000)
    try:
        app(prog_name="mvbench")
    except MvbenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
