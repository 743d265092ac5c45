"""Collections, and sweeps over a dataset's parameters."""

import json
from pathlib import Path

import pytest

import mvbench
from mvbench.selection.catalogue import catalogue_of
from mvbench.selection.choices import Fallbacks, choose_datasets, dataset_texts, fallbacks
from mvbench.selection.config import with_config, write_config
from mvbench.selection.registry import Registry
from mvbench.settings import Settings

ADDING = """
    @mvbench.hookimpl
    def mvbench_collections():
        return {"graph-views": ["tiny", "ozone"], "own": ["tiny[missing=0.1|0.2]"], "bad": ["tin"]}
"""
TABLE = "a,b,kind,group,x|y\n" + "".join(
    f"{i}.5,{i * i}.5,k{i % 2},g{i % 3},z{i % 4}\n" for i in range(12)
)


def chosen(**options):
    settings = Settings.of(**options)
    return choose_datasets(settings, Registry(settings.plugins))


def labels(**options):
    return [dataset.label for dataset in chosen(**options)]


def test_the_shipped_collections(bench):
    listed = json.loads(bench.cli("list", "collections", "--json").out)
    found = {entry["name"]: set(entry["datasets"]) for entry in listed}
    open_ones = {"thesis", "graph-views", "tuning", "development", "omics", "test"}
    assert found.keys() == {*open_ones, "test-2"}
    assert found["tuning"] >= found["omics"] | found["test"]
    assert found["development"] - found["tuning"] == {"bbc-guardian", "mnist-usps-5000"}
    assert found["thesis"] - found["development"] == {"xrmb"}
    assert found["graph-views"].isdisjoint(found["development"])
    assert set(labels(collections=list(found))) == set().union(*found.values())
    assert "spectf, ozone, secom" in bench.cli("list", "collections").out


def test_a_plugin_adds_to_collections(bench):
    plugins = [bench.plugin(ADDING)]
    assert Registry(plugins).collections()["graph-views"] == ("spectf", "ozone", "secom", "tiny")
    choices = chosen(datasets="ngs", collections="own", plugins=plugins)
    assert [d.label for d in choices] == ["ngs", "tiny[missing=0.1]", "tiny[missing=0.2]"]
    assert [d.optional for d in choices] == [False, True, True]
    with pytest.raises(mvbench.InputError, match=r"In the collection bad: .* mean 'tiny'"):
        chosen(collections="bad", plugins=plugins)
    with pytest.raises(mvbench.InputError, match="Did you mean 'thesis'"):
        chosen(collections="thesys")


@pytest.mark.parametrize("answer", ["1 / 0", "['tiny']", "{'own': 'tiny'}", "{'own': [Tiny]}"])
def test_a_broken_collection_costs_only_its_plugin(bench, caplog, answer):
    plugin = bench.plugin(f"@mvbench.hookimpl\ndef mvbench_collections():\n    return {answer}")
    assert Registry([plugin]).collections() == Registry().collections()
    assert "mine.py gave no collections" in caplog.text


def test_a_config_keeps_collections_and_sweeps_until_other_data_is_named(bench):
    bench.write("t.csv", TABLE)
    file = Path("configs/run.toml")
    settings = Settings.of(datasets="t.csv[labels=kind|group]", collections="graph-views")
    write_config(file, settings)
    expected = ["t.csv[labels=kind]", "t.csv[labels=group]", "spectf", "ozone", "secom"]
    assert labels(**vars(with_config(file, {"datasets": None}))) == expected
    assert labels(**vars(with_config(file, {"datasets": ["ngs"]}))) == ["ngs"]


def test_a_sweep_is_its_values_typed_alone():
    swept = chosen(datasets="noisy-digits[seed=1 | 2,scale=true,missing=0.1|0.5]")
    typed = [f"noisy-digits[seed={s},scale=true,missing={m}]" for s in (1, 2) for m in (0.1, 0.5)]
    assert [(d.label, d.params, d.alterations) for d in swept] == [
        (d.label, d.params, d.alterations) for d in chosen(datasets=typed)
    ]
    settings = Settings.of(datasets="ngs[missing=0.1|0.5]")
    assert dataset_texts(settings, Registry(), []) == ["ngs[missing=0.1]", "ngs[missing=0.5]"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("t.csv[labels=x|y]", ["t.csv[labels=x|y]"]),
        ("t.csv[labels='x|y'|kind]", ["t.csv[labels='x|y']", "t.csv[labels=kind]"]),
        ("t.csv[name=a|b]", ["a|b"]),
        ("a|b.csv", ["a|b.csv"]),
        (
            "a|b.csv[sep=|,scale=true|false]",
            [f"a|b.csv[sep=|,scale={s}]" for s in ("true", "false")],
        ),
        (
            ["t.csv[scale=true|false]", "a|b.csv"],
            [f"t.csv+a|b.csv[scale={s}]" for s in ("true", "false")],
        ),
    ],
)
def test_a_bar_in_a_files_options_is_not_always_a_sweep(bench, typed, expected):
    bench.write("t.csv", TABLE)
    bench.write("a|b.csv", TABLE.replace("|", "").replace(",", "|"))
    assert labels(datasets=[typed]) == expected


@pytest.mark.parametrize("sweep", ["missing=0.1|", "missing=0.1|0.1"])
def test_a_sweep_with_a_bad_value_is_refused(sweep):
    with pytest.raises(mvbench.InputError, match="empty or repeated"):
        chosen(datasets=f"ngs[{sweep}]")


@pytest.mark.parametrize("command", [["describe"], ["debug", "-m", "cca", "-d"]])
def test_commands_for_one_dataset_refuse_a_sweep(bench, command):
    finished = bench.cli(*command, "noisy-digits[missing=0.1|0.5]")
    assert finished.status == 2
    assert "missing=0.1|0.5 is a sweep" in finished.err


def test_the_methods_that_fill_a_rankings_gaps(bench):
    plugin = bench.plugin("class Also(Base):\n    name, trivial = 'also', True")
    assert fallbacks(Registry([plugin])) == Fallbacks("one-cluster", "concat-kmeans")


@pytest.mark.slow
def test_a_run_and_a_study_give_a_board_for_each_value(bench):
    bench.plugin(ADDING)
    common = ["--plugin", "mine.py", "-m", "one-cluster", "--seeds", 1, "--jobs", 1, "--out", "out"]
    # A collection's data that cannot be had is no failure, even beside a dataset that is named.
    data = ["--collection", "own", "--collection", "graph-views", "-d", "tiny"]
    assert bench.cli("run", *data, *common, "--save-config", "run.toml").status == 0
    scored = {record.cell.dataset for record in bench.records() if record.outcome.status == "ok"}
    assert scored == {"tiny", "tiny[missing=0.1]", "tiny[missing=0.2]"}
    assert with_config("run.toml", {}).collections == ["own", "graph-views"]
    assert bench.cli("study", "robustness", "-d", "tiny[scale=true|false]", *common).status == 0
    studied = {record.cell.dataset for record in bench.records() if record.cell.study}
    assert {"tiny[scale=true]", "tiny[scale=false]"} <= studied


def test_every_shipped_method_has_one_family_and_only_two_are_ours():
    registry = Registry()
    shipped = [x.name for x in registry.entries("method").values() if x.distribution == "mvbench"]
    assert sorted(name for names in registry.families().values() for name in names) == sorted(
        shipped
    )
    methods = catalogue_of(registry, shipped).methods
    assert [name for name, facts in methods.items() if facts.ours] == ["ensemble", "weave"]
