"""CUDA.jl and AMDGPU.jl compile through the package's extensions.

JULIA_PASSES_CLIENTS is the command that starts a Julia whose environment has the clients,
GPUCompiler.jl, KernelAbstractions.jl and this package, such as `julia --project=clients`.
"""

import os
import shlex
import unittest

from gpu_tools import LLD
from support import BUILDS, attempt

from forklib.library import library_path
from forklib.system import PROJECT

JULIA = shlex.split(os.environ.get("JULIA_PASSES_CLIENTS", ""))
SCRIPTS = PROJECT / "JuliaPasses.jl/test/clients"


@unittest.skipUnless(JULIA, "JULIA_PASSES_CLIENTS names no Julia with the clients")
class Clients(unittest.TestCase):
    def run_script(self, build, package, script, *arguments):
        found = attempt(*JULIA, "-e", f'exit(Base.find_package("{package}") === nothing ? 77 : 0)')
        if found.returncode == 77:
            self.skipTest(f"the environment lacks {package}")
        settings = {**os.environ, "JULIA_PASSES_LIBRARY": str(library_path(build))}
        done = attempt(*JULIA, SCRIPTS / script, *arguments, env=settings, timeout=1800)
        if done.returncode == 77:
            self.skipTest(done.stderr.splitlines()[-1])
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_cuda_compiles(self):
        for build in BUILDS:
            with self.subTest(llvm=build.llvm):
                self.run_script(build, "CUDACore", "cuda.jl", "compile")

    def test_cuda_launches(self):
        self.run_script(BUILDS[-1], "CUDACore", "cuda.jl", "launch")

    @unittest.skipUnless(LLD, "ld.lld is not installed")
    def test_amdgpu_compiles(self):
        build = BUILDS[-1]
        self.run_script(build, "AMDGPU", "amdgpu.jl", build.stock / "bin/llvm-readelf", LLD)
