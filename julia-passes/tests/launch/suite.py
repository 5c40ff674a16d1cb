"""Runs every case of a set of kernels, as subtests."""

import functools
import itertools

from gpu_tools import GpuTestCase
from support import BUILDS, output_of

from forklib.corpus import target_flags

from . import cpu, cuda

LEVELS = (0, 2)

# By the form of the IR, as the directories of the corpus name it.
PROCESSORS = {"ptx": "sm_90", "gcn": "gfx90a", "code_llvm": "sm_90"}
# A version that aligns Int128 the other way. With it, a layout that differs is not repaired.
OTHER_LAYOUT = {"1.10": "julia=1.12", "1.12": "julia=1.11"}


def lower(build, source, processor, level, *options):
    """The IR that the back end would get."""
    passes = f"-passes=julia-device<{';'.join([f'level={level}', *options])}>"
    return output_of(build.tool("opt"), *target_flags(processor), passes, "-S", source)


class LaunchTest(GpuTestCase):
    """In its methods, `kernels` is what `device.cases_of` returns, and `directory` has their IR."""

    def for_cpu(self, build, lowered):
        return cpu.compile_program(build, lowered, self.scratch)

    def for_gpu(self, build, source, level):
        """PTX for the GPU of this machine, or for the simulator."""
        done = self.llc(build, source, cuda.find_gpu(), f"-O{level}")
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.output.read_text()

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
        def prepare(build, source, level):
            return self.for_cpu(build, lower(build, source, PROCESSORS[form], level))

        def run(case, program):
            case(device := cpu.Cpu(program, julia))
            if program.has_messages:
                self._check_message(case, device.message)

        self._each_case(kernels, directory, prepare, run, on="cpu", julia=julia, form=form)

    def run_on_gpu(self, kernels, directory, julia, form):
        def run(case, ptx):
            case(device := cuda.Gpu(ptx, julia))
            self._check_message(case, device.message)

        self._each_case(kernels, directory, self.for_gpu, run, on="gpu", julia=julia, form=form)
