"""Say what this machine has, and fail if a run could not use the device."""

import argparse
import sys
from contextlib import closing

from mvbench.errors import MvbenchError
from mvbench.execution.pools import conditions_for, open_pool
from mvbench.provenance import machine
from mvbench.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser("python -m maintenance.device", description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    settings = Settings(device=parser.parse_args().device)
    print(", ".join(f"{name} {version}" for name, version in machine.versions("").items()))
    try:
        with closing(open_pool(settings)) as pool:
            print(machine.hardware(conditions_for(settings, pool).device))
    except MvbenchError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
