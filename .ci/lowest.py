"""Write the lowest versions that pyproject.toml allows to a file of constraints for pip."""

import os
import sys
import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = (own for name, own in project["optional-dependencies"].items() if name != "dev")
pins = [bound.replace(">=", "==") for bound in chain(project["dependencies"], *extras)]
if os.environ.get("MVBENCH_TORCH"):
    pins = [pin for pin in pins if not pin.startswith("torch==")]
Path(sys.argv[1]).write_text("\n".join(pins) + "\n", encoding="utf-8")
