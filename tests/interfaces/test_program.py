"""A method that is another program."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from scipy import sparse
from scipy.io import loadmat
from sklearn.base import clone

import mvbench
from mvbench.interfaces.commands import filled, read_answer, scripts
from mvbench.interfaces.view_files import write_views
from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.testing import check_method
from tests.support.bench import has_ended
from tests.support.programs import PLUGIN, SCRIPT, write_program

EXAMPLES = Path(__file__).parents[2] / "plugins" / "example" / "programs"
ABSENT = """
class Absent(mvbench.Program):
    name, command = "absent", ["no-such-octave", "{views}", "{labels}"]
"""


@pytest.mark.slow
def test_runs_sweeps_and_faults_of_a_program(bench):
    write_program(bench)
    modes = "plain|coarse", "fails", "short", "hoards"
    methods = (f"-mcut[mode={mode}]" for mode in modes)
    finished = bench.run("-d", "tiny", *methods, "--seeds", 1, "--memory", 0.4)
    failed, hoards, fine, coarse, short = (record.outcome for record in bench.records())

    data = mvbench.load_dataset("tiny", plugins=["mine.py"])
    thirds = (data.views[0] @ [1, -1, 0, 0]).argsort().argsort() // 10 + 1
    assert (fine.labels.tolist(), set(coarse.labels)) == (thirds.tolist(), {1, 2})
    assert failed.reason.endswith("exited with status 1: the licence server is down")
    assert failed.stderr == "the licence server is down"
    assert short.reason == "{labels} has 29 lines, not one for each of the 30 samples"
    assert (finished.status, short.status, short.labels) == (1, "failed", None)
    rows = bench.results().query("method == 'cut[mode=short]'")
    assert (set(rows.status), rows.value.count()) == ({"failed"}, 0)
    assert f"cut[mode=short] – failed: {short.reason}\n" in finished.out
    assert "Traceback (" not in finished.out + finished.err
    assert "took over 0.4 GB" in hoards.reason
    assert_nothing_is_left(bench.folder / "hoards.log")

    assert bench.trained("-d", "tiny", "-mcut[mode=plain|coarse]", "--seeds", 1) == []
    bench.write("cut.py", SCRIPT + "changed = True\n")
    assert bench.cli("report", "--out", "out", "--plugin", "mine.py", "--strict").status == 1


def assert_nothing_is_left(log):
    pid, views = log.read_text().split(" ", 1)
    assert all(has_ended(p) for p in psutil.process_iter() if p.pid == int(pid))
    assert not Path(views).parent.exists()


@pytest.mark.slow
def test_a_program_that_hangs_ends_and_leaves_no_files(bench):
    write_program(bench)
    bench.run("-d", "tiny", "-mcut[mode=hangs]", "--seeds", 1, "--timeout", 2)
    [record] = bench.records()
    assert (record.outcome.status, record.outcome.stderr) == ("timeout", "started")
    assert_nothing_is_left(bench.folder / "hangs.log")


@pytest.mark.slow
def test_a_program_is_tuned_and_gets_shuffled_views_and_nothing_else(bench):
    write_program(bench)
    spy = "import shutil; shutil.copytree(os.path.dirname(views), 'seen', dirs_exist_ok=True)\n"
    spy = f"if mode == ['plain']: {spy}"
    bench.write("cut.py", SCRIPT.replace("ranked = ", f"{spy}ranked = "))
    table = mvbench.tune("cut", "tiny", trials=2, out="out", plugins=["mine.py"], jobs=1)
    assert (set(table.status), set(table.trial)) == ({"ok"}, {0, 1})
    assert '"mode": "coarse"' in table.params.iloc[-1].replace('":"', '": "')

    seen = sorted(file for file in (bench.folder / "seen").rglob("*") if file.is_file())
    data = mvbench.load_dataset("tiny", plugins=["mine.py"])
    order = np.random.RandomState(0).permutation(30)
    assert [file.name for file in seen] == ["view_0.csv", "view_1.csv"]
    for file, view in zip(seen, data.views, strict=True):
        assert np.array_equal(np.loadtxt(file, delimiter=","), view[order])


def test_check_holds_a_program_to_the_contract(bench):
    write_program(bench)
    check_method("cut", plugins=["mine.py"])
    trivial = SCRIPT.replace("x in first]\nif", "x in [first[0]] * len(first)]\nif")
    bench.write("cut.py", trivial)
    with pytest.raises(AssertionError, match="easy clusters: it missed 3"):
        check_method("cut", plugins=["mine.py"])


def test_a_missing_executable_is_one_line_and_stores_nothing(bench):
    bench.plugin(ABSENT)
    tune = ("tune", "--plugin", "mine.py", "--out", "out")
    for command in (bench.run_arguments("-m", "plain"), tune):
        finished = bench.cli(*command, "-d", "tiny", "-m", "absent")
        assert (finished.status, len(finished.err.splitlines())) == (2, 1)
        assert "absent cannot run: no-such-octave is not on the PATH" in finished.err
    assert not (bench.folder / "out").exists()

    everyone = bench.run("-d", "tiny", "--dry-run", "--device", "cpu")
    assert "no-such-octave is not on the PATH" in everyone.err
    assert ("plain" in everyone.out, "absent" in everyone.out) == (True, False)


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ('command = "octave mine.m {labels}"', "a list of texts"),
        ('command = ["sh", "{view}", "{labels}"]', "Did you mean 'views'?"),
        ('command = ["sh", "{views}"]', "lacks {labels}"),
        ('command, format = ["sh", "{labels}"], "matlab"', "Did you mean 'mat'?"),
        ('command = ["./mine.py", "{labels}"]', "mine.py is not executable"),
        ('command = ["./built", "{labels}"]', "built does not exist"),
    ],
)
def test_a_command_that_cannot_work_is_refused_before_any_work(bench, declared, message):
    bench.plugin(f"class Odd(mvbench.Program):\n    name = 'odd'\n    {declared}\n")
    finished = bench.run("-d", "tiny", "-m", "odd")
    assert (finished.status, len(finished.err.splitlines())) == (2, 1)
    assert message in finished.err
    assert not (bench.folder / "out").exists()


def test_the_command_the_format_and_the_script_are_its_version(bench):
    def version(folder, plugin=PLUGIN, script=SCRIPT):
        bench.write(f"{folder}/cut.py", script)
        file = bench.plugin(plugin, name=f"{folder}/mine.py")
        return choose_method("cut", Registry([file])).version

    assert version("a") == version("b", script=f"{SCRIPT}# a comment\n")
    changed = {
        version("a"),
        version("a", script=SCRIPT.replace("+ 1", "+ 2")),
        version("a", PLUGIN.replace('"csv"', '"npz"')),
        version("a", PLUGIN.replace('"-S", ', "")),
    }
    assert len(changed) == 4


@pytest.mark.slow
def test_a_script_that_is_edited_while_its_grid_runs_stores_no_result(bench):
    write_program(bench)
    bench.write("cut.py", f"{SCRIPT}print('edited = 1', file=open(__file__, 'a'))\n")
    bench.run("-d", "tiny", "-m", "cut")
    first, second = (record.outcome for record in bench.records())
    assert (first.status, second.status) == ("ok", "failed")
    assert "edited while the grid ran" in second.reason


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["octave", "mine.m", "{views}"], ["mine.m"]),
        (["matlab", "-batch", "mine('{views}')", "-logfile", "out.log"], ["mine.m"]),
        (["Rscript", "-e", "source('my lib/a.R')", "my lib/a.R"], ["my lib/a.R"]),
        (["./built", "--config=c.yaml", "x" * 5000], ["built", "c.yaml"]),
        (["built", "{mine}"], []),
    ],
)
def test_the_files_that_a_command_names(bench, command, expected):
    for name in ("mine.m", "out.log", "my lib/a.R", "built", "c.yaml"):
        bench.write(name, "")
    owner = type("Mine", (mvbench.Program,), {"command": command, "__module__": "notebook"})
    assert sorted(scripts(owner)) == expected


def test_placeholders_become_single_arguments_and_other_braces_stay():
    values = {"views": Path("/a b/v.mat"), "on": True, "k": None, "sizes": (1, 2), "w": "{on}; x"}
    command = ["{views}", "f(X{1}, {sizes}, {on}){ {{k}} }", "--k={k}", "{w}"]
    expected = ["/a b/v.mat", "f(X{1}, 1,2, true){ {k} }", "--k=none", "{on}; x"]
    assert filled(command, values) == expected


def test_a_constructor_need_not_name_what_the_harness_supplies(tmp_path):
    code = "import json, sys; json.dump(sys.argv[3:], open(sys.argv[1], 'w'));"
    code += "open(sys.argv[2], 'w').write('1\\n2')"

    class Mine(mvbench.Program):
        command = [sys.executable, "-Sc", code, "{to}", "{labels}", "{n_clusters}", "{seed}"]

        def __init__(self, to="", **others):
            super().__init__(**others)
            self.to = to

    method = clone(Mine(str(tmp_path / "seen"), n_clusters=2)).set_params(random_state=7)
    assert method.fit_predict([np.eye(2)]).tolist() == [1, 2]
    assert json.loads((tmp_path / "seen").read_text()) == ["2", "7"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ufeff 1.0000000e+00\r\n-1\r\n3\r\n\r\n", None),
        ('"1"\n"-1"\n"3"\n', None),
        ("x\n1\n-1\n3\n", "line 1 of {labels} is 'x'"),
        ("1,-1,3\n", "one whole number per line"),
        ("1\nNaN\n3\n", "line 2"),
        ("1\n0.5\n3\n", "line 2"),
        ("", "has 0 lines"),
    ],
)
def test_an_answer_is_one_whole_number_per_line(tmp_path, text, message):
    (file := tmp_path / "labels.txt").write_text(text, encoding="utf-8")
    if message is None:
        assert read_answer(file, 3).tolist() == [1, -1, 3]
    else:
        with pytest.raises(mvbench.MvbenchError, match=message):
            read_answer(file, 3)


def test_the_layout_of_the_views(tmp_path):
    views = [np.arange(6.0).reshape(3, 2) / 7, sparse.csr_matrix(np.eye(3, 2))]
    write_views(tmp_path / "v.mat", "mat", views)
    write_views(tmp_path / "v.npz", "npz", views)
    mat, npz = loadmat(tmp_path / "v.mat"), dict(np.load(tmp_path / "v.npz"))
    assert ([name for name in mat if name[0] != "_"], list(npz)) == (["X"], ["view_0", "view_1"])
    assert mat["X"].shape == (1, 2)
    assert mat["X"][0, 0].tolist() == npz["view_0"].tolist() == views[0].tolist()
    assert mat["X"][0, 1].toarray().tolist() == npz["view_1"].tolist() == np.eye(3, 2).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "needs"), [("example-octave", "octave"), ("example-r", "Rscript")]
)
def test_the_examples_keep_the_contract(name, needs):
    if not shutil.which(needs):
        pytest.skip(f"needs {needs}")
    check_method(name, plugins=[EXAMPLES])
