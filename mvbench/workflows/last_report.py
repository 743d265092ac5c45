"""What the last report of a folder came to, so that it is not made again from the same input.

It is kept under a hash of the bytes of all that the report read and wrote, mvbench included. The
file can be deleted at any time.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

import mvbench
from mvbench.evaluation.cells import ScoredCell
from mvbench.evaluation.overall import Overall
from mvbench.provenance.fingerprint import digest
from mvbench.reports.publish import WRITTEN
from mvbench.reports.site import study_pages
from mvbench.store.files import write_cache
from mvbench.store.lineage import Lineage
from mvbench.store.score_cache import SCORES

_FILE = Path(".cache", "report.json")


@dataclass(frozen=True, kw_only=True)
class Result:
    """All that a caller wants of a report beyond its files."""

    cells: list[ScoredCell]
    lineage: Lineage
    #: One for each profile and track that has a score.
    overall: list[Overall]
    #: Records that are damaged, or were made on other data.
    n_left_out: int
    #: Why scores that the folder holds are not in its ranking, or should not be.
    displaced: list[str]


@dataclass(frozen=True)
class LastReport:
    #: The hashes of the folder's input, of its output, and of the versions of its rows' methods.
    inputs: str
    outputs: str
    versions: str
    result: Result


_LAST = TypeAdapter(LastReport)


def hash_inputs(out: Path, *options: object) -> str:
    package = Path(mvbench.__file__).parent
    studies = [page.as_posix() for page in study_pages(out)]
    return digest(_hash(out, ["runs", "data.json"]), _hash(package, ["."]), studies, options)


def recall(out: Path, inputs: str) -> LastReport | None:
    """None unless it had these inputs, and its files are as it left them."""
    with suppress(OSError, ValueError):
        content = (out / _FILE).read_bytes()
        if inputs.encode() in content:  # Spares the parsing.
            last = _LAST.validate_json(content)
            if (last.inputs, last.outputs) == (inputs, _hash_outputs(out)):
                return last
    return None


def remember(out: Path, inputs: str, versions: str, result: Result) -> None:
    last = LastReport(inputs, _hash_outputs(out), versions, result)
    write_cache(out / _FILE, _LAST.dump_json(last), rb'\{"inputs":"[0-9a-f]{16,}"')


def _hash_outputs(out: Path) -> str:
    return _hash(out, [*WRITTEN, SCORES])


def _hash(root: Path, names: Iterable[str]) -> str:
    found = hashlib.sha256()
    for name in names:
        for path in _files(os.path.join(root, name)):  # noqa: PTH118
            # An absent or unreadable file leaves no trace, and so differs from any other.
            with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
                content = file.read()
                found.update(os.fsencode(f"{path.removeprefix(str(root))}\0{len(content)}\0"))
                found.update(content)
    return found.hexdigest()


def _files(path: str) -> Iterator[str]:
    """As text, since 10,000 ``Path`` objects cost more than reading their files."""
    yield path
    for folder, folders, files in os.walk(path, followlinks=True):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        yield from (folder + os.sep + name for name in sorted(files) if not name.startswith("."))
