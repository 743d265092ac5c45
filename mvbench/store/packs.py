"""Many runs in one compressed file, which is named by its content and never changed.

So copying one folder into another loses nothing, and neither do two writers or a kill.
"""

import hashlib
import json
import lzma
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from pydantic import TypeAdapter

from mvbench.provenance.machine import usable_memory
from mvbench.store.files import file_name, set_aside, write_atomically
from mvbench.store.records import FORMAT, NewerFormatError, RunRecord, latest

SUFFIX = ".pack"
#: A pack of this many bytes is not rewritten for the sake of more runs, which spares git.
FULL = 200_000
#: Runs start a new pack after this many labels, so that a damaged file costs little.
MAX_LABELS = 4_000_000

_RUNS = TypeAdapter(list[RunRecord])


def read_pack(file: Path) -> list[RunRecord]:
    """Raises ``ValueError`` if it is damaged."""
    stream = lzma.LZMADecompressor(lzma.FORMAT_XZ)
    try:
        content = stream.decompress(file.read_bytes(), usable_memory() // 4)
    except lzma.LZMAError as error:
        raise ValueError("it cannot be decompressed") from error
    if not stream.eof:
        raise ValueError("it is cut short")
    header, _, rest = content.partition(b"\n")
    if json.loads(header)["format"] > FORMAT:
        raise NewerFormatError
    records, _, tail = rest.partition(b"\n")
    return _RUNS.validate_json(records, context=tail)


def write_packs(runs: Path, records: Iterable[RunRecord]) -> set[Path]:
    """Write the records below ``runs``, in the folder of each one's dataset."""
    written = set()
    ordered = sorted(latest(records).values(), key=lambda r: (r.cell.dataset, r.cell.method, r.key))
    for name, group in groupby(ordered, lambda record: file_name(record.cell.dataset)):
        for part in _parts(group):
            content = _encoded(part)
            file = runs / name / f"{hashlib.sha256(content).hexdigest()[:20]}{SUFFIX}"
            if file.is_file() and file.read_bytes() != content:
                set_aside(file)
            write_atomically(file, content)
            written.add(file)
    return written


def replace_files(runs: Path, files: Iterable[Path], records: Iterable[RunRecord]) -> set[Path]:
    """The new packs are whole before an old file goes, so a kill leaves only duplicates."""
    written = write_packs(runs, records)
    for file in set(files) - written:
        file.unlink(missing_ok=True)
    return written


def worth_merging(folder: Path) -> list[Path]:
    """The smallest packs, up to one that dwarfs them: each run is rewritten a few times at most."""
    sizes = sorted((file.stat().st_size, file) for file in folder.glob(f"*{SUFFIX}"))
    small = [(size, file) for size, file in sizes if size < FULL]
    while small and small[-1][0] > 2 * sum(size for size, _ in small[:-1]):
        small.pop()
    return [file for _, file in small]


def _parts(records: Iterable[RunRecord]) -> Iterator[list[RunRecord]]:
    part, size = [], 0
    for record in records:
        part.append(record)
        size += sum(array.size for array in record.outcome.predictions)
        size += sum(4 * array.size for array in record.outcome.embeddings or ())
        if size >= MAX_LABELS:
            yield part
            part, size = [], 0
    if part:
        yield part


def _encoded(records: Sequence[RunRecord]) -> bytes:
    tail = bytearray()
    lines = json.dumps({"format": FORMAT}).encode(), _RUNS.dump_json(list(records), context=tail)
    content = b"\n".join([*lines, tail])
    # Setting up a dictionary that is larger than the content would be most of the work.
    options = {"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": min(len(content) + 4096, 2**23)}
    return lzma.compress(content, filters=[options])
