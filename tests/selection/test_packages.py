"""Plugins that are packages or folders, as research code comes."""

import pickle
import shutil
import sys
from importlib.machinery import PathFinder
from pathlib import Path

import pytest

import mvbench
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry

METHOD = """
import mvbench, numpy as np
{imports}

class Constant(mvbench.Method):
    name = "{name}"
    label = LABEL
    def fit(self, views, y=None):
        {imports}
        self.labels_ = np.full(len(views[0]), self.label + LABEL)
        return self
"""
HOOK = """
@mvbench.hookimpl
def mvbench_methods():
    return [Constant]
"""
SCRIPT = "open('it-ran', 'w')"


@pytest.fixture(autouse=True)
def _restore_the_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(bench, folder, imports="from .model import LABEL", label=1, name="mine", init=""):
    if init is not None:
        bench.write(f"{folder}/__init__.py", init)
    bench.write(f"{folder}/plugin.py", METHOD.format(imports=imports, name=name) + HOOK)
    bench.write(f"{folder}/model.py", f"LABEL = {label}")
    bench.write(f"{folder}/train.py", SCRIPT)


def label_of(*plugins, name="mine"):
    return mvbench.get_method(name, plugins=plugins).label


@pytest.mark.parametrize("given", ["lab", "lab/plugin.py"])
@pytest.mark.parametrize("source", [".model", "lab.model", "model"])
@pytest.mark.parametrize("init", ["", "from .plugin import mvbench_methods"])
def test_a_package_loads_however_it_imports_itself(bench, caplog, given, source, init):
    write(bench, "lab", f"from {source} import LABEL", 7, init=init)
    assert label_of(given) == 7
    assert not caplog.records
    assert not (bench.folder / "it-ran").exists()


@pytest.mark.parametrize("given", ["my-lab", "my-lab/deep", "my-lab/deep/plugin.py"])
def test_a_subpackage_reaches_its_parent(bench, given):
    write(bench, "my-lab/deep", "from ..shared import LABEL")
    bench.write("my-lab/__init__.py", "")
    bench.write("my-lab/shared.py", "LABEL = 5")
    assert label_of(given) == 5
    assert [file.root for file in Registry([given]).files] == [bench.folder]


def test_relative_imports_need_no_init_file(bench):
    for label in (3, 4):
        write(bench, "lab", "from . import model; LABEL = model.LABEL", label, init=None)
        assert label_of("lab") == label


def test_a_folder_gives_its_files_with_hooks_and_runs_no_script(bench, caplog):
    write(bench, "lab", "from model import LABEL", init=None)
    bench.plugin(name="lab/more.py")
    bench.write("lab/python2.py", "print 'old'")
    bench.write("lab/broken.py", "@mvbench.hookimpl\ndef mvbench_methods(:")
    assert {"mine", "plain"} <= Registry(["lab", "lab/more.py"]).entries("method").keys()
    assert not (bench.folder / "it-ran").exists()
    (warning,) = caplog.messages
    assert "broken.py could not be loaded: SyntaxError" in warning


def test_a_folder_without_hooks_is_refused(bench):
    bench.write("lab/train.py", SCRIPT)
    with pytest.raises(mvbench.InputError, match=r"No \.py file in the plugin folder lab"):
        Registry(["lab"])


def test_a_package_that_another_module_hides_is_named(bench, caplog):
    write(bench, "json")
    assert "mine" not in Registry(["json"]).entries("method")
    assert "Another module is already named json" in caplog.text


def test_a_packages_bare_import_finds_its_own_module_and_hides_no_library(bench):
    bench.write("elsewhere/model.py", "LABEL = 0")
    sys.path.insert(0, str(bench.folder / "elsewhere"))
    write(bench, "lab", "from model import LABEL", 7)
    bench.write("lab/wave.py", SCRIPT)
    assert label_of("lab") == 7
    assert "lab" not in Path(PathFinder.find_spec("wave").origin).parts


def test_an_edit_counts_in_the_same_process(bench):
    hashes = set()
    for label in (1, 2):
        write(bench, "lab", label=label)
        assert label_of("lab") == label
        hashes.add(choose_method("mine", Registry(["lab"])).code_hash)
    assert len(hashes) == 2


def test_later_plugins_leave_a_packages_classes_importable(bench):
    write(bench, "lab")
    bench.write("lab/second.py", METHOD.format(imports="LABEL = 2", name="second") + HOOK)
    bench.plugin()
    registry = Registry(["lab", "mine.py"])
    for name in ("mine", "second"):
        owner = registry.entry("method", name).owner
        assert pickle.loads(pickle.dumps(owner)) is owner


def test_a_plugin_moves_with_its_root(bench):
    write(bench, "here/lab")
    (file,) = Registry(["here/lab"]).files
    shutil.move("here", "there")
    bench.write("there/lab/model.py", "LABEL = 9")
    moved = file.moved_to(bench.folder / "there")
    assert (moved.root, moved.module_name) == (bench.folder / "there", "lab.plugin")
    assert moved.load().Constant.label == 9


@pytest.mark.slow
def test_workers_tell_packages_of_one_name_apart(bench):
    write(bench, "a/lab", label=1, name="a")
    write(bench, "b/lab", label=2, name="b")
    write(bench, "c", "from model import LABEL", label=3, name="c")
    plugins = ["a/lab", "b/lab/plugin.py", "c"]
    mvbench.run("breast-cancer", ["a", "b", "c"], seeds=1, out="out", plugins=plugins, jobs=1)
    assert {key[1]: labels[0] for key, labels in bench.labels().items()} == {"a": 2, "b": 4, "c": 6}
