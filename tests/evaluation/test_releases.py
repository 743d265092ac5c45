"""A published run belongs to its release."""

from dataclasses import replace

import pytest

import mvbench
from mvbench.store.editing import rewrite
from mvbench.store.folder import Store

SECOND = """
class Other(Tiny):
    name = "other"
    def load(self):
        return super().load().take(np.arange(3, 30))

class Moving(Base):
    name = "moving"
    def after(self, labels):
        return labels + {shift}

class Seen(mvbench.Study):
    name = "seen"
    datasets, methods = ["tiny"], ["moving"]
    def run(self, lab):
        [result] = lab.run([mvbench.study.Trial("tiny", "moving", 0)])
        Path("seen").write_text(str(result.labels.min()))
        return []

@mvbench.hookimpl
def mvbench_studies():
    return [Seen]
"""
REPORT = "report", "--out", "out", "--plugin", "mine.py", "--strict"


@pytest.mark.slow
def test_an_edit_neither_outdates_a_published_run_nor_is_mixed_with_it(bench):
    bench.plugin(SECOND.format(shift=10))
    bench.run("-d", "tiny", "-d", "other", "-m", "moving", "-m", "plain", "--seeds", 1)
    bench.plugin(SECOND.format(shift=200))
    assert bench.cli(*REPORT).status == 1

    rewrite(bench.folder / "out", lambda run: replace(run, release="0.1"))
    assert bench.cli(*REPORT).status == 0
    assert "belong to release 0.1" in (bench.folder / "out" / "index.html").read_text()
    study = bench.cli("study", "seen", "--stored", "--out", "out", "--plugin", "mine.py")
    assert "since release 0.1" in study.err
    assert (bench.folder / "seen").read_text() == "10"

    assert bench.trained("-d", "tiny", "-m", "moving", "--seeds", 1) == [("moving", 0)]
    assert "moving[release=0.1]" in (bench.folder / "out" / "README.md").read_text()
    both = mvbench.compare("moving", "plain", "out", plugins=["mine.py"])
    assert "other" not in set(both.dropna(subset="first").dataset)
    assert sum(bool(run.release) for run in Store(bench.folder / "out").records) >= 4
