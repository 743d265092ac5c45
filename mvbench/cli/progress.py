"""What is shown while runs are trained."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from mvbench.execution.pool import Progress
from mvbench.reports.quantities import duration
from mvbench.reports.text_table import printable
from mvbench.store.records import RunRecord

#: A log gets a count when another tenth of the runs is done, but not more often than the first of
#: these seconds, and in any case after the second.
QUIET_AT_LEAST, QUIET_AT_MOST = 10, 300


@contextmanager
def progress_bar(
    title: str = "loading and planning", *, resumes: bool = True
) -> Iterator[Progress]:
    """A bar on a terminal, and an occasional count in a log. Each failure gets a line."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = (
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    with bars.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        start = counted_at = monotonic()
        counted = 0

        def advance(done: int, total: int, record: RunRecord | None) -> None:
            nonlocal counted, counted_at
            text = _outcome_line(record) if record else "starting workers"
            bar.update(task, completed=done, total=total, description=text[:70])
            quiet = QUIET_AT_LEAST if done - counted >= total / 10 else QUIET_AT_MOST
            if record and record.outcome.broke:
                console.print(f"[{done}/{total}] {text}")
            elif record and not console.is_terminal and monotonic() - counted_at >= quiet:
                counted, counted_at = done, monotonic()
                console.print(f"[{done}/{total}] runs done after {duration(counted_at - start)}")

        try:
            yield advance
        except KeyboardInterrupt:
            kept = " Finished runs are stored; the same command resumes."
            console.print("Interrupted." + kept * resumes)
            raise


def _outcome_line(record: RunRecord) -> str:
    outcome, cell = record.outcome, record.cell
    result = f"{outcome.status}: {outcome.reason}"
    if outcome.status == "ok":
        result = duration(outcome.fit_seconds or 0)
    setting = f" ({record.setting_label})" if record.setting_label else ""
    place = cell.task.place(cell.dataset)
    return printable(f"{cell.method}{setting} on {place}, seed {record.seed}: {result}")
