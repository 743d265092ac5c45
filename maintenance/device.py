"""Say what this machine has, and fail if a run could not use the device."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from mvbench.errors import MvbenchError
from mvbench.evaluation.releases import qualified
from mvbench.execution.gpus import announce, find_gpus
from mvbench.provenance import machine
from mvbench.store.editing import rewrite
from mvbench.store.records import RunRecord


def named_after_card(run: RunRecord) -> RunRecord:
    """As ``lsgmc[gpu=H200]``, so that it stands beside a board's row and does not displace it."""
    card, on_gpu, _ = run.outcome.hardware.partition(" with ")
    if not on_gpu:
        return run
    row = qualified(run.cell.method, f"gpu={card.removeprefix('NVIDIA ').replace(' ', '-')}")
    return replace(run, cell=replace(run.cell, method=row))


def main() -> None:
    parser = argparse.ArgumentParser("python -m maintenance.device", description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--name-rows", type=Path, metavar="DIR", help="after the card of each run")
    given = parser.parse_args()
    if given.name_rows:
        # A run without a score on one machine is no result, and the logs have its cause.
        rewrite(given.name_rows, lambda x: named_after_card(x) if x.outcome.predictions else None)
        return
    print(", ".join(f"{name} {version}" for name, version in machine.versions("").items()))
    try:
        announce(find_gpus(), required=given.device == "cuda")
    except MvbenchError as error:
        sys.exit(str(error))
    print(machine.hardware(given.device))


if __name__ == "__main__":
    main()
