"""Compares the passes that test_differential.py leaves, and whole pipelines, with Julia's.

A single pass must agree instruction by instruction, as lowerings.py defines it. Whole pipelines
cannot, since LLVM's own passes are of different versions. They must agree in the functions and
calls that they leave, and nearly in the work for the collector.
"""

import dataclasses
import math
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import ir
import julias
from comparison import Comparison
from lowerings import Pass, differences, forget_poison, retype_constant_geps
from support import BUILDS, output_of

_ACCESS = re.compile(r"^ .* (?:load |store |atomicrmw |cmpxchg |@llvm\.mem).*", re.M)
_ALLOCATORS = re.compile(r"call .*@ijl_gc_(?:(?:pool|small|big)_alloc|alloc_typed)\(")
_FRAME = re.compile(r"%gcframe\d* = alloca (?:\[(\d+) x |ptr.*, i\d+ (\d+))")


def lifts_more(theirs: str, ours: str) -> bool:
    """Julia gives up on some addresses, such as a merge of nulls."""

    def special(function: str) -> int:
        return "".join(_ACCESS.findall(function)).count(" addrspace(11)")

    return special(ours) < special(theirs)


def allocates_less(theirs: str, ours: str) -> bool:
    return ours.count("@julia.gc_alloc_obj(") < theirs.count("@julia.gc_alloc_obj(")


def unlocate_allocas(function: str) -> str:
    """Julia 1.10 gives the alloca of an object no debug location."""
    return re.sub(r"(= alloca .*), !dbg \S+", r"\1", function)


def hoists_less(theirs: str, ours: str) -> bool:
    """A barrier or a thrown object may stay in its loop, and an exit may get no preserve end."""

    def instructions(function: str) -> Counter[str]:
        lines = re.sub(r".*@llvm\.(?:memset|julia\.gc_preserve_end).*", "", function)
        return Counter(re.findall(r"^ +(?:%\S+ = )?(\w+)", lines, re.M))

    end = "@llvm.julia.gc_preserve_end("
    has_cause = "@julia.write_barrier(" in ours or "@julia.except_enter(" in ours
    has_cause |= ours.count(end) < theirs.count(end)
    return has_cause and instructions(theirs) == instructions(ours)


def forget_trampoline_convention(function: str) -> str:
    """A trampoline of Julia 1.12 calls on without the convention and the attributes."""
    if ".autoinit_trampoline" not in function.partition("\n")[0]:
        return function
    call = r"tail call .*?(%\S+)\((.*)\)(?: \{.*\})?$"
    return re.sub(call, lambda c: c[1] + " ".join(re.findall(r"%\w+", c[2])), function, flags=re.M)


EARLY = "lower-expect,PropagateJuliaAddrspaces,dce,simplifycfg,sroa,instsimplify,early-cse"
LOOPS = f"{EARLY},AllocOpt,sroa,simplifycfg,loop-mssa(loop-rotate,licm),loop-simplify,lcssa"

# Each pass, after those of Julia's that roughly precede it in the pipeline.
FUNCTION_PASSES = {
    "lower-expect": (
        Pass("GCInvariantVerifier", "jl-gc-invariant-verifier"),
        Pass("PropagateJuliaAddrspaces", "jl-propagate-addrspaces", excuse=lifts_more),
        Pass(
            "RemoveAddrspaces",
            "jl-remove-all-addrspaces",
            erase=[forget_poison],
            amend=[retype_constant_geps],
        ),
    ),
    EARLY: (Pass("AllocOpt", "jl-alloc-opt", erase=[unlocate_allocas], excuse=allocates_less),),
    LOOPS: (
        Pass("LowerSIMDLoop", "jl-lower-simdloop"),
        Pass("JuliaLICM", "jl-licm", excuse=hoists_less),
        Pass("CombineMulAdd", "jl-combine-muladd"),
        Pass("DemoteFloat16", "jl-demote-float16"),
    ),
}
# The first gives each function a processor, so the second does not depend on this machine's.
IMAGE_PASSES = (
    Pass("JuliaMultiVersioning", "jl-multiversioning", erase=[forget_trampoline_convention]),
    Pass("CPUFeatures", "jl-cpu-features"),
)
# Julia 1.12 has no CombineMulAdd, and leaves Float16 to the back end.
ABSENT = {("1.12.5", "CombineMulAdd")}
IDLE = {("1.12.5", "DemoteFloat16"), *((v, "GCInvariantVerifier") for v in julias.VERSIONS)}


@dataclasses.dataclass
class Summary:
    """What of lowered modules should not depend on the version of LLVM."""

    # The functions that each one calls by name. Those that throw are left out, since LLVM may or
    # may not prove a check needless.
    callees: dict[str, set[str]] = dataclasses.field(default_factory=dict)
    allocations: int = 0
    frame_words: int = 0

    def add(self, module: str) -> None:
        for name, function in ir.functions(module).items():
            blocks = (block for block in function.split("\n\n") if "\n  unreachable" not in block)
            callees = map(ir.callee, "\n".join(blocks).splitlines())
            self.callees[name] = {c for c in callees if re.match(r"@(?!llvm\.)", c)}
        self.allocations += len(_ALLOCATORS.findall(module))
        self.frame_words += sum(int(array or count) for array, count in _FRAME.findall(module))


class Optimizations(Comparison):
    def inputs(self, julia: julias.Julia) -> list[Path]:
        return [julia.chosen(), *(julia.methods() if julias.IS_LONG_RUN else ())]

    def check_pass(self, julia: julias.Julia, compared: Pass, inputs: Sequence[Path]) -> list[Path]:
        """Returns Julia's results."""
        outputs = self.run_theirs(julia, compared.theirs, inputs)
        passes = f"{compared.ours}<julia={julia.version}>"
        strict = dataclasses.replace(compared, excuse=None)
        for build in BUILDS:
            with self.subTest(compared.ours, llvm=build.llvm):
                found, excused = [], 0
                # The comparison must notice if the pass is left out.
                is_noticed = (julia.version, compared.theirs) in IDLE
                for before, after in zip(inputs, outputs, strict=True):
                    theirs, ours = self.run_ours(build, after), self.run_ours(build, before, passes)
                    if count := len(list(differences(strict, theirs, ours))):
                        found += differences(compared, theirs, ours)
                        excused += count
                    is_noticed = is_noticed or any(
                        differences(strict, theirs, self.run_ours(build, before))
                    )
                self.assertEqual(len(found), 0, "\n" + "\n".join(found[:8]))
                self.assertTrue(is_noticed, "the pass has nothing to do")
                if excused:
                    where = f"Julia {julia.version}, LLVM {build.llvm}, {compared.ours}"
                    print(f"{where}: {excused} functions differ as documented", file=sys.stderr)
        return outputs

    def check_passes(self, julia: julias.Julia) -> None:
        for preparation, passes in FUNCTION_PASSES.items():
            inputs = [julia.cases(), *self.inputs(julia)]
            inputs = self.run_theirs(julia, f"function({preparation})", inputs)
            for compared in passes:
                if (julia.version, compared.theirs) not in ABSENT:
                    self.check_pass(julia, compared, inputs)
        inputs = [julia.chosen("image.bc")]
        for compared in IMAGE_PASSES:
            inputs = self.check_pass(julia, compared, inputs)

    def check_pipeline(self, julia: julias.Julia, level: int) -> None:
        inputs = self.inputs(julia)
        outputs = self.run_theirs(julia, f"julia<level={level}>", inputs, "--boot-julia")
        theirs = Summary()
        for output in outputs:
            theirs.add(self.run_ours(BUILDS[-1], output))
        for build in BUILDS:
            with self.subTest(level=level, llvm=build.llvm):
                # Julia compiles for this processor.
                command = [build.tool("jlopt"), "-S", "-mcpu=native"]
                command.append(f"-passes=julia<level={level};verify_roots;{julia.options()}>")
                ours = Summary()
                for path in inputs:
                    ours.add(output_of(*command, path))
                where = f"Julia {julia.version}, LLVM {build.llvm}, level {level}"
                self.check_summaries(where, theirs, ours, slack=0.02 if level else 0)

    def check_summaries(self, where: str, theirs: Summary, ours: Summary, slack: float) -> None:
        self.assertEqual(ours.callees.keys(), theirs.callees.keys())
        others = {name for name, calls in ours.callees.items() if calls != theirs.callees[name]}
        print(
            f"{where}: other callees in {len(others)} of {len(ours.callees)} functions, "
            f"allocations {ours.allocations} / {theirs.allocations}, "
            f"words of frames {ours.frame_words} / {theirs.frame_words}",
            file=sys.stderr,
        )
        self.assertGreater(min(theirs.allocations, theirs.frame_words), 0)
        self.assertLessEqual(len(others), slack * len(ours.callees), others)
        self.assertLessEqual(ours.allocations, math.ceil((1 + slack) * theirs.allocations))
        self.assertLessEqual(ours.frame_words, math.ceil((1 + slack) * theirs.frame_words))

    def check(self, julia: julias.Julia) -> None:
        self.check_passes(julia)
        for level in range(4):
            self.check_pipeline(julia, level)

    def test_julia_1_10(self) -> None:
        self.check(julias.pinned("1.10.4"))

    def test_julia_1_12(self) -> None:
        self.check(julias.pinned("1.12.5"))
