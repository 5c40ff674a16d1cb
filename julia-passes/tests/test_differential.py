"""Compares our lowering passes with Julia's own, one pass at a time and on the same input.

Julia's pipeline prepares the input of the first pass, and each of Julia's passes that of the next.
One opt prints both results, and lowerings.py compares them.
"""

import re
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import ir
import julias
import lost_roots
from lowerings import FRAME, LATE, LOWERINGS, SLOT, Pass, differences
from support import BUILDS, attempt, output_of

_ALLOCATION = re.compile(r"call .*@julia\.gc_alloc_obj\(")
# Roughly what precedes the allocation optimization in Julia's pipeline.
BEFORE_ALLOC_OPT = (
    "function(lower-expect,PropagateJuliaAddrspaces,dce,simplifycfg,sroa,instsimplify,"
    "jump-threading,early-cse)"
)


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


class Differential(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_theirs(self, julia, passes, inputs, *flags):
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        command = [*julia.oracle(), *flags, f"-passes={passes}", "--out-dir", directory, *inputs]
        output_of(*command, timeout=3600)
        return [directory / path.name for path in inputs]

    def run_ours(self, build, module, passes="verify"):
        done = attempt(build.tool("opt"), "-S", f"-passes={passes}", module)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        # Without the line that names the file.
        return done.stdout.partition("\n")[2]

    def prepare(self, julia, level, inputs):
        # Julia 1.10 has no option to leave out the cleanup.
        gates = "no_lower_intrinsics" + ("" if julia.version == "1.10.4" else ";no_cleanup")
        return self.run_theirs(julia, f"julia<level={level};{gates}>", inputs, "--boot-julia")

    def results(self, julia, build, lowering, inputs, outputs):
        """Yields the text of Julia's result and of ours, for each input."""
        passes = f"{lowering.ours}<julia={julia.version};{lowering.options}>"
        check = f"jl-verify-roots<julia={julia.version}>" if lowering.has_frames else "verify"
        for before, after in zip(inputs, outputs, strict=True):
            theirs = self.run_ours(build, after, check)
            yield theirs, self.run_ours(build, before, f"{passes},{check}")

    def check_lost_roots(self, julia, where, outputs):
        """Deletes the root stores of Julia's results, one at a time."""
        counts, build = Counter(), BUILDS[-1]
        for output in outputs:
            module = output_of(build.tool("opt"), "-S", "-strip-debug", output)
            counts += lost_roots.count_rejections(build, module, f"julia={julia.version}")
        print(f"{where}: deleted root stores: {dict(counts)}", file=sys.stderr)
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
