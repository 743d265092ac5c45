"""Each edit that can change a method's labels trains it again, and no other edit does."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import mvbench
from mvbench.selection.registry import Registry
from mvbench.store.folder import Store
from mvbench.store.records import now
from tests.support.stored_runs import store_runs

ROOT = Path(__file__).parents[2]
GRID = ("-d", "tiny", "-m", "edited", "--seeds", 1)
EDITED = """
class Edited(Base):
    name = "edited"
    {members}
    def after(self, labels):
        here = Path(__file__).parent
        {statement}
        return labels * 0 + SHIFT
"""
#: As pip installs a package for editing: a finder that maps its name to the checkout.
FINDER = """
import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "dependency":
            return importlib.util.spec_from_file_location(name, {init!r})
sys.meta_path.append(Finder)
"""
#: The edited file, the method's further members, and how it comes by SHIFT.
EDITS = {
    "the __init__ of a package": ("pack/__init__.py", "", "from pack.inner import SHIFT"),
    "import_module": (
        "chosen.py",
        "",
        "import importlib; SHIFT = importlib.import_module('cho' + self.name[:0] + 'sen').SHIFT",
    ),
    "sys.path changed in fit": (
        "elsewhere/far.py",
        "",
        "sys.path.insert(0, str(here / 'elsewhere')); from far import SHIFT",
    ),
    "a file that is run": ("run.py", "", "import runpy; SHIFT = runpy.run_path('run.py')['SHIFT']"),
    "depends_on": (
        "conf/a.cfg",
        "depends_on = ['conf/*.cfg']",
        "SHIFT = int((here / 'conf/a.cfg').read_text()[8])",
    ),
    "a file that is opened": ("conf/a.cfg", "", "SHIFT = int(open(here / 'conf/a.cfg').read()[8])"),
    "a file that compiled code opens": (
        "conf/a.cfg",
        "FILE = 'a.cfg'",
        "libc = ctypes.CDLL(None); text = ctypes.create_string_buffer(9); "
        "libc.read(libc.open(bytes(here / 'conf' / self.FILE), 0), text, 9); SHIFT = int(text[8:])",
    ),
    "a file that a child process opens": (
        "a.cfg",
        "",
        "SHIFT = int(os.popen(f'{sys.executable} reader.py').read())",
    ),
    "a module behind python -m": (
        "pack/__init__.py",
        "",
        "SHIFT = int(os.popen(f'{sys.executable} -m pack').read())",
    ),
    "a file that a shell script reads": ("a.cfg", "", "SHIFT = int(os.popen('sh a.sh').read())"),
    "a path as a parameter": (
        "weights.txt",
        "def __init__(self, file='weights.txt'): super().__init__(3); self.file = file",
        "SHIFT = int(Path(self.file).read_text()[8])",
    ),
}


def shown(bench):
    return bench.labels()["tiny", "edited", 0, 0][0]


@pytest.mark.slow
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_trains_again_and_its_old_score_is_marked_until_then(bench, edit):
    name, members, statement = EDITS[edit]
    bench.write("pack/inner.py", "from . import SHIFT")
    bench.write("pack/__main__.py", "from .inner import SHIFT; print(SHIFT)")
    bench.write("reader.py", "print(open('a' + '.cfg').read()[8])")
    bench.write("a.sh", "sh b.sh")
    bench.write("b.sh", "cut -c9 a.cfg")
    bench.write(name, "SHIFT = 1\n")
    bench.plugin(EDITED.format(members=members, statement=statement))
    report = ("report", "--out", "out", "--plugin", "mine.py", "--strict")
    assert (bench.trained(*GRID), shown(bench)) == ([("edited", 0)], 1)
    if name.endswith(".py"):
        bench.write(name, "# A comment.\nSHIFT: int = 1\n")
    assert bench.trained(*GRID) == []
    assert bench.cli(*report).status == 0

    bench.write(name, "SHIFT = 2  \n")
    finished = bench.cli(*report)
    assert (finished.status, "another version" in finished.out) == (1, True)
    assert (bench.trained(*GRID), shown(bench)) == ([("edited", 0)], 2)
    assert bench.cli(*report).status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "search",
    [
        "[x for x in [here / 'conf' / 'new.cfg'] if x.exists()]",
        "list((here / 'conf').glob('*.cfg'))",
        "list(here.rglob('*.cfg'))",
        "__import__('glob').glob('conf/*.cfg')",
        "os.listdir('conf')",
    ],
)
def test_a_new_file_counts_where_the_fit_looked_for_one(bench, search):
    (bench.folder / "conf").mkdir()
    bench.plugin(EDITED.format(members="", statement=f"SHIFT = len({search})"))
    assert (bench.trained(*GRID), shown(bench)) == ([("edited", 0)], 0)
    bench.write("unrelated.txt", "")
    assert "1 stored" in bench.run(*GRID, "--dry-run").out
    bench.write("conf/new.cfg", "")
    assert (bench.trained(*GRID), shown(bench)) == ([("edited", 0)], 1)
    assert str(bench.folder) not in bench.stored_text()


@pytest.mark.slow
def test_what_a_fit_writes_itself_or_reads_of_the_system_does_not_count(bench):
    statement = (
        "print(time.time(), file=open('notes.txt', 'a')); open('notes.txt').read(); "
        "os.system('sh a.sh'); SHIFT = int(open('answer.txt').read()); "
        "Path(str(time.time()) + '.log').touch(); list(here.glob('*.log')); os.listdir('/etc'); "
        "open('/etc/passwd').read(); import psutil; psutil.virtual_memory()"
    )
    bench.write("a.sh", "echo $$ > answer.txt")
    bench.plugin(EDITED.format(members="", statement=statement))
    assert len(bench.trained(*GRID, "--seeds", 2)) == 2
    assert [list(record.outcome.loaded) for record in bench.records()] == [["a.sh"]] * 2
    assert bench.trained(*GRID, "--seeds", 2) == []


@pytest.mark.slow
def test_a_dependency_that_is_installed_for_editing_counts(bench, monkeypatch):
    init = bench.write("checkout/source/__init__.py", "from .values import SHIFT")
    bench.write("site/sitecustomize.py", FINDER.format(init=str(init)))
    bench.plugin(EDITED.format(members="", statement="from dependency import SHIFT"), "own/mine.py")
    monkeypatch.setenv("PYTHONPATH", str(bench.folder / "site"), prepend=":")
    found = []
    for text in ("SHIFT = 1", "SHIFT = 1  # one", "SHIFT = 2"):
        bench.write("checkout/source/values.py", text)
        process = bench.start("run", "--plugin", "own/mine.py", "--out", "out", *map(str, GRID))
        found.append((re.search(r"now: (\d)", process.communicate()[0])[1], shown(bench)))
    assert found == [("1", 1), ("0", 1), ("1", 2)]
    assert bench.records()[0].outcome.loaded == {}


@pytest.mark.slow
def test_a_module_counts_for_the_method_that_loads_it_by_name_whoever_had_the_worker(bench):
    by_name = "import importlib; SHIFT = importlib.import_module(self.name[:4]).SHIFT"
    fixed = EDITED.replace("dited", "arlier").format(members="", statement="from edit import SHIFT")
    bench.plugin(fixed + EDITED.format(members="", statement=by_name))
    bench.write("edit.py", "SHIFT = 1")
    grid = ("-d", "tiny", "-m", "earlier", "-m", "edited", "-m", "plain")
    assert len(bench.trained(*grid, "--seeds", 2)) == 6
    bench.write("edit.py", "SHIFT = 20")
    assert bench.trained(*grid, "--seeds", 1) == [("earlier", 0), ("edited", 0)]
    # Seed 1 is of the earlier module, and is not averaged in.
    assert [r.seed for r in bench.records() if r.cell.method == "edited"] == [0]


def test_a_pattern_that_matches_nothing_is_refused(bench):
    bench.plugin(EDITED.format(members="depends_on = 'conf.yaml'", statement=""))
    finished = bench.run(*GRID)
    assert (finished.status, "'conf.yaml', which matches no file" in finished.err) == (2, True)


def test_the_init_of_a_methods_own_package_counts(bench, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    bench.plugin(name="own_package/method.py")

    def hash_with(text):
        bench.write("own_package/__init__.py", text)
        registry = Registry(["own_package"])
        return registry.code_hash(registry.entry("method", "plain").owner)

    assert hash_with("A = 1") == hash_with("'Why.'\nA = 1") != hash_with("A = 20")


@pytest.mark.slow
def test_a_comment_in_every_source_file_changes_no_version(tmp_path):
    script = (
        "import json, mvbench; from mvbench.selection.registry import Registry; r = Registry();"
        "print(json.dumps([mvbench.__file__, [r.code_hash(e.owner) for k in ('method', 'metric') "
        "for e in r.entries(k).values()]]))"
    )
    for source in (ROOT / "mvbench", *ROOT.glob("plugins/mvbench_*")):
        shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("*.pyc"))
    for file in tmp_path.rglob("*.py"):
        file.write_bytes(b"# A comment.\n\n" + file.read_bytes() + b"\n# Another.\n")
    where, hashes = json.loads(
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    )
    registry = Registry()
    owners = [e.owner for kind in ("method", "metric") for e in registry.entries(kind).values()]
    assert Path(where).is_relative_to(tmp_path)
    assert hashes == [registry.code_hash(owner) for owner in owners]


def test_a_row_that_mixes_versions_is_marked_where_its_plugin_is_not_installed(bench):
    out = bench.folder / "out"
    for dataset in "abc":
        store_runs(out, dataset, {"x": [1, 2], "y": [5, 6]})
    store = Store(out)
    store.save(
        *(
            replace(
                r, edition="2", configuration=replace(r.configuration, code="2"), selected=now()
            )
            for r in store.records
            if (r.cell.dataset, r.cell.method) == ("c", "x")
        )
    )
    finished = bench.cli("report", "--out", "out", "--strict")
    assert finished.status == 1
    assert re.findall(r"(\w on \w) \(full profile\) was made by", finished.err) == [
        "x on a",
        "x on b",
    ]
    marks = mvbench.compare("x", "y", out).set_index("dataset")
    sign = set(marks["first marks"]["a"]) - set(marks["first marks"]["c"])
    assert len(sign) == 1
    assert sign <= set(marks["first marks"]["all datasets"])
    assert not sign & set("".join(marks["second marks"]))
    assert bench.cli("compare", "x", "y", "--out", "out", "--strict").status == 1


@pytest.mark.slow
def test_a_file_outside_the_plugins_folder_marks_its_cell_from_anywhere(bench, monkeypatch):
    _, members, statement = EDITS["a path as a parameter"]
    plugin = bench.plugin(EDITED.format(members=members, statement=statement))
    file = bench.write("private folder/weights.txt", "SHIFT = 1")
    bench.run("-d", "tiny", "-m", f"edited[file={file}]", "--seeds", 1)
    assert "private folder" not in bench.stored_text()
    monkeypatch.chdir(bench.folder.parent)
    report = ("report", "--out", bench.folder / "out", "--plugin", plugin, "--strict")
    assert bench.cli(*report).status == 0
    file.write_text("SHIFT = 2")
    assert bench.cli(*report).status == 1


@pytest.mark.slow
def test_each_version_of_a_module_that_is_loaded_by_name_keeps_its_runs(bench):
    name, members, statement = EDITS["import_module"]
    bench.plugin(EDITED.format(members=members, statement=statement))
    states = []
    for text in ("SHIFT = 1", "SHIFT = 1 / 0", "SHIFT = 1"):
        bench.write(name, text)
        states.append((bench.run(*GRID).out.count("now: 1."), *set(bench.results().status)))
    assert states == [(1, "ok"), (1, "failed"), (0, "ok")]
