"""Runs every case of a set of kernels, as subtests."""

import dataclasses
import functools
import itertools
import tempfile
import unittest
from pathlib import Path

from support import BUILDS

from . import cpu, cuda
from .targets import LEVELS, NVPTX, TARGETS


class LaunchTest(unittest.TestCase):
    """In its methods, `kernels` is what `device.cases_of` returns, and `directory` has their IR."""

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def _each_case(self, kernels, directory, prepare, run, **labels):
        """Compiles once for all cases of a kernel. If that fails, each of them fails."""
        prepare = functools.cache(prepare)
        for build, level, kernel in itertools.product(BUILDS, LEVELS, kernels):
            for name, case in kernels[kernel].items():
                with self.subTest(name, llvm=build.llvm, level=level, **labels):
                    run(case, prepare(build, directory / f"{kernel}.ll", level))

    def _check_message(self, case, message):
        """A message has only the inlined frames, so that of a throw in Base may lack the kernel."""
        if "_throws" in case.__name__ and not case.__name__.endswith("_in_base"):
            self.assertIn("kernels.jl", message)

    def run_on_cpu(self, kernels, directory, julia, form):
        compilers = {build: cpu.Compiler(build, self.scratch) for build in BUILDS}

        def prepare(build, source, level):
            return compilers[build].compile(TARGETS[form].lower(build, source, level))

        def run(case, program):
            case(device := cpu.Cpu(program, julia))
            if program.has_messages:
                self._check_message(case, device.message)

        self._each_case(kernels, directory, prepare, run, on="cpu", julia=julia, form=form)

    def run_on_gpu(self, kernels, directory, julia, form):
        try:
            target, obstacle = dataclasses.replace(NVPTX, cpu=cuda.architecture()), None
        except cuda.NoGpu as error:
            target, obstacle = None, str(error)

        def prepare(build, source, level):
            if obstacle:
                self.skipTest(obstacle)
            ptx = self.scratch / f"{source.stem}-{build.llvm}-{level}.ptx"
            target.compile(build, source, level, ptx)
            return ptx

        def run(case, ptx):
            self._check_message(case, cuda.run_case(case, ptx, julia))

        self._each_case(kernels, directory, prepare, run, on="gpu", julia=julia, form=form)
