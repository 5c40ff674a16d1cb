"""clang, with the plugin, compiles Julia's kernels and calls its device functions."""

import re
from struct import pack

from gpu_tools import PTXAS
from launch import cases, cpu
from launch.device import cases_of
from launch.suite import LaunchTest
from support import BUILDS, output_of

from forklib.build import RELINKED
from forklib.corpus import CORPUS
from forklib.julia import find_julia
from forklib.system import PROJECT

EXAMPLES = PROJECT / "examples"
IR = "-x", "ir", "--target=nvptx64-nvidia-cuda", "-march=sm_90", "-Wno-override-module"
CUDA = "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-nocudainc", "-nocudalib"


def signature(ptx):
    return re.search(r"(?s)\.entry .*?\)", ptx)[0]


class Clang(LaunchTest):
    def setUp(self):
        super().setUp()
        self.build = next((build for build in BUILDS if build.llvm != RELINKED), None)
        if not self.build or not (self.build.stock / "bin/clang").exists():
            self.skipTest("this needs the clang of the LLVM that the plugin is for")

    def clang(self, *arguments, plugin=True):
        load = [f"-fpass-plugin={self.build.directory}/lib/JuliaPasses.so"] if plugin else []
        return output_of(self.build.stock / "bin/clang", *load, *arguments)

    def assemble(self, ptx):
        """Without -c, ptxas refuses a call that is not resolved."""
        if not PTXAS:
            self.skipTest("ptxas is not installed")
        self.output.write_text(ptx)
        output_of(PTXAS, "-arch=sm_90", self.output, "-o", self.scratch / "kernel.cubin")

    def test_kernels(self):
        """These depend on the repairs of layout and alias information, and on the heap."""
        for name in (
            "1.10/ptx/int128",
            "1.12/ptx/callee",
            "1.12/ptx/boxed",
            "1.12/code_llvm/bounds",
        ):
            module, (julia, _, kernel) = CORPUS / f"{name}.ll", name.split("/")
            with self.subTest(name):
                lowered = self.clang(*IR, "-O2", "-S", "-emit-llvm", module, "-o", "-")
                program = self.for_cpu(self.build, lowered)
                for case in cases_of(cases)[kernel].values():
                    case(cpu.Cpu(program, julia))
                ptx = self.clang(*IR, "-O2", "-S", module, "-o", "-")
                self.assertEqual(self.llc(self.build, module, "sm_90").returncode, 0)
                self.assertEqual(signature(ptx), signature(self.output.read_text()))
                self.assemble(ptx)

    def check_calls(self, version):
        if not (julia := find_julia(version)):
            self.skipTest(f"Julia {version} is not to be had")
        capture = "--startup-file=no", "-O0", EXAMPLES / "capture.jl", "ptx", "native"
        output_of(julia, *capture, self.scratch, EXAMPLES / "functions.jl")
        links = []
        for name in ("cubic", "checked_get"):
            bitcode = self.scratch / f"{name}.bc"
            self.clang(*IR, "-O2", "-c", "-emit-llvm", bitcode.with_suffix(".ll"), "-o", bitcode)
            links += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", bitcode]
        command = *CUDA, *links, "-S", EXAMPLES / "calls_julia.cu", "-o", "-"

        lowered = self.clang(*command, "-O2", "-emit-llvm", plugin=False)
        device = cpu.Cpu(self.for_cpu(self.build, lowered), version.rpartition(".")[0])
        out, values = device.array("f", [0] * 4), device.array("f", [0.5, -1, 2])

        def launch(indices, throws=None):
            pointers = out.pointer, values.pointer, pack("q", 3), device.array("q", indices).pointer
            device.launch(*pointers, grid=(1, 1), block=(4, 1), throws=throws)

        launch([3, 1, 2, 3])
        out.expect([49, 3.25, -2, 49])
        launch([3, 1, 4, 3], throws=cases.BOUNDS)

        for options in (["-O0"], ["-O2"], ["-O2", "-gline-tables-only"]):
            with self.subTest(options):
                self.assemble(self.clang(*command, *options, plugin=False))

    def test_cuda_calls_julia_1_10(self):
        self.check_calls("1.10.4")

    def test_cuda_calls_julia_1_12(self):
        self.check_calls("1.12.5")
