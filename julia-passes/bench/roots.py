"""Root placement with 10,000 roots, beside Julia's own passes, which take minutes."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from forklib.build import Build
from forklib.system import Command, run

from . import _passes as passes
from ._passes import Figures, total
from ._shapes import ROOTS, SHAPES

# As in safepoint_stress.jl.
N = 10000


def _memory_to_read(opt: Command, module: Path) -> float:
    return Figures().add_run([*opt, "-passes=no-op-module", module]).megabytes


def _measure(opt: Command, module: Path, classes: Mapping[str, str]) -> tuple[float, float, float]:
    """Seconds in the passes, peak megabytes, and those of them that the passes have added.

    `classes` maps each pass to its class.
    """
    found = Figures().add_run([*opt, f"-passes={','.join(classes)}", module])
    added = found.megabytes - _memory_to_read(opt, module)
    return total(found.with_analyses, list(classes.values())), found.megabytes, added


def report(build: Build) -> None:
    julia, their_opt = passes.their_opt()
    our_opt = passes.our_opt(build)
    stress = Path(julia.ask("Sys.BINDIR"), "../share/julia/test/llvmpasses/safepoint_stress.jl")
    print(f"{' and '.join(each.name for each in ROOTS)} on LLVM {build.llvm}")
    print(f"{'':32} {'Julia':>9} {'ours':>9} {'factor':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        modules = [Path(scratch, "safepoint_stress.ll")]
        modules[0].write_text(run([julia.executable, "--startup-file=no", stress]))
        for name in ("live-roots", "live-roots-cfg"):
            modules.append(SHAPES[name].write(Path(scratch, f"{name}.ll"), N))
        for module in modules:
            theirs = _measure(their_opt, module, {each.theirs: each.their_class for each in ROOTS})
            ours = _measure(our_opt, module, {each.ours: each.our_class for each in ROOTS})
            for unit, left, right in zip(("s", "MB in all", "MB added"), theirs, ours, strict=True):
                label = f"{module.stem}, {unit}"
                print(f"{label:32} {left:9.4g} {right:9.3g} {left / right:7.1f}", flush=True)
