"""Which stored cells were made by another version of their method than the present one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from mvbench.errors import InputError
from mvbench.numerics.preparation import PREPARATION_VERSION
from mvbench.planning.masks import task_identity
from mvbench.provenance.other_files import are_unchanged, content_now
from mvbench.provenance.versions import HARNESS_VERSION
from mvbench.selection.chooser import choose_method
from mvbench.selection.methods import MethodChoice
from mvbench.selection.registry import Registry
from mvbench.selection.tuned import SUFFIX, tuned_keys
from mvbench.store.records import Cell, RunRecord, disagree


@dataclass(frozen=True)
class Staleness:
    #: A newer cell of its row, or the installed method, has another version.
    outdated: frozenset[Cell]
    #: Those of them for which that is certain.
    certain: frozenset[Cell]


def present_methods(
    rows: set[str], registry: Registry, out: Path, chosen: Sequence[MethodChoice] = ()
) -> dict[str, MethodChoice]:
    """Row → the method that it stands for now, where that is installed or was just chosen."""
    names = {row: row.partition("[")[0].removesuffix(SUFFIX) for row in rows}
    installed = {}
    for name in set(names.values()) & set(registry.entries("method")):
        with suppress(InputError):  # Whoever runs it is told why it cannot be set up.
            installed[name] = choose_method(name, registry, out)
    installed |= {method.name: method for method in chosen}
    found = {row: installed[name] for row, name in names.items() if name in installed}
    for row in found.keys() - {method.label for method in chosen}:
        # Which members it has, and so its version, shows only in its whole name.
        if found[row].declared.members_in:
            del found[row]
            with suppress(InputError):
                found[row] = choose_method(row, registry, out, imports=False)
    return found | {method.label: method for method in chosen}


def staleness(
    cells: Mapping[Cell, Sequence[RunRecord]],
    registry: Registry,
    out: Path,
    chosen: Sequence[MethodChoice] = (),
) -> Staleness:
    """A row whose method is not at hand is held against the cell that was asked for last."""
    rows: dict[str, list[RunRecord]] = defaultdict(list)
    for run in sorted(chain(*cells.values()), key=lambda run: run.selected):
        # A published run belongs to its release, and nothing outdates it.
        if run.configuration.code and not (run.release or run.imported):
            rows[run.cell.method].append(run)
    present, tuned = present_methods(set(rows), registry, out, chosen), tuned_keys(rows, out)
    outdated, certain = set[Cell](), set[Cell]()
    for row, runs in rows.items():
        method, newest, key = present.get(row), runs[-1], tuned.get(row)
        files = {name: content for run in runs for name, content in _other_files(run).items()}
        retuned = {run.cell: key and run.tuned not in ("", key) for run in runs}
        for run in (run for run in runs if run.outcome.status == "ok"):
            superseded = _version(run) != _version(newest)
            if (
                retuned[run.cell]
                or _followed_other_rules(run)
                or disagree(_other_files(run), files)
            ):
                certain.add(run.cell)
            elif not is_present(run, method) if method else superseded:
                (outdated if run.unverifiable and not superseded else certain).add(run.cell)
    return Staleness(frozenset(outdated | certain), frozenset(certain))


def is_present(record: RunRecord, method: MethodChoice) -> bool:
    """Whether the method's code, and the files that the run used, are still as they were."""
    if _version(record) != (method.version, HARNESS_VERSION) or _followed_other_rules(record):
        return False
    files, homes = record.configuration.files.items(), {x.home for x in method.with_members}
    named = (content_now(path, home) in ("", content) for path, content in files for home in homes)
    return all(named) and are_unchanged(record.outcome.loaded, method.home)


def _followed_other_rules(record: RunRecord) -> bool:
    """Whether the harness then prepared the input, or drew the masks, in another way."""
    setup, task = record.configuration, record.cell.task
    masked_otherwise = bool(task.rate) and setup.task != task_identity(task)
    return masked_otherwise or setup.preparation not in (0, PREPARATION_VERSION)


def _version(record: RunRecord) -> tuple[str, int]:
    return record.configuration.code, record.configuration.harness


def _other_files(record: RunRecord) -> dict[str, str]:
    return record.configuration.files | record.outcome.loaded
