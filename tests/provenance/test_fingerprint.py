"""Which edits change a method's hash, wherever its code is kept."""

import subprocess
import sys
import types

import numpy as np
import pytest

import mvbench
from mvbench.provenance.fingerprint import code_hash, plain
from mvbench.provenance.sources import code_of
from mvbench.selection.registry import Registry

METHOD = """
import sys
import types
from pathlib import Path
import mvbench
{imports}

class Mine(mvbench.Method):
    name = "mine"

@mvbench.hookimpl
def mvbench_methods():
    return [Mine]
"""


@pytest.mark.parametrize(
    ("imports", "helper", "others"),
    [
        ("import beside", "beside.py", {}),
        ("from models.net import SIZE", "models/net.py", {}),
        ("from pack import net", "pack/net.py", {"pack/__init__.py": ""}),
        ("import pack", "pack/net.py", {"pack/__init__.py": "from .net import SIZE"}),
        ("import first", "second.py", {"first.py": "def late():\n    import second"}),
        ("sys.path.append(str(Path(__file__).parent / 'src'))\nimport far", "src/far.py", {}),
    ],
)
def test_an_edit_to_an_imported_module_counts(bench, monkeypatch, imports, helper, others):
    monkeypatch.setattr(sys, "path", list(sys.path))
    plugin = bench.write("mine.py", METHOD.format(imports=imports))
    for name, text in others.items():
        bench.write(name, text)

    def hash_with(size, unrelated):
        bench.write(helper, f"SIZE = {size}\n")
        bench.write("plots.py", f"SIZE = {unrelated}\n")
        registry = Registry([plugin])
        return registry.code_hash(registry.entry("method", "mine").owner)

    assert hash_with(1, 1) == hash_with(1, 2) != hash_with(20, 2)


def test_classes_from_a_factory_differ_by_what_they_captured():
    def factory(strength, title="made"):
        class Made(mvbench.Method):
            name = title

            def fit(self, views, y=None):
                return strength

        return Made

    assert code_hash(factory(1)) == code_hash(factory(1))
    assert len({code_hash(factory(*given)) for given in ((1,), (2,), (1, "other"))}) == 3


@pytest.mark.slow
def test_a_scripts_globals_count(bench):
    script = bench.write(
        "script.py",
        """
        import sys, mvbench
        from mvbench.provenance.fingerprint import code_hash
        class Mine(mvbench.Method):
            def fit(self, views, y=None):
                return STRENGTH
        for STRENGTH, UNUSED in ((1, 1), (1, 2), (2, 2)):
            print(code_hash(Mine))
        """,
    )
    first, second, third = subprocess.check_output([sys.executable, script]).split()
    assert first == second != third


def test_parameters_count_by_their_content_and_keep_no_folder():
    assert plain(lambda x: x + 1) != plain(lambda x: x + 2)
    assert plain(np.zeros(2000)) != plain(np.eye(1, 2000, 1000)[0])
    paths = [plain(f"/home/{user}/weights.bin") for user in ("first", "second")]
    assert paths[0] != paths[1]
    assert all(path.endswith("/weights.bin") and "home" not in path for path in paths)


def test_an_instance_that_hides_its_parameters_is_refused():
    class Hides(mvbench.Method):
        name = "hides"

        def __init__(self, strength=1):
            self._strength = strength

    with pytest.raises(mvbench.InputError, match="strength cannot be read"):
        mvbench.cluster([np.eye(3)], 2, Hides(5))


@pytest.mark.parametrize(
    ("method", "included", "excluded"),
    [
        ("lsgmc", {"dccae.py", "correlation.py", "graphs.py", "loop.py"}, {"lsgmc_plus.py"}),
        ("dcca", {"correlation.py", "encoder_method.py"}, {"graphs.py", "lsgmc.py", "slot.py"}),
        ("graph-sum", {"graphs.py", "scaling.py", "spectral.py"}, {"loop.py"}),
    ],
)
def test_a_methods_code_includes_the_numerics_it_relies_on(method, included, excluded):
    owner = Registry().entry("method", method).owner
    files = {path.name for path in code_of(owner)}
    assert included <= files
    assert not excluded & files


@pytest.mark.parametrize(
    ("helper", "use"),
    [
        ("class Config:\n    size = {0}\ncfg = Config()", "cfg.size"),
        ("class Encoder:\n    def size(self): return {0}\nparts = [Encoder()]", "parts[0].size()"),
        ("def size(x): return {0}\nbound = functools.partial(size, 1)", "bound()"),
        ("@functools.cache\ndef size(): return {0}", "size()"),
        ("class Loop:\n    def size(self): return loop and {0}\nloop = Loop()", "loop.size()"),
    ],
)
def test_what_a_notebooks_class_reaches_through_an_object_counts(monkeypatch, helper, use):
    def hash_with(size, comment=""):
        notebook = types.ModuleType("__main__")
        monkeypatch.setitem(sys.modules, "__main__", notebook)
        method = f"class Mine(mvbench.Method):\n    def fit(self, views): return {use}"
        exec(f"import functools, mvbench\n{comment}{helper.format(size)}\n{method}", vars(notebook))
        return code_hash(notebook.Mine)

    assert hash_with(1) == hash_with(1, "# Why.\n") != hash_with(2)


def test_a_helper_that_is_only_named_like_a_hook_counts_and_an_imported_type_does_not(bench):
    def hash_with(imports):
        registry = Registry([bench.write("mine.py", METHOD.format(imports=imports))])
        return registry.code_hash(registry.entry("method", "mine").owner)

    bench.write("own_types.py", "Size = int")
    plain_helper = hash_with("def mvbench_size(): return 1")
    assert plain_helper == hash_with(
        "from own_types import Size\ndef mvbench_size() -> Size: return 1"
    )
    assert plain_helper != hash_with("def mvbench_size(): return 2")
