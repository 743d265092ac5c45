"""``tuned.json``: the setting that tuning chose for each method."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from mvbench.provenance.fingerprint import digest
from mvbench.store.files import read_ledger, write_ledger

NAME = "tuned.json"
#: The folder of the published settings, which ``python -m maintenance.publish`` renews.
PUBLISHED = Path(__file__).parent


@dataclass(frozen=True, kw_only=True)
class TunedSetting:
    #: As records hold parameters.
    params: dict[str, Any]
    trial: int
    n_trials: int
    profile: str
    datasets: list[str]
    mean_ami: float
    #: Of the method's code.
    version: str
    #: The fingerprints of the datasets' views, by which they are known under other names.
    contents: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        return digest(self.params)


_SETTINGS = TypeAdapter(dict[str, TunedSetting])


def read_tuned(folder: Path) -> dict[str, TunedSetting]:
    remedy = "Move it away, and give `mvbench tune` again: its trials are stored."
    return read_ledger(folder / NAME, _SETTINGS, remedy)


def add_tuned(folder: Path, settings: Mapping[str, TunedSetting]) -> None:
    """Call it with the folder locked."""
    merged = dict(sorted({**read_tuned(folder), **settings}.items()))
    write_ledger(folder / NAME, _SETTINGS, merged)
