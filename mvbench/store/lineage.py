"""The data and files behind a folder's boards. Outside ``runs/``, no copy alters that."""

from datetime import datetime
from pathlib import Path
from typing import TypeAlias

from pydantic import TypeAdapter

from mvbench.store.files import locked, read_ledger, write_ledger
from mvbench.store.records import RunRecord

#: Profile → dataset → the identities that were run in this folder; the last is the board's.
Lineage: TypeAlias = dict[str, dict[str, list[str]]]

_LINEAGE = TypeAdapter(Lineage)
#: A board's name → a hash of where the user's files lie that it is named after.
_OWNERS = TypeAdapter(dict[str, str])


def read_lineage(out: Path) -> Lineage:
    remedy = "Restore it, or move it away: each board is then on the data of its newest run."
    return read_ledger(out / "data.json", _LINEAGE, remedy)


def extend_lineage(out: Path, profile: str, additions: dict[str, list[str]]) -> Lineage:
    """Add identities to some boards' lists, or move them to the end."""
    with locked(out):
        lineage = read_lineage(out)
        for dataset, identities in additions.items():
            known = lineage.setdefault(profile, {}).get(dataset, [])
            lineage[profile][dataset] = [*(x for x in known if x not in identities), *identities]
        write_ledger(out / "data.json", _LINEAGE, lineage)
    return lineage


def read_owners(out: Path) -> dict[str, str]:
    return read_ledger(out / "files.json", _OWNERS, "Move it away.")


def add_owners(out: Path, claims: dict[str, str]) -> None:
    if claims:
        with locked(out):
            write_ledger(out / "files.json", _OWNERS, read_owners(out) | claims)


def precedence(record: RunRecord, own_data: list[str]) -> tuple[bool, bool, datetime, str]:
    """What a cell and a board show: a run on the folder's present data, or else the newest."""
    data = record.configuration.data
    # That the data is out of reach on one machine must not hide what was run on another.
    return own_data[-1:] == [data], bool(data), record.selected, record.edition
