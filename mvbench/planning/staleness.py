"""Which stored cells were made by another version of their method than the present one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from mvbench.errors import InputError
from mvbench.numerics.preparation import PREPARATION_VERSION
from mvbench.planning.masks import task_identity
from mvbench.provenance.other_files import are_unchanged, content_now
from mvbench.provenance.versions import HARNESS_VERSION, release_of
from mvbench.selection.methods import MethodChoice, choose_method
from mvbench.selection.registry import Registry
from mvbench.selection.tuned import SUFFIX
from mvbench.store.records import Cell, RunRecord, disagree


@dataclass(frozen=True)
class Staleness:
    #: A newer cell of its row, or the installed method, has another version.
    outdated: frozenset[Cell]
    #: Those of them for which that is certain. Format 1's hashes cannot be held against code.
    certain: frozenset[Cell]


def present_methods(
    rows: set[str], registry: Registry, chosen: Sequence[MethodChoice] = ()
) -> dict[str, MethodChoice]:
    """Row → the method that it stands for now, where that is installed or was just chosen."""
    entries, names = (
        registry.entries("method"),
        {row: row.partition("[")[0].removesuffix(SUFFIX) for row in rows},
    )
    installed = {}
    for name in set(names.values()) & set(entries):
        with suppress(InputError):  # Whoever runs it is told why it cannot be set up.
            installed[name] = choose_method(name, registry)
    installed |= {method.name: method for method in chosen}
    found = {row: installed[name] for row, name in names.items() if name in installed}
    return found | {method.label: method for method in chosen}


def staleness(
    cells: Mapping[Cell, Sequence[RunRecord]],
    present: Mapping[str, MethodChoice],
    tuned: Mapping[str, str] | None = None,
) -> Staleness:
    """A row whose method is not at hand is held against the cell that was asked for last.

    ``tuned`` has the key of the setting that each ``NAME@tuned`` stands for now.
    """
    # A published run belongs to its release, and nothing outdates it.
    cells = {cell: [x for x in records if not x.release] for cell, records in cells.items()}
    rows: dict[str, list[RunRecord]] = defaultdict(list)
    for cell, records in cells.items():
        rows[cell.method] += [x for x in records if x.configuration.code and not x.imported]
    outdated, certain = set(), set()
    for row, records in rows.items():
        method, by_age = present.get(row), sorted(records, key=lambda record: record.selected)
        files = {k: v for record in by_age for k, v in _other_files(record).items()}
        for record in (record for record in records if record.outcome.status == "ok"):
            code = record.configuration.code
            if _was_prepared_otherwise(record):
                outdated.add(record.cell)
                certain.add(record.cell)
            elif method and not is_present(record, method):
                outdated.add(record.cell)
                mixed = code != by_age[-1].configuration.code
                if mixed or not _hashed_text(record):
                    certain.add(record.cell)
            elif disagree(_other_files(record), files) or (
                not method and _version(record) != _version(by_age[-1])
            ):
                outdated.add(record.cell)
                certain.add(record.cell)
    masked_otherwise = {
        cell
        for cell, records in cells.items()
        if cell.task.convention
        and any(r.outcome.status == "ok" and _has_other_masks(r) for r in records)
    }
    tuned_otherwise = {
        cell
        for cell, records in cells.items()
        if (key := (tuned or {}).get(cell.method))
        and any(record.outcome.status == "ok" for record in records)
        and max(records, key=lambda record: record.selected).tuned not in ("", key)
    }
    changed = masked_otherwise | tuned_otherwise
    return Staleness(frozenset(outdated | changed), frozenset(certain | changed))


def is_present(record: RunRecord, method: MethodChoice) -> bool:
    """Whether the method's code, and the files that the run used, are still as they were."""
    if _version(record) != (method.version, HARNESS_VERSION):
        return False
    if _was_prepared_otherwise(record):
        return False
    if not _other_files(record):
        return True
    home = method.home
    named = (content_now(path, home) in ("", x) for path, x in record.configuration.files.items())
    return all(named) and are_unchanged(record.outcome.loaded, home)


def _hashed_text(record: RunRecord) -> bool:
    """Format 1 did, which says nothing of whether a method's meaning has changed."""
    made_by = release_of(record.outcome.versions.get("mvbench", ""))
    return len(record.configuration.code) == 16 and made_by != "0.2"


def _was_prepared_otherwise(record: RunRecord) -> bool:
    return record.configuration.preparation not in (0, PREPARATION_VERSION)


def _version(record: RunRecord) -> tuple[str, int]:
    return record.configuration.code, record.configuration.harness


def _has_other_masks(record: RunRecord) -> bool:
    return record.configuration.task != task_identity(record.cell.task)


def _other_files(record: RunRecord) -> dict[str, str]:
    return record.configuration.files | record.outcome.loaded
