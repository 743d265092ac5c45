"""What the command line says and refuses before any work."""

import json
import subprocess
import sys

import pytest
import torch


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-d noisy-digit -m lsgmc", "Did you mean 'noisy-digits'?"),
        ("-d noisy-digits -m LSGCM", "Did you mean 'lsgmc'?"),
        ("-d noisy-digits -m lsgmc[epoch=5]", "Did you mean 'epochs'?"),
        ("-d noisy-digits[sed=1] -m lsgmc", "Did you mean 'seed'?"),
        ("-d noisy-digits -m lsgmc[epochs=many]", "epochs='many' is not valid"),
        ("-d noisy-digits -m lsgmc[epochs=5|0]", "epochs=0 is not valid"),
        ("-d noisy-digits -m lsgmc[activation=soft]", "'sigmoid'"),
        ("-d noisy-digits -m lsgmc[epochs=5", "closing bracket"),
        ("-d noisy-digits -m lsgmc[random_state=1]", "--seeds"),
        ("-d noisy-digits[missing=2] -m lsgmc", "missing=2 is not valid"),
        ("-d nowhere/data.mat -m lsgmc", "does not exist"),
        ("-d noisy-digits -m no.such:Class", "could not be imported"),
        ("-d noisy-digits -m sklearn.cluster:KMean", "Did you mean 'KMeans'?"),
        ("--all --profile ful", "Did you mean 'full'?"),
        ("--all --seeds 0", "above 0"),
        ("--all --plugin none.py", "none.py"),
        ("--all --timeout nan", "above 0"),
        ("--all -d noisy-digits -m lsgmc", "Drop one"),
        ("-d noisy-digits -m LSGCM --save-config kept.toml", "Did you mean"),
        ("", "--all"),
    ],
)
def test_bad_usage_is_named_before_any_work(bench, arguments, message):
    finished = bench.cli("run", *arguments.split())
    assert finished.status == 2
    assert message in finished.err
    assert len(finished.err.splitlines()) == 1
    assert not list(bench.folder.iterdir())


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_cuda_without_a_gpu_is_refused_before_any_work(bench):
    finished = bench.cli("run", "-d", "noisy-digits", "-m", "one-cluster", "--device", "cuda")
    assert (finished.status, list(bench.folder.iterdir())) == (2, [])
    assert "no GPU" in finished.err


def test_a_dry_run_writes_nothing(bench):
    finished = bench.cli("run", "-d", "noisy-digits", "-m", "dcca", "--baselines", "--dry-run")
    assert "2 to run" in finished.out
    assert "one-cluster" in finished.out
    assert not list(bench.folder.iterdir())


def test_a_readme_that_is_not_ours_is_not_replaced(bench):
    readme = bench.write("README.md", "my project")
    assert bench.cli("run", "--all", "--out", ".").status == 2
    bench.write("runs/tensorboard.log", "")
    assert bench.cli("report", "--out", ".").status == 2
    assert bench.cli("study", "graphs", "--out", ".").status == 2
    assert readme.read_text() == "my project"


@pytest.mark.parametrize("kind", ["datasets", "methods", "metrics", "studies"])
def test_list_as_json_and_as_text(bench, kind):
    names = [entry["name"] for entry in json.loads(bench.cli("list", kind, "--json").out)]
    assert len(names) >= 5
    assert [line.split()[0] for line in bench.cli("list", kind).out.splitlines()[2:]] == names


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "mvbench", "run", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "sklearn", "numpy", "pandas"}


@pytest.mark.parametrize(
    "text",
    ["seeds = " + "[" * 5000, "seeds = " + "{a = " * 5000, "seeds" + ".a" * 1500 + " = 1"],
    ids=["lists", "tables", "keys"],
)
@pytest.mark.parametrize("command", ["run --config", "describe"])
def test_a_deeply_nested_toml_file_is_refused_in_one_line(bench, command, text):
    finished = bench.cli(*command.split(), bench.write("deep.toml", text))
    assert (finished.status, finished.err.count("\n"), "nested" in finished.err) == (2, 1, True)


@pytest.mark.parametrize("name", ["data.json", "tuned.json", "runs/d/a.json", ".cache/scores.json"])
def test_a_deeply_nested_json_file_gives_no_traceback(bench, name):
    (bench.folder / "out" / "runs").mkdir(parents=True)
    bench.write(f"out/{name}", '{"a":' * 100_000)
    finished = bench.cli("report", "--out", "out")
    assert finished.err.count("\n") == finished.err.count(f"{name} is damaged") <= 1
