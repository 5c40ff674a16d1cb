"""How time and memory grow with each shape of input. Also plots the times."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from forklib.build import Build
from forklib.system import Command

from . import _passes as passes
from ._measure import Cost, with_stack
from ._passes import Figures, Pass, total
from ._plot import Curve, plot
from ._shapes import SHAPES, Shape

SIZES = (1000, 3000, 10000, 30000)
COMPARED = (3000, 30000)
RUNS = 3
# Enough for any input, unless a pass recurses along it.
STACK_KILOBYTES = 256


def _measure(opt: Command, shape: Shape, run: Sequence[Pass], sizes: Sequence[int]) -> list[Cost]:
    """The passes' own time, and the memory of the process beyond that for N = 1."""
    pipeline = ",".join(each.ours for each in run)
    with tempfile.TemporaryDirectory() as scratch:
        modules = [shape.write(Path(scratch, f"{n}.ll"), n) for n in (1, *sizes)]
        rounds = [
            [Figures().add_run([*opt, f"-passes={pipeline}", module]) for module in modules]
            for _ in range(RUNS)
        ]
    least, *costs = (
        Cost(
            min(total(figures.own, [each.our_class for each in run]) for figures in runs),
            max(figures.megabytes for figures in runs),
        )
        for runs in zip(*rounds, strict=True)
    )
    return [Cost(cost.seconds, cost.megabytes - least.megabytes) for cost in costs]


def report(build: Build) -> None:
    opt = passes.our_opt(build)
    small_stack = with_stack(STACK_KILOBYTES, opt)
    print(f"LLVM {build.llvm}, best of {RUNS}, with {STACK_KILOBYTES} KB of stack")
    print(f"{'shape':20} {'N':>6} {'':19} {'10 N':>19} {'time':>6} {'memory':>6}")
    curves: dict[str, Curve] = {}

    def add(name: str, shape: Shape, run: Sequence[Pass], command: Command, scale: int = 1) -> None:
        sizes = [n // scale for n in SIZES]
        costs = _measure(command, shape, run, sizes)
        curves[name] = [(n, 1000 * cost.seconds) for n, cost in zip(sizes, costs, strict=True)]
        small, large = (costs[SIZES.index(n)] for n in COMPARED)
        memory = f"{large.megabytes / small.megabytes:6.1f}" if scale == 1 else ""
        time = large.seconds / small.seconds
        print(
            f"{name:20} {COMPARED[0] // scale:6} {small} {large} {time:6.1f} {memory}", flush=True
        )

    for name, shape in SHAPES.items():
        if name == "deep-loops":
            # LoopInfo lists each block in every loop around it, which would take tens of gigabytes.
            add(name, shape, [each for each in shape.passes if each != passes.LICM], small_stack)
            add(f"{name}, jl-licm", shape, [passes.LICM], opt, scale=30)
        else:
            add(name, shape, shape.passes, small_stack)

    path = build.directory / "growth.svg"
    path.write_text(plot("CPU milliseconds in the passes against N; dashed: linear growth", curves))
    print(f"the plot is in {path}")
