"""Root placement with 10,000 roots, beside Julia's own passes, which take minutes."""

import tempfile
from pathlib import Path

from forklib.build import Build
from forklib.system import run

from . import _passes as passes
from ._measure import Cost
from ._passes import Figures, total
from ._shapes import ROOTS, SHAPES

# As in safepoint_stress.jl.
N = 10000


def report(build: Build) -> None:
    julia, their_opt = passes.their_opt()
    our_opt = passes.our_opt(build)
    stress = Path(julia.ask("Sys.BINDIR"), "../share/julia/test/llvmpasses/safepoint_stress.jl")
    their_passes = f"-passes={','.join(each.theirs for each in ROOTS)}"
    our_passes = f"-passes={','.join(each.ours for each in ROOTS)}"
    print(f"Time of {' and '.join(each.name for each in ROOTS)}, memory of the whole process")
    print(f"{'':20} {'Julia':>20} {f'ours, LLVM {build.llvm}':>19} {'faster':>7} {'smaller':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        modules = [Path(scratch, "safepoint_stress.ll")]
        modules[0].write_text(run([julia.executable, "--startup-file=no", stress]))
        for name in ("live-roots", "live-roots-cfg"):
            modules.append(SHAPES[name].write(Path(scratch, f"{name}.ll"), N))
        for module in modules:
            found = Figures().add_run([*their_opt, their_passes, module])
            seconds = total(found.with_analyses, [each.their_class for each in ROOTS])
            theirs = Cost(seconds, found.megabytes)
            found = Figures().add_run([*our_opt, our_passes, module])
            seconds = total(found.with_analyses, [each.our_class for each in ROOTS])
            ours = Cost(seconds, found.megabytes)
            ratios = (
                f"{theirs.seconds / ours.seconds:7.0f} {theirs.megabytes / ours.megabytes:7.1f}"
            )
            print(f"{module.stem:20} {theirs!s:>20} {ours} {ratios}", flush=True)
