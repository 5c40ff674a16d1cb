"""Kernels that real Julias compile at test time assemble, and compute the right values."""

import itertools
from pathlib import Path

from launch import cpu, more_cases
from launch.device import WrongValue, cases_of
from launch.suite import LEVELS, OTHER_LAYOUT, PROCESSORS, LaunchTest, lower
from support import BUILDS, output_of

from forklib.julia import find_julia

TESTS = Path(__file__).parent
CAPTURE = TESTS.parent / "examples/capture.jl"
SOURCE = TESTS / "kernels/more_kernels.jl"
KERNELS = cases_of(more_cases)

WARNED = {"hopeless": "the kernel hopeless throws on every path"}
# Where Julia and the target align i128 differently.
NEEDS_LAYOUT_REPAIR = (("1.10", "ptx"), ("1.12", "gcn"))


class MoreKernels(LaunchTest):
    def capture(self, version, form):
        if not (julia := find_julia(version)):
            self.skipTest(f"Julia {version} is not to be had")
        directory = self.scratch / "captured"
        output_of(julia, "--startup-file=no", "-O0", CAPTURE, form, "native", directory, SOURCE)
        self.assertEqual({path.stem for path in directory.iterdir()}, set(KERNELS))
        return directory

    def check_back_end(self, directory, processor):
        for build, level, name in itertools.product(BUILDS, LEVELS, KERNELS):
            arguments = build, directory / f"{name}.ll", processor, f"-O{level}"
            with self.subTest(name, llvm=build.llvm, level=level, on="llc"):
                if name in WARNED:
                    done = self.llc(*arguments)
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assertIn(WARNED[name], done.stderr)
                else:
                    self.assert_accepted(*arguments)

    def check_without_layout_repair(self, directory, julia, form):
        for build, level in itertools.product(BUILDS, LEVELS):
            with self.subTest("without the layout repair", llvm=build.llvm, level=level):
                source = directory / "widestruct.ll"
                lowered = lower(build, source, PROCESSORS[form], level, OTHER_LAYOUT[julia])
                program = self.for_cpu(build, lowered)
                self.assertRaises(WrongValue, more_cases.case_widestruct, cpu.Cpu(program, julia))

    def check(self, version, form):
        directory, julia = self.capture(version, form), version.rpartition(".")[0]
        self.run_on_cpu(KERNELS, directory, julia, form)
        self.check_back_end(directory, PROCESSORS[form])
        if form == "ptx":
            self.run_on_gpu(KERNELS, directory, julia, form)
        if (julia, form) in NEEDS_LAYOUT_REPAIR:
            self.check_without_layout_repair(directory, julia, form)

    def test_nvptx_julia_1_10(self):
        self.check("1.10.4", "ptx")

    def test_nvptx_julia_1_12(self):
        self.check("1.12.5", "ptx")

    def test_amdgpu_julia_1_10(self):
        self.check("1.10.4", "gcn")

    def test_amdgpu_julia_1_12(self):
        self.check("1.12.5", "gcn")
