"""A module that is not Julia's compiles to the same bytes as with stock llc."""

import random
import re
import shlex
import unittest

from support import BUILDS, attempt

from forklib import upstream


def llc_commands(target):
    """Upstream's smaller tests of a target, each with the options of its first plain llc line."""
    directory = upstream.source(BUILDS[0].source) / "llvm/test/CodeGen" / target
    for path in sorted(directory.glob("*.ll")):
        if path.stat().st_size > 100_000:
            continue
        line = re.search(r"RUN: +llc ([^|\\\n]*)\| *FileCheck", path.read_text(errors="replace"))
        options = [
            word for word in shlex.split(line[1] if line else "%") if word not in ("<", "%s")
        ]
        if not any(re.search(r"%|>|^-o$|-debug|-print|-stats", word) for word in options):
            yield path, options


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
        commands = list(llc_commands("NVPTX"))
        self.assertGreater(len(commands), 150)
        self.compare(commands)

    def test_amdgpu_sample(self):
        self.compare(random.Random(1).sample(list(llc_commands("AMDGPU")), 50))
