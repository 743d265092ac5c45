"""Use a visit to a GPU: the CUDA tests, the benchmark, and the thesis's runs with and without TF32.

It leaves one archive, whatever fails. Only the standard library is imported here, since the first
step may have to install the rest.
"""

import argparse
import os
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from maintenance.offline import CHECKOUT
from maintenance.steps import Result, Step, run_step

#: The steps that can be chosen. Each may take its share of the time that is left for them.
SHARES = {"tests": 2, "benchmark": 5, "thesis": 2, "thesis-tf32": 1}
#: What each of the other steps may take.
CHORE_SECONDS = 200
NETWORKS = ("lsgmc", "lsgmc+", "dcca", "dccae")
ROWS = {
    "thesis": [*NETWORKS, "lrssc", "dmsc"],
    "thesis-tf32": [f"{name}[tf32=true]" for name in NETWORKS],
}

MERGING = """\
To publish the records, unpack the archive at the root of a clone, and run:

    cp -r mvbench-gpu/board/runs leaderboards/published/
    python -m maintenance.publish
"""


@dataclass(frozen=True)
class Visit:
    wheels: Path | None
    data: Path | None
    device: str
    only: list[str] | None
    seconds: float
    archive: Path


def steps(visit: Visit, scratch: Path, board: Path) -> Iterator[Step]:
    """Each is made when its turn comes, so that it gets the time that the earlier ones left."""
    end, python = time.monotonic() + visit.seconds, Path(sys.executable)
    if visit.wheels:
        install = ["-m", "maintenance.offline", "install", str(visit.wheels), str(scratch / "env")]
        yield Step("install", [python, *install], CHORE_SECONDS)
        python = scratch / "env" / "bin" / "python"
    # Without a GPU the tests would all be skipped, and pass.
    device = ["-m", "maintenance.device", f"--device={visit.device}"]
    yield Step("device", [python, *device], CHORE_SECONDS)
    waiting = {name: share for name, share in SHARES.items() if name in (visit.only or SHARES)}
    for name in list(waiting):
        limit = (end - time.monotonic()) * waiting[name] / sum(waiting.values())
        del waiting[name]
        yield Step(name, [python, "-m", *_command(name, visit.device, board)], limit)
    if board.exists():
        yield Step("records", [python, *device, f"--name-rows={board}"], CHORE_SECONDS)


def _command(step: str, device: str, board: Path) -> list[str]:
    if step == "benchmark":
        return ["benchmarks", "gpu"]
    if step == "tests":
        files = sorted(CHECKOUT.glob("tests/**/test_*.py"))
        tests = [str(file) for file in files if "needs_gpu" in file.read_text(encoding="utf-8")]
        workers = f"--numprocesses={min((os.cpu_count() or 1) // 4, 4)}"
        chosen = ["-k", "cuda or gpu or card", *tests]
        return ["pytest", "-v", "-p", "no:cacheprovider", workers, *chosen]
    # A CPU only rehearses the command.
    size = ["--profile=full", "--seeds=5"] if device == "cuda" else ["--profile=quick", "--seeds=1"]
    grid = ["--collection=thesis", *(f"--method={row}" for row in ROWS[step]), *size]
    return ["mvbench", "run", *grid, f"--device={device}", f"--out={board}", "--no-published"]


def carry_out(visit: Visit) -> bool:
    results: list[Result] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch, kept = Path(name), Path(name, "kept")
        (kept / "logs").mkdir(parents=True)
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        if visit.data:
            environment |= {"MVBENCH_DATA": str(visit.data), "MVBENCH_OFFLINE": "1"}
            environment["MVBENCH_CACHE"] = str(scratch / "cache")
        if visit.device == "cpu":
            environment["CUDA_VISIBLE_DEVICES"] = ""
        try:
            for step in steps(visit, scratch, kept / "board"):
                results.append(result := run_step(step, kept / "logs", CHECKOUT, environment))
                ending = result.log.read_text("utf-8", "replace").splitlines()
                print(result, *(line[:200] for line in ending[-15:]), sep="\n    ", flush=True)
                if step.name in ("install", "device") and not result.succeeded:
                    break
        finally:
            summary = "".join(f"{result}\n" for result in results)
            (kept / "README.txt").write_text(f"Device: {visit.device}\n{summary}\n{MERGING}")
            with tarfile.open(visit.archive, "w:gz") as archive:
                archive.add(kept, "mvbench-gpu")
    print(f"\nThe archive is {visit.archive}. {MERGING}")
    return all(result.succeeded for result in results)


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def main() -> int:
    parser = argparse.ArgumentParser(".ci/gpu", description=__doc__.partition("\n")[0])
    offline = "for a machine with no network"
    parser.add_argument("wheels", nargs="?", type=_folder, help=f"{offline}: the collected wheels")
    parser.add_argument("data", nargs="?", type=_folder, help=f"{offline}: a copy of MVBENCH_DATA")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--only", action="append", choices=SHARES, help="a step to run; repeats")
    parser.add_argument("--seconds", type=int, default=1800, help="for all steps; default: 1800")
    parser.add_argument("--archive", type=Path, default="mvbench-gpu.tar.gz", metavar="FILE")
    visit = Visit(**vars(parser.parse_args()))
    if visit.seconds <= 0:
        parser.error("--seconds must be above 0")
    if visit.archive.exists():
        parser.error(f"{visit.archive} exists. Move it away, or give another --archive")
    if not os.access(visit.archive.parent, os.W_OK):
        parser.error(f"{visit.archive.parent} is not a folder that can be written to")
    return 0 if carry_out(visit) else 1


if __name__ == "__main__":
    sys.exit(main())
