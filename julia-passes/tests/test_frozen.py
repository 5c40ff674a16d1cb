"""What users have saved and written keeps working. The files in frozen/ are never edited."""

import hashlib
import json
from pathlib import Path

from c_programs import build_program
from gpu_tools import GpuTestCase
from support import BUILDS, output_of

FROZEN = Path(__file__).with_name("frozen")
FACTS = FROZEN / "facts.json"
CASES = [(build, FROZEN / name) for build in BUILDS for name in ("module.ll", "module.bc")]


class Frozen(GpuTestCase):
    def test_files_are_unchanged(self):
        names = ("facts.json", "module.bc", "module.ll", "program.c")
        digest = hashlib.sha256(b"".join((FROZEN / name).read_bytes() for name in names))
        self.assertEqual(digest.hexdigest()[:16], "add497b6a5c1de4a")

    def test_module_on_a_gpu(self):
        for build, module in CASES:
            with self.subTest(llvm=build.llvm, module=module.name):
                self.assert_accepted(build, module, "gfx90a")
                self.assertEqual(self.llc(build, module, "sm_90").stderr, "")
                entry = r"\.entry fill\(\s+\.param \.align 8 \.b8 fill_param_0\[16\]\s+\)"
                self.assertRegex(self.output.read_text(), entry)

    def test_module_and_facts_on_a_cpu(self):
        for build, module in CASES:
            with self.subTest(llvm=build.llvm, module=module.name):
                jlopt = [build.tool("jlopt"), f"-julia-runtime-facts={FACTS}"]
                lowered = output_of(*jlopt, "-passes=julia<level=2>", "-S", module)
                self.assertRegex(lowered, r"@ijl_gc_small_alloc\(ptr %\w+, i32 360, i32 16,")
                facts = json.loads(output_of(*jlopt, "--print-facts"))
                self.assertEqual(facts, json.loads(FACTS.read_text()))

    def test_program(self):
        for build, module in CASES:
            with self.subTest(llvm=build.llvm, module=module.name):
                program = build_program(build, FROZEN / "program.c", self.scratch / "program")
                self.assertEqual(len(output_of(program, module, FACTS).splitlines()), 7)
