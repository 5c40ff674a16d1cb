"""Compiles for a GPU, and shows the result to its real consumer: ptxas or ld.lld."""

import shutil
import tempfile
import unittest
from pathlib import Path

from support import attempt, output_of

from forklib.corpus import target_flags
from forklib.cuda import find_libdevice, find_tool

PTXAS = find_tool("ptxas")
LLD = shutil.which("ld.lld-22") or shutil.which("ld.lld")
LIBDEVICE = find_libdevice()
# What makes a module Julia's.
MARKER = '\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"julia.version", !"1.12"}\n'


class GpuTestCase(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.output = self.scratch / "kernel.out"

    def llc(self, build, module, processor, *options):
        """Writes PTX or an object to self.output, and returns the finished process."""
        self.output.unlink(missing_ok=True)
        kind = "asm" if processor.startswith("sm_") else "obj"
        if kind == "obj":
            options = ("-verify-machineinstrs", *options)
        command = [build.tool("llc"), *target_flags(processor), f"-filetype={kind}", *options]
        return attempt(*command, module, "-o", self.output)

    def assert_accepted(self, build, module, processor, *options):
        """The module compiles without a word, and the result assembles or links."""
        done = self.llc(build, module, processor, *options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        result = self.scratch / "kernel.bin"
        if processor.startswith("sm_"):
            self.assertRegex(self.output.read_text(), rf"(?m)^\.target {processor}$")
            if not PTXAS:
                self.skipTest("ptxas is not installed")
            output_of(PTXAS, f"-arch={processor}", self.output, "-o", result)
        else:
            if not LLD:
                self.skipTest("ld.lld is not installed")
            output_of(LLD, "-shared", "--no-undefined", self.output, "-o", result)

    def assert_refused(self, build, module, processor, *options):
        """Returns the message."""
        done = self.llc(build, module, processor, *options)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertFalse(self.output.exists())
        return done.stderr
