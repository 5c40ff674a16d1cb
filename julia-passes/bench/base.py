"""CPU time on methods of Base, and the code that is left, beside Julia's own passes."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from forklib.build import Build
from forklib.oracle import TLS_OFFSET
from forklib.system import Command, run

from . import _passes as passes
from ._passes import JULIA, Figures, Pass, total

METHODS = int(os.environ.get("JULIA_PASSES_BENCH_METHODS") or 3000)
# The two sides take turns after this many modules, so that both meet the same load.
TURN = 250

_NO_LOWERING = "no_lower_intrinsics;no_cleanup"
_NO_LOOPS = (
    "no_enable_loop_optimizations;no_enable_scalar_optimizations;no_enable_vector_pipeline;"
    + _NO_LOWERING
)
_UP_TO_ROOTS = (passes.HANDLERS, passes.VERIFIER, passes.REMOVE_NI, passes.LATE)
# Options that stop Julia's pipeline, and the passes that are given what it has made so far.
_STAGES: Sequence[tuple[str | None, Sequence[Pass]]] = (
    (None, [passes.PROPAGATE]),
    (f"no_enable_early_optimizations;{_NO_LOOPS}", [passes.ALLOC_OPT, passes.CPU_FEATURES]),
    (_NO_LOOPS, [passes.SIMD_LOOP, passes.LICM]),
    (_NO_LOWERING, [*_UP_TO_ROOTS, passes.FINAL, passes.PTLS, passes.ADDRSPACES, passes.FLOAT16]),
)
_PASSES = [each for _, stage in _STAGES for each in stage]
# Our pipeline does the work of this pass first. Julia has nothing like it.
_CHECKS, _CHECKS_CLASS = "jl-verify-dialect", "julia::VerifyDialectPass"
_OUR_OPTIONS = f"julia={JULIA};tls-offset={TLS_OFFSET}"


class _Comparison:
    """Each pair of figures has Julia's first."""

    def __init__(self, their_opt: Command, our_opt: Command) -> None:
        self._their_opt, self._our_opt = [*their_opt, "--boot-julia"], our_opt
        self.alone = (Figures(), Figures())
        self.pipeline = (Figures(), Figures())
        self.left = (Figures(), Figures())
        self.checks = Figures()

    def _add_passes(self, modules: Sequence[Path], scratch: Path) -> None:
        """Each of Julia's passes makes the input of the next, for both sides."""
        results = [scratch / module.name for module in modules]
        write: Command = [*self._their_opt, "--out-dir", scratch]
        for options, stage in _STAGES:
            if options:
                run([*write, f"-passes=julia<level=2;{options}>", *modules])
            inputs = results if options else modules
            for each in stage:
                rest: Command = [*(["--count-gc"] if each == passes.LATE else []), *inputs]
                self.alone[1].add_run([*self._our_opt, f"-passes={each.ours}", *rest])
                self.alone[0].add_run([*write, f"-passes={each.theirs}", *rest])

    def _add_pipelines(
        self, figures: tuple[Figures, Figures], theirs: str, ours: str, arguments: Command
    ) -> None:
        figures[0].add_run([*self._their_opt, f"-passes={theirs}", *arguments])
        figures[1].add_run([*self._our_opt, f"-passes={ours}", *arguments])

    def add(self, modules: Sequence[Path]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            self._add_passes(modules, Path(scratch))
        self.checks.add_run([*self._our_opt, f"-passes={_CHECKS}<julia={JULIA}>", *modules])
        self._add_pipelines(
            self.pipeline, "julia<level=2>", f"julia<level=2;{_OUR_OPTIONS}>", modules
        )
        theirs = [f"julia<level=2;{_NO_LOWERING}>", *(each.theirs for each in _UP_TO_ROOTS)]
        ours = [f"julia<level=2;{_NO_LOWERING};{_OUR_OPTIONS}>"]
        ours += (each.ours for each in _UP_TO_ROOTS)
        self._add_pipelines(self.left, ",".join(theirs), ",".join(ours), ["--count-gc", *modules])


def _columns(theirs: float, ours: float, form: str = "9.1f") -> str:
    return f"{theirs:{form}} {ours:{form}} {ours / theirs:6.2f}"


def _milliseconds(figures: tuple[Figures, Figures], some: Sequence[Pass]) -> str:
    theirs = total(figures[0].with_analyses, [each.their_class for each in some])
    ours = total(figures[1].with_analyses, [each.our_class for each in some])
    return _columns(1000 * theirs, 1000 * ours)


def _counts(figures: tuple[Figures, Figures], what: str) -> str:
    return _columns(figures[0].counts[what], figures[1].counts[what], "9")


def report(build: Build) -> None:
    julia, their_opt = passes.their_opt()
    modules = julia.dump_methods(METHODS, seed=1, batch=1)
    found = _Comparison(their_opt, passes.our_opt(build))
    for first in range(0, len(modules), TURN):
        found.add(modules[first : first + TURN])

    heading = f"{'Julia':>9} {'ours':>9} {'ratio':>6}"
    print(f"{METHODS} methods of Julia {JULIA}, a module each; ours on LLVM {build.llvm}")
    print(f"{'':26} {'on the same input':>26} {'inside julia<level=2>':>26}")
    print(f"{'ms':26} {heading} {heading}")
    for name, some in [*((each.name, [each]) for each in _PASSES), ("all of these", _PASSES)]:
        print(f"{name:26} {_milliseconds(found.alone, some)} {_milliseconds(found.pipeline, some)}")
    checks = total(found.checks.with_analyses, [_CHECKS_CLASS])
    print(f"{_CHECKS:36} {1000 * checks:9.1f}")
    whole = (1000 * sum(side.with_analyses.values()) for side in found.pipeline)
    print(f"{'the whole pipeline':53} {_columns(next(whole), next(whole))}")
    for what in found.left[0].counts:
        print(f"{what:26} {_counts(found.alone, what)} {_counts(found.left, what)}")
