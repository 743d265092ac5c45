"""Listing, renaming and removing the rows of a folder."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.published import published_cells
from mvbench.planning.staleness import is_present, present_methods
from mvbench.selection.registry import Registry
from mvbench.store.editing import rewrite
from mvbench.store.folder import Store, holding_runs
from mvbench.store.records import RunRecord

#: A version goes by the start of its hash.
VERSION_LENGTH = 8

State: TypeAlias = Literal["present", "outdated", "unknown", "imported", "published"]


@dataclass(frozen=True, kw_only=True)
class RowVersion:
    """The runs that one version of a method's code made under one name."""

    row: str
    #: Empty for cells whose data could not be had.
    version: str
    #: Against the method that is installed under the row's name; unknown if there is none.
    state: State
    profiles: list[str]
    datasets: list[str]
    studies: list[str]
    n_runs: int
    #: Those of them that a board shows.
    n_shown: int
    newest: str


def list_rows(out: Path, plugins: Sequence[str | Path]) -> list[RowVersion]:
    store = Store(holding_runs(out))
    shown = {r.key for cell, records in store.cells().items() if not cell.study for r in records}
    groups: dict[tuple[str, str], list[RunRecord]] = defaultdict(list)
    for record in sorted(store.records, key=lambda r: (r.cell.method, r.selected)):
        groups[record.cell.method, record.configuration.code].append(record)
    present = present_methods({row for row, _ in groups}, Registry(plugins))
    versioned = {row for row, code in groups if code}

    def state(row: str, records: list[RunRecord]) -> State:
        if records[0].imported:
            return "imported"
        if all(record.release for record in records):
            return "published"
        if row not in present or row not in versioned:
            return "unknown"
        return "present" if all(is_present(r, present[row]) for r in records) else "outdated"

    return [
        RowVersion(
            row=row,
            version=code[:VERSION_LENGTH],
            state=state(row, records),
            profiles=sorted({record.cell.profile for record in records}),
            datasets=sorted({record.cell.dataset for record in records}),
            studies=sorted({record.cell.study for record in records} - {""}),
            n_runs=len(records),
            n_shown=sum(record.key in shown for record in records),
            newest=f"{max(record.outcome.date for record in records):%Y-%m-%d}",
        )
        for (row, code), records in groups.items()
        if code or row not in versioned
    ]


def check_row_name(name: str) -> None:
    if not isinstance(name, str) or not name or name != name.strip() or not name.isprintable():
        raise InputError(
            f"{name!r} cannot name a row. Use printable text, with no space around it."
        )


def check_imported_name(name: str, store: Store, registry: Registry) -> None:
    """An imported row must not pass for one that mvbench trains, nor for a variant of one."""

    def method(row: str) -> str:
        return row.partition("[")[0].partition("@")[0].strip().casefold()

    taken = {
        "a row that was trained in this folder": store.reserved,
        "an installed method": registry.entries("method"),
        "a published row": {scored.cell.method for scored in published_cells()},
    }
    for kind, rows in taken.items():
        for row in sorted(row for row in rows if method(row) == method(name)):
            raise InputError(
                f"{row} is {kind}, so an imported row cannot be named {name}. Choose a name such "
                f"as {method(name)}-imported."
            )


def rename_row(
    out: Path, old: str, new: str, version: str | None, plugins: Sequence[str | Path] = ()
) -> int:
    """Give a row, or one version of it, another name on the boards; return its number of runs."""
    check_row_name(new)
    store = Store(holding_runs(out))
    records = [record for record in store.records if not record.cell.study]
    chosen = _chooser(records, old, version, ())
    if any(record.cell.method == new for record in records):
        raise InputError(f"{out} has a row {new} already. Remove or rename that one first.")
    if any(record.imported and chosen(record) for record in records):
        check_imported_name(new, store, Registry(plugins))

    def renamed(record: RunRecord) -> RunRecord:
        if record.cell.study or not chosen(record):
            return record
        return replace(record, cell=replace(record.cell, method=new))

    rewrite(out, renamed)
    return sum(map(chosen, records))


def remove_row(
    out: Path, row: str, version: str | None, datasets: Collection[str], *, dry_run: bool
) -> int:
    """Delete the runs of a row, its studies' included; return how many they are."""
    records = Store(holding_runs(out)).records
    chosen = _chooser(records, row, version, datasets)
    if not dry_run:
        rewrite(out, lambda record: None if chosen(record) else record)
    return sum(map(chosen, records))


def _chooser(
    records: Sequence[RunRecord], row: str, version: str | None, datasets: Collection[str]
) -> Callable[[RunRecord], bool]:
    own = [record for record in records if record.cell.method == row]
    if not own:
        raise unknown_name("row", row, {record.cell.method for record in records})
    codes = {record.configuration.code for record in own}
    if version is not None:
        matching = {code for code in codes if version and code.startswith(version.lower())}
        if len(matching) != 1:
            known = ", ".join(sorted(code[:VERSION_LENGTH] for code in codes if code))
            raise InputError(f"{version!r} is not one version of {row}. Choose from: {known}.")
        codes = matching
    boards = {record.cell.dataset for record in own if record.configuration.code in codes}
    for dataset in sorted(set(datasets) - boards):
        raise unknown_name(f"dataset of {row}:", dataset, boards)

    def chosen(record: RunRecord) -> bool:
        on_board = not datasets or record.cell.dataset in datasets
        return record.cell.method == row and record.configuration.code in codes and on_board

    return chosen
