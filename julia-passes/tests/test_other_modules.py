"""A module that is not Julia's compiles to the same bytes as with stock llc."""

import random
import unittest

from support import BUILDS, attempt

from forklib.upstream_tests import llc_commands


class OtherModules(unittest.TestCase):
    def compare(self, commands):
        for build in BUILDS:
            compiled = 0
            for path, options in commands:
                stock, ours = (
                    attempt(llc, *options, path, "-o", "-")
                    for llc in (build.stock / "bin/llc", build.tool("llc"))
                )
                with self.subTest(path.name, llvm=build.llvm):
                    self.assertEqual(
                        (ours.returncode, ours.stdout), (stock.returncode, stock.stdout)
                    )
                compiled += stock.returncode == 0
            # The tests are LLVM 19's, and LLVM 22 rejects a few.
            self.assertGreater(compiled, 0.8 * len(commands))

    def test_nvptx(self):
        commands = list(llc_commands(BUILDS[0], "NVPTX"))
        self.assertGreater(len(commands), 150)
        self.compare(commands)

    def test_amdgpu_sample(self):
        self.compare(random.Random(1).sample(list(llc_commands(BUILDS[0], "AMDGPU")), 50))
