"""What a command that runs methods did."""

from dataclasses import dataclass, field
from pathlib import Path

from mvbench.errors import MvbenchError, UnavailableError
from mvbench.store.records import RunRecord


@dataclass(kw_only=True)
class Summary:
    #: Every run that it asked for, whether reused or new.
    records: list[RunRecord] = field(default_factory=list)
    n_trained: int = 0
    #: Dataset → why it could not be loaded.
    problems: dict[str, MvbenchError] = field(default_factory=dict)
    #: The datasets that the user asked for by name. Only the others may be unavailable.
    named: frozenset[str] = frozenset()
    folder: Path

    @property
    def succeeded(self) -> bool:
        excused = all(
            isinstance(error, UnavailableError) and label not in self.named
            for label, error in self.problems.items()
        )
        return excused and not any(record.outcome.broke for record in self.records)
