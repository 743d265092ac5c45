"""A step's ending, and that none outlives its time."""

import os
import sys
import tarfile
from dataclasses import replace

import psutil
import pytest

from maintenance import gpu
from maintenance.device import named_after_card
from maintenance.steps import Step, run_step
from mvbench.store.folder import Store
from tests.support.bench import has_ended, wait_until
from tests.support.stored_runs import store_runs


def run(tmp_path, *command, limit=60):
    return run_step(Step("it", command, limit), tmp_path, tmp_path, os.environ)


def test_a_command_passes_or_fails_and_is_logged(tmp_path):
    assert run(tmp_path, "true").succeeded
    assert not run(tmp_path, tmp_path / "absent").succeeded
    result = run(tmp_path, "sh", "-c", "echo out; echo err >&2; exit 2")
    assert (result.succeeded, result.log.read_text()) == (False, "out\nerr\n")


def test_running_out_of_time_is_a_failure(tmp_path):
    result = run(tmp_path, "sleep", "600", limit=0.01)
    assert (result.ending, result.succeeded) == ("out of time", False)


def test_what_a_step_started_ends_with_it(tmp_path):
    child = int(run(tmp_path, "sh", "-c", "sleep 600 & echo $!").log.read_text())
    try:
        process = psutil.Process(child)
    except psutil.NoSuchProcess:
        return
    wait_until(lambda: has_ended(process), seconds=20)


def test_a_failing_step_stops_neither_the_rest_nor_the_archive(tmp_path, monkeypatch):
    planned = [Step("first", ["false"], 60), Step("second", ["sh", "-c", "echo $MVBENCH_DATA"], 60)]
    monkeypatch.setattr(gpu, "steps", lambda *_: planned)
    archive, folder = tmp_path / "kept.tar.gz", str(tmp_path.resolve())
    arguments = ["gpu", folder, folder, "--archive", str(archive)]
    monkeypatch.setattr(sys, "argv", arguments)
    assert gpu.main() == 1
    with tarfile.open(archive) as kept:
        assert kept.extractfile("mvbench-gpu/logs/second.log").read().decode() == f"{folder}\n"
        assert b"first: failed" in kept.extractfile("mvbench-gpu/README.txt").read()
    with pytest.raises(SystemExit):
        gpu.main()  # It would replace the archive.


def test_a_cards_runs_get_rows_with_its_name(tmp_path):
    store_runs(tmp_path, "d", {"net[tf32=true]": [1]})
    [run] = Store(tmp_path).records
    on_card = replace(run, outcome=replace(run.outcome, hardware="NVIDIA H100 PCIe with Xeon"))
    assert named_after_card(on_card).cell.method == "net[tf32=true,gpu=H100-PCIe]"
    assert named_after_card(run) is run
