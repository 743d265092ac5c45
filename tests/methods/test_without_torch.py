"""torch takes seconds to load, so only a fit that needs it may."""

import subprocess
import sys

import pytest

PROGRAM = """
import pickle, sys
import numpy as np
import mvbench
from mvbench.cli import app
from mvbench.execution.isolation import after_import
from mvbench_methods import mvbench_methods

def without_torch(what):
    assert "torch" not in sys.modules, what

for command in (["list", "methods"], ["describe", "breast-cancer"]):
    assert not app(command, standalone_mode=False)
    without_torch(command)

shape = mvbench.DataShape(60, (8, 6), 3)
views = [np.random.RandomState(0).rand(60, width) for width in shape.view_dims]
for owner in mvbench_methods():
    model = owner(**owner.quick_params)
    model = pickle.loads(pickle.dumps(model))
    model.memory_bytes(shape), model.remark(shape), model.precision_in_use(), model.shares_seeds()
    if not isinstance(model, mvbench.Network):
        after_import(owner, "cpu")
        model.fit_predict(views)
    without_torch(owner.name)

mvbench.cluster(views, 3)
without_torch("cluster")

after_import(type(mvbench.get_method("dcca")), "cpu")
assert "torch" in sys.modules, "a worker must load torch before it seeds a deep method"
"""


@pytest.mark.slow
def test_listing_describing_planning_and_fitting_without_a_network(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "lsgmc+" in done.stdout
