"""The benchmarks behind `fork bench`.

Each module here whose name does not start with `_` is one. The first line of its docstring says
what it measures, and its `report(build)` builds what it needs and prints the figures.
"""

import importlib
import pkgutil
from collections.abc import Sequence

from forklib.build import Build
from forklib.system import ForkError

NAMES = sorted(
    module.name.replace("_", "-")
    for module in pkgutil.iter_modules(__path__)
    if not module.name.startswith("_")
)


def run_benchmarks(build: Build, names: Sequence[str]) -> None:
    """Runs the benchmarks of these names, or all."""
    for name in names:
        if name not in NAMES:
            raise ForkError(f"there is no benchmark {name}; there are {', '.join(NAMES)}")
    for name in names or NAMES:
        module = importlib.import_module(f".{name.replace('-', '_')}", __name__)
        print(f"== {name}: {(module.__doc__ or '').splitlines()[0]}", flush=True)
        module.report(build)
        print(flush=True)
