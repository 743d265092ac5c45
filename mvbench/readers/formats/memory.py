"""Refusing a file that would not fit into memory, before it is expanded.

The limit is the free memory, and at most 85% of the machine's or container's less what the process
holds. A batch job's limit is not seen. All variables count, also ignored ones, at their
uncompressed size and 16 bytes a number if dense, or 32 if sparse. HDF5 and zarr count three times
their size, a workbook five times, Parquet and Matrix Market 32 bytes a number, and a table 100
bytes a cell and twice its size. R's files and plugins' formats are not estimated.
"""

import psutil

from mvbench.errors import InputError
from mvbench.provenance.machine import usable_memory

#: Bytes for a number besides its stored form: a float64, and one working copy of that.
NUMBER = 16
#: Bytes for one element of a cell or struct, which becomes a Python object.
OBJECT = 256
#: Bytes for one cell of a table, which is held as text and as a number.
TABLE_CELL = 100


class Budget:
    """A running estimate of the memory that one reading takes."""

    def __init__(self) -> None:
        # Inside a container, the memory that the system calls available is the whole host's.
        unused = usable_memory() - psutil.Process().memory_info().rss
        self.available = max(min(psutil.virtual_memory().available, unused), 0)
        self._spent = 0

    def check(self, size: int, what: str) -> None:
        if (needed := self._spent + size) > self.available:
            raise InputError(
                f"{what} would expand to {_amount(needed)} or more, but only "
                f"{_amount(self.available)} of memory is available. Save fewer samples or "
                "variables, or use a larger machine."
            )

    def spend(self, size: int, what: str) -> None:
        self.check(size, what)
        self._spent += size


def _amount(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
