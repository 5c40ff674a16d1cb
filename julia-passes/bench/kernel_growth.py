"""How the time of all of llc grows, from a Julia kernel to one of ten times its size."""

import os
import tempfile
from pathlib import Path

from forklib.build import Build
from forklib.julia import VERSIONS, find_julia
from forklib.system import PROJECT, run

from ._measure import compare

PROCESSORS = {"ptx": "sm_90", "gcn": "gfx90a"}
RUNS = 5


def report(build: Build) -> None:
    if not (julia := find_julia(VERSIONS[-1])):
        print(f"not measured: Julia {VERSIONS[-1]} is not to be had")
        return
    build.make(["llc"])
    capture = [str(julia), "--startup-file=no", "-O0", str(PROJECT / "examples/capture.jl")]
    print(f"LLVM {build.llvm}, best of {RUNS}")
    for form, processor in PROCESSORS.items():
        llc = [str(build.tool("llc")), f"-mcpu={processor}", "-o", os.devnull]
        with tempfile.TemporaryDirectory() as scratch:
            run([*capture, form, "native", scratch, Path(__file__).with_suffix(".jl")])
            # The names end in the size.
            modules = sorted(Path(scratch).iterdir())
            for pair in zip(modules[::2], modules[1::2], strict=True):
                small, large = compare([[*llc, module] for module in pair], RUNS)
                factor = large.seconds / small.seconds
                print(f"{processor:7} {pair[0].stem:15} {small} {large} {factor:6.1f}", flush=True)
