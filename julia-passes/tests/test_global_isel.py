"""Nothing of Julia's is left for GlobalISel's IR translator, which cannot be customized."""

import itertools

from gpu_tools import GpuTestCase
from support import BUILDS

from forklib import corpus

GLOBAL_ISEL = ("-global-isel", "-global-isel-abort=1")


class GlobalISel(GpuTestCase):
    def check(self, julia, processor, level):
        modules = corpus.modules(f"{julia}/gcn/*")
        self.assertTrue(modules)
        for build, module in itertools.product(BUILDS, modules):
            with self.subTest(corpus.label(module), llvm=build.llvm):
                self.assert_accepted(build, module, processor, level, *GLOBAL_ISEL)

    def test_julia_1_10_unoptimized(self):
        self.check("1.10", "gfx1100", "-O0")

    def test_julia_1_12(self):
        self.check("1.12", "gfx90a", "-O2")
