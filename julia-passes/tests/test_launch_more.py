"""Kernels that real Julias compile at test time assemble, and compute the right values."""

import itertools
from pathlib import Path

from launch import cpu, more_cases
from launch.device import WrongValue, cases_of
from launch.suite import LEVELS, PROCESSORS, LaunchTest, lower
from support import BUILDS, output_of

from forklib.julia import find_julia

TESTS = Path(__file__).parent
CAPTURE = TESTS.parent / "examples/capture.jl"
SOURCE = TESTS / "kernels/more_kernels.jl"
KERNELS = cases_of(more_cases)

# Julia 1.10's IR does not say which address is the type Float32.
REFUSED = {"1.10": {"boxedfloat": "the type tag for ijl_box_float32 is not known"}, "1.12": {}}
# It asks for the type of a host object. That throws, unless it is seen early enough to be refused.
UNANSWERABLE = "symbolic"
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

    def check_back_end(self, names, directory, julia, processor):
        for build, level, name in itertools.product(BUILDS, LEVELS, names):
            arguments = build, directory / f"{name}.ll", processor, f"-O{level}"
            with self.subTest(name, llvm=build.llvm, level=level, on="llc"):
                if name in REFUSED[julia]:
                    self.assertIn(REFUSED[julia][name], self.assert_refused(*arguments))
                elif name in WARNED:
                    done = self.llc(*arguments)
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assertIn(WARNED[name], done.stderr)
                else:
                    self.assert_accepted(*arguments)

    def check_unanswerable(self, directory, julia, form):
        source, processor = directory / f"{UNANSWERABLE}.ll", PROCESSORS[form]
        for build, level in itertools.product(BUILDS, LEVELS):
            with self.subTest(UNANSWERABLE, llvm=build.llvm, level=level):
                done = self.llc(build, source, processor, f"-O{level}")
                if done.returncode:
                    self.assertEqual(done.returncode, 1, done.stderr)
                    self.assertIn("uses an object in host memory", done.stderr)
                else:
                    program = self.for_cpu(build, lower(build, source, processor, level))
                    more_cases.case_symbolic_throws(cpu.Cpu(program, julia))

    def check_without_layout_repair(self, directory, julia, form):
        for build, level in itertools.product(BUILDS, LEVELS):
            with self.subTest("without the layout repair", llvm=build.llvm, level=level):
                source = directory / "widestruct.ll"
                lowered = lower(build, source, PROCESSORS[form], level, "no-repair-layout")
                program = self.for_cpu(build, lowered)
                self.assertRaises(WrongValue, more_cases.case_widestruct, cpu.Cpu(program, julia))

    def check(self, version, form):
        directory, julia = self.capture(version, form), version.rpartition(".")[0]
        names = [name for name in KERNELS if name != UNANSWERABLE]
        kernels = {name: KERNELS[name] for name in names if name not in REFUSED[julia]}
        self.run_on_cpu(kernels, directory, julia, form)
        self.check_back_end(names, directory, julia, PROCESSORS[form])
        self.check_unanswerable(directory, julia, form)
        if form == "ptx":
            self.run_on_gpu(kernels, directory, julia, form)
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
