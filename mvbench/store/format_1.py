"""What mvbench 0.1 stored, as records of the present format. No other code knows of it.

A folder is migrated as it is read, and not on disk, since it may be read-only.
"""

from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from mvbench.provenance.versions import release_of
from mvbench.store.records import RunRecord, from_json

#: Each run has a file of its own.
SUFFIX = ".json"

_RUN = TypeAdapter(RunRecord)


def read_run(file: Path) -> list[RunRecord]:
    return [from_json(_RUN, file.read_bytes())]


def migrated(run: RunRecord) -> RunRecord:
    """It hashed the text of a method, not its meaning. Such a run may since have been packed."""
    made_by = release_of(run.outcome.versions.get("mvbench", ""))
    hashed_text = len(run.configuration.code) == 16 and made_by != "0.2"
    return replace(run, unverifiable=True) if hashed_text else run
