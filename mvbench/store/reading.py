"""All that a ``runs/`` folder holds, and what of it cannot be used."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from mvbench.store import format_1
from mvbench.store.packs import SUFFIX, read_pack
from mvbench.store.records import (
    DatasetRecord,
    NewerFormatError,
    RunRecord,
    data_identity,
    from_json,
)

Content = TypeVar("Content")

DATASETS = TypeAdapter(DatasetRecord)
_OUR_NAMES = re.compile(r"(.*-)?[0-9a-f]{16,20}(\.empty)?\.(json|pack)")


@dataclass(frozen=True)
class Flaw:
    file: Path
    problem: str
    #: Whether the file is ours and no mvbench will ever read it.
    hopeless: bool = False


@dataclass
class Contents:
    datasets: dict[str, DatasetRecord] = field(default_factory=dict)
    runs: dict[Path, list[RunRecord]] = field(default_factory=dict)
    flaws: list[Flaw] = field(default_factory=list)


def read_folder(folder: Path) -> Contents:
    """It takes no lock, since the folder may be read-only."""
    found, seen = Contents(), set[Path]()
    # Another command may merge packs meanwhile. What it removes, it has first written anew.
    while files := sorted(set(_run_files(folder)) - seen):
        seen.update(files)
        for file in files:
            if records := _attempt(_read_runs, file, found):
                found.runs[file] = records
    # A dataset's record is written before its runs, and so is read after them.
    for file in sorted(folder.glob("dataset-*.json")):
        if dataset := _attempt(_read_dataset, file, found):
            if dataset.identity == data_identity(dataset.source, dataset.kept_rows, dataset.labels):
                found.datasets[dataset.identity] = dataset
            else:
                problem = "is damaged: its labels do not give its identity. It is left out"
                found.flaws.append(Flaw(file, problem))
    for file, records in list(found.runs.items()):
        if not all(_fits(run, found.datasets.get(run.configuration.data)) for run in records):
            problem = "does not fit its dataset, and is left out. Run its cells again"
            found.flaws.append(Flaw(file, problem, hopeless=True))
            del found.runs[file]
    return found


def _run_files(folder: Path) -> list[Path]:
    return [file for end in (SUFFIX, format_1.SUFFIX) for file in folder.glob(f"*/[!.]*{end}")]


def _read_runs(file: Path) -> list[RunRecord]:
    read = read_pack if file.suffix == SUFFIX else format_1.read_run
    return list(map(format_1.migrated, read(file)))


def _read_dataset(file: Path) -> DatasetRecord:
    return from_json(DATASETS, file.read_bytes())


def _attempt(read: Callable[[Path], Content], file: Path, found: Contents) -> Content | None:
    try:
        return read(file)
    except FileNotFoundError:
        return None
    except OSError as error:
        flaw = Flaw(file, f"cannot be read ({error.strerror}), and is left out")
    except NewerFormatError:
        flaw = Flaw(file, "is from a newer mvbench, and is left out. Upgrade to read it")
    except (ValueError, KeyError, TypeError, RecursionError):
        problem = "is damaged, and is left out. Running its cells again replaces it"
        flaw = Flaw(file, problem, hopeless=bool(_OUR_NAMES.fullmatch(file.name)))
    found.flaws.append(flaw)
    return None


def _fits(run: RunRecord, dataset: DatasetRecord | None) -> bool:
    if run.outcome.status != "ok":
        return True
    shapes = {array.shape for array in run.outcome.predictions}
    return run.outcome.labels is not None and (not dataset or shapes == {dataset.labels.shape})
