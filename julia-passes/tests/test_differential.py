"""Compares our lowering passes with Julia's own, one pass at a time and on the same input.

Julia's pipeline prepares the input of the first pass, and each of Julia's passes that of the next.
One opt prints both results, and lowerings.py compares them.
"""

import re
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import ir
import julias
import lost_roots
from comparison import Comparison
from lowerings import FRAME, LATE, LOWERINGS, SLOT, Pass, differences
from support import BUILDS, attempt, output_of

from forklib.build import Build

_ALLOCATION = re.compile(r"call .*@julia\.gc_alloc_obj\(")
# Roughly what precedes the allocation optimization in Julia's pipeline.
BEFORE_ALLOC_OPT = (
    "function(lower-expect,PropagateJuliaAddrspaces,dce,simplifycfg,sroa,instsimplify,"
    "jump-threading,early-cse)"
)


# The faults of Julia's root placement that ours does not have, as jl-verify-roots reports them.
_FAULT = re.compile(r"a GC root is \w+ in function (.*)\n((?s:.*?))(?=^a GC root is |\Z)", re.M)
_FINDING = re.compile(
    r"(?:has no root|may follow)(?s:.*?)(?=^.*(?:has no root|may follow)|\Z)", re.M
)
_KNOWN_FAULT = re.compile(
    r"@ijl_bounds_error_unboxed_int\(|an undefined pointer"
    r"|it comes from\n.* = load (?:atomic )?ptr addrspace\(10\), ptr %"
)


def without(module: str, names: Collection[str]) -> str:
    """`module` with nothing in the bodies of the functions `names`."""

    def empty(found: re.Match[str]) -> str:
        header = found[0].partition("\n")[0]
        return f"{header}\n  unreachable\n}}" if found[1].strip('"') in names else found[0]

    return ir.FUNCTION.sub(empty, module) if names else module


def frame_costs(module):
    """Counts slots, and the stores of other values than null to them."""
    costs = Counter()
    for function in ir.functions(module).values():
        if frame := FRAME.search(function):
            slots = dict(SLOT.findall(function))
            stores = re.findall(rf"^  store (.*), ptr (%{ir.NAME}),", function, re.M)
            costs["slots"] += int(frame[1])
            costs["root stores"] += sum(
                address in slots and not value.endswith(" null") for value, address in stores
            )
    return costs


class Differential(Comparison):
    def setUp(self) -> None:
        super().setUp()
        # The functions of each file in which Julia's root placement has made a known fault.
        self.faulty: dict[Path, set[str]] = {}

    def prepare(self, julia, level, inputs):
        # Julia 1.10 has no option to leave out the cleanup.
        gates = "no_lower_intrinsics" + ("" if julia.version == "1.10.4" else ";no_cleanup")
        return self.run_theirs(julia, f"julia<level={level};{gates}>", inputs, "--boot-julia")

    def check_roots(
        self, julia: julias.Julia, build: Build, module: Path, passes: str = "verify"
    ) -> tuple[str, set[str]]:
        """Returns the text after `passes`, and the functions with a known fault of Julia's."""
        check = f"-passes={passes},jl-verify-roots<julia={julia.version}>"
        done = attempt(build.tool("opt"), "-S", check, module)
        if done.returncode == 0:
            return done.stdout.partition("\n")[2], set()
        faults = dict(_FAULT.findall(done.stderr))
        self.assertTrue(faults, done.stderr)
        for text in faults.values():
            findings = _FINDING.findall(text)
            self.assertTrue(findings and all(map(_KNOWN_FAULT.search, findings)), text)
        return self.run_ours(build, module, passes), set(faults)

    def results(self, julia, build, lowering, inputs, outputs):
        """Yields the text of Julia's result and of ours, for each input."""
        passes = f"{lowering.ours}<julia={julia.version};{lowering.options}>"
        for before, after in zip(inputs, outputs, strict=True):
            if not lowering.has_frames:
                yield self.run_ours(build, after), self.run_ours(build, before, passes)
                continue
            theirs, faulty = self.check_roots(julia, build, after)
            if lowering is not LATE:
                # Both start from Julia's frames.
                ours, inherited = self.check_roots(julia, build, before, passes)
                self.assertEqual(inherited, faulty)
                yield theirs, ours
                continue
            self.faulty[after] = faulty
            ours = self.run_ours(build, before, f"{passes},jl-verify-roots<julia={julia.version}>")
            yield without(theirs, faulty), without(ours, faulty)

    def check_lost_roots(self, julia, where, outputs):
        """Deletes the root stores of Julia's results, one at a time."""
        counts, build = Counter(), BUILDS[-1]
        for output in outputs:
            module = output_of(build.tool("opt"), "-S", "-strip-debug", output)
            module = without(module, self.faulty.get(output, ()))
            counts += lost_roots.count_rejections(build, module, f"julia={julia.version}")
        print(f"{where}: deleted root stores: {dict(counts)}", file=sys.stderr)
        faulty = sorted(name for output in outputs for name in self.faulty.get(output, ()))
        print(f"{where}: Julia has a lost or stray root in {faulty}", file=sys.stderr)
        self.assertGreater(counts["needed"], counts["stores"] / 3)
        self.assertGreaterEqual(counts["needed_rejected"], 0.95 * counts["needed"])

    def assert_no_more(self, what, where, theirs, ours):
        self.assertGreater(theirs, 0)
        print(f"{where}: {what}: {ours} / {theirs} = {ours / theirs:.4f}", file=sys.stderr)
        self.assertLessEqual(ours, theirs, what)

    def check_lowerings(self, julia, level):
        inputs = self.prepare(julia, level, [*julia.methods(), julia.cases()])
        for lowering in LOWERINGS:
            outputs = self.run_theirs(julia, lowering.theirs, inputs)
            for build in BUILDS:
                with self.subTest(lowering.ours, level=level, llvm=build.llvm):
                    found, costs = [], (Counter(), Counter())
                    for texts in self.results(julia, build, lowering, inputs, outputs):
                        found += differences(lowering, *texts)
                        if lowering is LATE:
                            for total, text in zip(costs, texts, strict=True):
                                total.update(frame_costs(text))
                    where = f"Julia {julia.version}, LLVM {build.llvm}, level {level}"
                    for what in ("slots", "root stores") if lowering is LATE else ():
                        self.assert_no_more(what, where, costs[0][what], costs[1][what])
                    self.assertEqual(len(found), 0, "\n" + "\n".join(found[:8]))
            if lowering is LATE:
                with self.subTest("jl-verify-roots", level=level):
                    self.check_lost_roots(julia, f"Julia {julia.version}, level {level}", outputs)
            inputs = outputs

    def check_allocations(self, julia):
        lowering = Pass("AllocOpt", "jl-alloc-opt")
        inputs = self.run_theirs(julia, BEFORE_ALLOC_OPT, [*julia.methods(), julia.cases()])
        outputs = self.run_theirs(julia, lowering.theirs, inputs)
        for build in BUILDS:
            with self.subTest(lowering.ours, llvm=build.llvm):
                counts = [
                    [len(_ALLOCATION.findall(text)) for text in texts]
                    for texts in self.results(julia, build, lowering, inputs, outputs)
                ]
                where = f"Julia {julia.version}, LLVM {build.llvm}"
                self.assert_no_more("heap allocations", where, *map(sum, zip(*counts, strict=True)))

    def check(self, julia):
        for level in julias.LEVELS:
            self.check_lowerings(julia, level)
        self.check_allocations(julia)

    def test_julia_1_10(self):
        self.check(julias.pinned("1.10.4"))

    def test_julia_1_12(self):
        self.check(julias.pinned("1.12.5"))

    def test_the_comparison_can_fail(self):
        slot = r"(_slot\(ptr %gcframe, i32 )"
        faults = {
            "LateLowerGCFrame": {
                "a lost root store": (
                    r"  store ptr addrspace\(10\) %.*, ptr %gc_slot_addr.*\n",
                    "",
                ),
                "a lost reset": (r"  store ptr addrspace\(10\) null, ptr %gc_slot_addr.*\n", ""),
                "a shared slot": (rf"(%gc_slot_addr.*{slot})1\)", r"\g<1>0)"),
                "overlapping buffers": (rf"(%sret.*{slot})2\)", r"\g<1>1)"),
                "a lost pop": (r"  call void @julia\.pop_gc_frame.*\n", ""),
                "a lost barrier": (r"  call void @julia\.queue_gc_root.*\n", ""),
                "other metadata": (r'!"jtbaa_gcframe"', '!"jtbaa_stack"'),
                "other attributes": (r"(attributes .*) returns_twice", r"\1"),
            },
            "FinalLowerGC": {
                "a volatile memset": (r"(%gcframe, i8 0, i64 \d+, i1 )false", r"\1true"),
                "a short memset": (r"(%gcframe, i8 0, i64 )\d+", r"\g<1>8"),
                "another pool": (r"(@ijl_gc_small_alloc\(ptr %\w+, i32 )\d+", r"\g<1>0"),
            },
        }
        julia = julias.pinned("1.12.5")
        inputs = self.prepare(julia, 2, [julia.cases()])
        for lowering in LOWERINGS:
            outputs = self.run_theirs(julia, lowering.theirs, inputs)
            [(theirs, ours)] = self.results(julia, BUILDS[0], lowering, inputs, outputs)
            faulty = {"the pass left out": self.run_ours(BUILDS[0], inputs[0])}
            for fault, (pattern, replacement) in faults.get(lowering.theirs, {}).items():
                faulty[fault] = re.sub(pattern, replacement, ours, count=1)
            self.assertEqual(list(differences(lowering, theirs, ours)), [])
            for fault, text in faulty.items():
                with self.subTest(lowering.ours, fault=fault):
                    self.assertTrue(any(differences(lowering, theirs, text)))
            inputs = outputs
