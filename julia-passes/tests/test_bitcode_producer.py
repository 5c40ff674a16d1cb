"""jlopt tells the version of bitcode that a Julia's own LLVM wrote."""

import tempfile
import unittest
from pathlib import Path

from support import BUILDS, attempt, output_of

from forklib.julia import VERSIONS, find_julia

WRITE_EMPTY_MODULE = """
    const llvm = String(Base.libllvm_path())
    handle = @ccall llvm.LLVMModuleCreateWithName("empty"::Cstring)::Ptr{Cvoid}
    exit(@ccall llvm.LLVMWriteBitcodeToFile(handle::Ptr{Cvoid}, ARGS[1]::Cstring)::Cint)
"""


class Producer(unittest.TestCase):
    def test_real_julias(self):
        bitcode = Path(self.enterContext(tempfile.TemporaryDirectory()), "empty.bc")
        for version in VERSIONS:
            with self.subTest(version):
                julia = find_julia(version)
                if not julia:
                    self.skipTest(f"Julia {version} is not installed")
                output_of(julia, "--startup-file=no", "-e", WRITE_EMPTY_MODULE, bitcode)
                for build in BUILDS:
                    # The option is from 1.14, so the error names the version at hand.
                    command = [build.tool("jlopt"), "-S", "-passes=julia<no_sanitize_memory>"]
                    message = attempt(*command, bitcode, env={}).stderr
                    self.assertIn(f"Julia {version.rpartition('.')[0]} has no option", message)
