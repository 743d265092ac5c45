"""Inputs from practice that once gave a wrong result, each held to its ``expected.json``."""

import json
import re
import shutil

import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

from tests.support.real_data import FOLDERS, case_file

ROOT = FOLDERS["MVBENCH_CASES"]
CASES = sorted(file.parent.name for file in ROOT.glob("*/expected.json")) if ROOT else []


def test_the_cases_are_there():
    assert case_file("zarr-store").name in CASES


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_its_right_result(name, bench, tmp_path):
    """Some would allow a refusal, but none of them needs one."""
    shutil.copytree(case_file(name), tmp_path, dirs_exist_ok=True)
    expected = json.loads((tmp_path / "expected.json").read_text())
    path, found = expected["path"], {}

    def command(*arguments):
        finished = bench.cli(*arguments)
        assert finished.status == 0, finished.err
        assert not re.search(r"\w+Warning", finished.err)
        return finished.out

    if facts := {k: expected[k] for k in ("n_samples", "view_dims", "n_classes") if k in expected}:
        described = json.loads(command("describe", path, "--json"))
        for shown in (facts, described):
            shown.get("view_dims", []).sort()
        assert {key: described[key] for key in facts} == facts
    if "python" in expected:
        exec(expected["python"], found)
    if "cluster_args" in expected or "cluster_k" in expected:
        arguments = expected.get("cluster_args") or ["-k", str(expected["cluster_k"])]
        command("cluster", path, *arguments, "-o", "found.csv")
        found["labels"] = pd.read_csv("found.csv")["cluster"]
        assert found["labels"].count() == expected.get("n_samples", len(found["labels"]))
    if "min_ami" in expected:
        truth = pd.read_csv(expected["truth"]).iloc[:, -1]
        assert 100 * adjusted_mutual_info_score(truth, found["labels"]) >= expected["min_ami"]
    if "method" in expected:
        command("run", "-d", path, "-m", expected["method"], "--seeds", "1", "--out", "out")
        scores = bench.results().query("metric == 'nmi' and protocol == 'blind'")["value"]
        assert 100 * scores.min() >= expected["min_nmi"]
