"""The lines with which a command ends. However much ran or failed, they fill one screen at most."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mvbench.errors import MissingExtraError, UnavailableError
from mvbench.evaluation.names import plain_name
from mvbench.evaluation.ranking import Ranking
from mvbench.reports.quantities import caption_of, counted
from mvbench.reports.rankings import listed, ranking_table
from mvbench.reports.text_table import Entry, flat, layout
from mvbench.settings import TRACKS
from mvbench.store.records import Cell
from mvbench.workflows.summary import Summary

WIDTH, HEIGHT = 100, 45
MOST_METHODS = 26
LEAST_NAME = 10
#: The lines that are left for causes even below the longest ranking.
LEAST_ROOM = 6
#: What needs attention comes first.
_STATUSES = ("failed", "timeout", "unavailable")
#: Where a line must not be broken.
_TIE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class _Cause:
    status: str
    text: str


def ranking(overall: Ranking | None, asked: Collection[str] = ()) -> list[str]:
    """If there are too many methods, the best and those that the command ``asked`` for."""
    if overall is None:
        return []
    table, rows = ranking_table(overall), listed(overall).reset_index(drop=True)
    minor = ~(rows["place"] <= 3) & ~rows["method"].isin(asked)
    kept, width = (
        sorted(minor.sort_values(kind="stable").index[:MOST_METHODS]),
        table.headers.index("wins") + 1,
    )
    table = replace(
        table, headers=table.headers[:width], rows=[table.rows[i][:width] for i in kept]
    )
    excess = max(map(len, layout(table).splitlines())) - WIDTH
    room = max(len(str(row[1])) for row in table.rows) - excess
    table = replace(table, rows=[[x, _within(name, room), *rest] for x, name, *rest in table.rows])
    notes = [note for note in table.notes if not note.startswith("Times ")]
    notes += [caption_of(overall.profile), TRACKS.get(overall.track, "")]
    if n_hidden := len(rows) - len(kept):
        notes.insert(0, f"The report has {counted(n_hidden, 'more method')}.")
    return [_clipped(table.title, WIDTH), *layout(table).splitlines(), *_packed(notes), ""]


def _within(name: str | Entry, room: int) -> Entry:
    """The name gives way to its marks and counts, as long as it can still be read."""
    assert isinstance(name, Entry)
    beside = len(str(name)) - len(name.text)
    return name._replace(text=_clipped(name.text, max(room - beside, LEAST_NAME)))


def causes(summary: Summary, room: int) -> list[str]:
    """Why runs gave no score, a cause at a time, in as much detail as there is room for."""
    room, found = max(room, LEAST_ROOM), _causes(summary, fetch_together=False)
    lines = [line for cause in found for line in _wrapped(cause.text)]
    if len(lines) <= room:
        return lines
    found = _causes(summary, fetch_together=True)
    for most in range(room, 0, -1):
        lines = [line for cause in found for line in _wrapped(cause.text, most)]
        if len(lines) <= room:
            return lines
    # The first cause of each status is among those that stay.
    firsts = {cause.status: cause for cause in reversed(found)}.values()
    kept = sorted(found, key=lambda cause: cause not in firsts)[: room - 1]
    lines = [_wrapped(cause.text, 1)[0] for cause in found if cause in kept]
    return [*lines, f"… and {len(found) - len(kept)} more causes. Each dataset's page has its own."]


def dataset_problems(summary: Summary) -> list[str]:
    return [
        f"{label} {'is unavailable' if isinstance(error, UnavailableError) else 'failed'}: {error}"
        for label, error in summary.problems.items()
    ]


def tally(summary: Summary) -> list[str]:
    lines = []
    if counts := Counter(record.outcome.status for record in summary.records):
        runs = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        lines.append(f"Runs: {runs}. Trained now: {summary.n_trained}.")
    if any(record.outcome.broke for record in summary.records):
        lines.append(
            "Tracebacks are in the run records; `mvbench debug` runs one cell in the foreground."
        )
    return lines


def whereabouts(folder: Path) -> str:
    return f"Written to {folder / 'index.html'}"


def _causes(summary: Summary, fetch_together: bool) -> list[_Cause]:
    problems = summary.problems
    missing = [label for label, error in problems.items() if isinstance(error, UnavailableError)]
    by_dataset = {
        label: _Cause("unavailable" if label in missing else "failed", line)
        for label, line in zip(problems, dataset_problems(summary), strict=True)
    }
    found = list(by_dataset.values())
    missing = [label for label in missing if not isinstance(problems[label], MissingExtraError)]
    if fetch_together and len(missing) > 1:
        names = dict.fromkeys(map(plain_name, missing))
        commands = ", ".join(f"mvbench{_TIE}fetch{_TIE}{flat(name)}" for name in names)
        text = f"{len(missing)} datasets are unavailable. To get each, or learn why not: {commands}"
        found = [cause for label, cause in by_dataset.items() if label not in missing]
        found.append(_Cause("unavailable", text))
    groups: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for record in summary.records:
        if record.outcome.status != "ok" and record.cell.dataset not in problems:
            groups[record.outcome.status, record.outcome.reason].append(record.cell)
    for (status, reason), cells in sorted(groups.items(), key=lambda group: -len(group[1])):
        methods = _listed((cell.method for cell in cells), "method")
        datasets = _listed((cell.dataset for cell in cells), "dataset")
        text = f"{methods} on {datasets} – {status}: {reason}".removesuffix(": ")
        found.append(_Cause(status, flat(text)))
    return sorted(found, key=lambda cause: (*_STATUSES, cause.status).index(cause.status))


def _listed(names: Iterable[str], noun: str) -> str:
    distinct = list(dict.fromkeys(names))
    text = ", ".join(distinct)
    return text if len(text) <= WIDTH // 2 or len(distinct) == 1 else counted(len(distinct), noun)


def _wrapped(text: str, most: int | None = None) -> list[str]:
    lines = textwrap.wrap(
        text,
        WIDTH,
        subsequent_indent="  ",
        break_on_hyphens=False,
        max_lines=most,
        placeholder=" …",
    )
    return [line.replace(_TIE, " ") for line in lines]


def _packed(notes: Sequence[str]) -> list[str]:
    """As many notes on a line as fit."""
    lines: list[str] = []
    for note in (_clipped(note, WIDTH) for note in notes if note):
        if lines and len(lines[-1]) + len(note) + 3 <= WIDTH:
            lines[-1] += f"   {note}"
        else:
            lines.append(note)
    return lines


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
