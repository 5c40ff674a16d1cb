"""Each math intrinsic, conversion, fence and atomic either compiles or is refused."""

import itertools
import re

import operations
from gpu_tools import LIBDEVICE, GpuTestCase
from support import BUILDS

TRANSCENDENTAL = r"(a?(sin|cos|tan)h?|exp\d*|log\d*|pow)\."
# What no GPU gets: fp128, conversions of i256, and wide or misaligned atomics.
NEVER = (
    r"fadd\.f128|(fpto|[su]itofp).*i256|.*misaligned|"
    r".*\.i128\.(atomic|unordered|monotonic|acquire|release|acq_rel|seq_cst)"
)
ONLY_IN_OCML = r"(a?(sin|cos|tan)h?|pow)\.|" + TRANSCENDENTAL + r"(v2)?f64"


class Operations(GpuTestCase):
    def write(self, names):
        path = self.scratch / "operations.ll"
        path.write_text(operations.module(names))
        return path

    def sweep(self, processor, refused_pattern, *options):
        names = list(operations.OPERATIONS)
        refused = [name for name in names if re.match(refused_pattern, name)]
        # One at a time, because a message shows only the first few causes.
        for build, name in itertools.product(BUILDS, refused):
            with self.subTest(name, llvm=build.llvm):
                message = self.assert_refused(build, self.write([name]), processor, *options)
                self.assertIn("operations.jl:1\n", message)
        others = self.write([name for name in names if name not in refused])
        for build, level in itertools.product(BUILDS, ("-O0", "-O2")):
            with self.subTest("the others compile", llvm=build.llvm, level=level):
                self.assert_accepted(build, others, processor, level, *options)

    def test_sm_80(self):
        self.sweep("sm_80", f"{NEVER}|{TRANSCENDENTAL}")

    def test_sm_90(self):
        self.sweep("sm_90", f"{NEVER}|{TRANSCENDENTAL}")

    def test_gfx90a(self):
        self.sweep("gfx90a", f"{NEVER}|{ONLY_IN_OCML}")

    def test_gfx1100(self):
        self.sweep("gfx1100", f"{NEVER}|{ONLY_IN_OCML}")

    def test_libdevice(self):
        if not LIBDEVICE:
            self.skipTest("libdevice is not installed")
        link = f"-julia-link={LIBDEVICE}"
        names = [n for n in operations.OPERATIONS if re.match(TRANSCENDENTAL + r"|frem", n)]
        direct = self.scratch / "direct.ll"
        direct.write_text(operations.module(["sin.f64"]).replace("llvm.sin.f64", "__nv_sin"))
        for build, level, module in itertools.product(
            BUILDS, ("-O0", "-O2"), (self.write(names), direct)
        ):
            with self.subTest(module.stem, llvm=build.llvm, level=level):
                self.assert_accepted(build, module, "sm_90", level, link)
                self.assertNotIn(".extern", self.output.read_text())
