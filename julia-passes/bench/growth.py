"""How time and memory grow with each shape of input. Also plots the times."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from forklib.build import Build
from forklib.packages import install_debian
from forklib.system import JOBS, Command

from . import _passes as passes
from ._measure import Cost, count_instructions, with_stack
from ._passes import Figures, Pass, total
from ._plot import Curve, plot
from ._shapes import SHAPES, Shape

SIZES = (1000, 3000, 10000, 30000)
COMPARED = (3000, 30000)
RUNS = 3
# Enough for any input, unless a pass recurses along it.
STACK_KILOBYTES = 256


@dataclass(frozen=True)
class _Growth:
    #: For each size, the passes' own time, and the memory of the process beyond that for N = 1.
    costs: Sequence[Cost]
    #: From the first of the compared sizes to the second.
    instructions: float
    verifier: float


def _times(opt: Command, pipeline: str, modules: Sequence[Path]) -> list[Sequence[Figures]]:
    """The runs of each module. The modules take turns."""
    rounds = [
        [Figures().add_run([*opt, f"-passes={pipeline}", module]) for module in modules]
        for _ in range(RUNS)
    ]
    return list(zip(*rounds, strict=True))


def _instructions(opt: Command, pipeline: str, module: Path) -> int:
    """What the passes add to a process that only reads the module."""
    commands = [
        [*opt, "--disable-verify", f"-passes={each}", module] for each in (pipeline, "no-op-module")
    ]
    with ThreadPoolExecutor(JOBS) as pool:
        whole, reading = pool.map(count_instructions, commands)
    return whole - reading


def _measure(opt: Command, shape: Shape, run: Sequence[Pass], scale: int) -> _Growth:
    pipeline = ",".join(each.ours for each in run)
    # Only jl-licm gets a smaller input, and the usual stack, for the sake of LoopInfo.
    timed = with_stack(STACK_KILOBYTES, opt) if scale == 1 else opt
    with tempfile.TemporaryDirectory() as scratch:
        modules = {n: shape.write(Path(scratch, f"{n}.ll"), n // scale or 1) for n in (1, *SIZES)}
        least, *costs = (
            Cost(
                min(total(figures.own, [each.our_class for each in run]) for figures in runs),
                max(figures.megabytes for figures in runs),
            )
            for runs in _times(timed, pipeline, list(modules.values()))
        )
        compared = [modules[n] for n in COMPARED]
        quick, slow = (
            min(total(figures.with_analyses, ["VerifierPass"]) for figures in runs)
            for runs in _times(opt, "function(verify)", compared)
        )
        few, many = (_instructions(opt, pipeline, module) for module in compared)
    added = [Cost(cost.seconds, cost.megabytes - least.megabytes) for cost in costs]
    return _Growth(added, many / few, slow / quick)


def report(build: Build) -> None:
    install_debian(["valgrind"])
    opt = passes.our_opt(build)
    print(f"LLVM {build.llvm}, best of {RUNS}, with {STACK_KILOBYTES} KB of stack")
    print(f"{'shape':20} {'N':>6} {'':19} {'10 N':>19}   time memory  instr verify")
    curves: dict[str, Curve] = {}

    def add(name: str, shape: Shape, run: Sequence[Pass], scale: int = 1) -> None:
        found = _measure(opt, shape, run, scale)
        costs = dict(zip(SIZES, found.costs, strict=True))
        curves[name] = [(n // scale, 1000 * cost.seconds) for n, cost in costs.items()]
        small, large = (costs[n] for n in COMPARED)
        # The memory and the instructions of the smaller input are mostly those of LoopInfo.
        memory = f"{large.megabytes / small.megabytes:6.1f}" if scale == 1 else ""
        instructions = f"{found.instructions:6.1f}" if scale == 1 else ""
        factors = f"{large.seconds / small.seconds:6.1f} {memory:6}"
        controls = f"{instructions:6} {found.verifier:6.1f}"
        print(
            f"{name:20} {COMPARED[0] // scale:6} {small} {large} {factors} {controls}", flush=True
        )

    for name, shape in SHAPES.items():
        if name == "deep-loops":
            # LoopInfo lists each block in every loop around it, which would take tens of gigabytes.
            add(name, shape, [each for each in shape.passes if each != passes.LICM])
            add(f"{name}, jl-licm", shape, [passes.LICM], scale=30)
        else:
            add(name, shape, shape.passes)

    path = build.directory / "growth.svg"
    path.write_text(plot("CPU milliseconds in the passes against N; dashed: linear growth", curves))
    print(f"the plot is in {path}")
