"""Instructions that llc executes for modules that are not Julia's, beside llc without the fork."""

import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from forklib.build import RELINKED, Build
from forklib.packages import install_debian
from forklib.system import JOBS, Command
from forklib.upstream_tests import llc_commands

from ._measure import count_instructions

SAMPLE = int(os.environ.get("JULIA_PASSES_BENCH_TESTS") or 30)


def _sample(build: Build, target: str) -> list[list[str]]:
    """The arguments of some tests that stock llc compiles."""
    tests = [[*options, str(path)] for path, options in llc_commands(build, target)]
    random.Random(1).shuffle(tests)
    chosen: list[list[str]] = []
    while len(chosen) < SAMPLE:
        arguments = ["-o", "-", *tests.pop()]
        command = [str(build.stock / "bin/llc"), *arguments]
        if not subprocess.run(command, capture_output=True, check=False).returncode:
            chosen.append(arguments)
    return chosen


def report(build: Build) -> None:
    install_debian(["valgrind"])
    # Debian's llc is linked dynamically, and so is no measure for ours.
    relinked = build.llvm == RELINKED
    build.make(["llc", "llc-unpatched"] if relinked else ["llc"])
    plain = build.tool("llc-unpatched") if relinked else build.stock / "bin/llc"
    ours = build.tool("llc")
    print(f"LLVM {build.llvm}, whole process under valgrind; what the fork adds to")
    print(f"{'':52} {'instructions':>14} {'no fork':>9} {'-julia-lower=off':>17}")

    def show(label: str, default: int, without: int, off: int) -> None:
        shares = f"{default / without - 1:9.3%} {default / off - 1:17.3%}"
        print(f"{label[:52]:52} {default:14,} {shares}", flush=True)

    commands: list[Command] = [[ours], [plain], [ours, "-julia-lower=off"]]

    def count(arguments: list[str]) -> list[int]:
        return [count_instructions([*command, *arguments]) for command in commands]

    for target in ("NVPTX", "AMDGPU"):
        tests, rows = _sample(build, target), []
        # A count does not depend on the load.
        with ThreadPoolExecutor(JOBS) as pool:
            for arguments, row in zip(tests, pool.map(count, tests), strict=True):
                show(f"{target}/{Path(arguments[-1]).name}", *row)
                rows.append(row)
        show(f"{target}, all", *map(sum, zip(*rows, strict=True)))
