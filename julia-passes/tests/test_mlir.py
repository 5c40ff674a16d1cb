"""A kernel that goes through MLIR comes out as good as one that goes through llc."""

import re

from gpu_tools import PTXAS
from launch import cases, cpu
from launch.device import cases_of
from launch.suite import LaunchTest
from support import BUILDS, attempt, output_of

from forklib import corpus
from forklib.corpus import CORPUS, label, target_flags

# All that makes a kernel fast or slow, and what it says when it throws.
TRAITS = (
    r"(?s)\.entry .*?\)",
    r"\b(?:ld|st|atom)\.(?:[a-z]+\.)*(?:global|shared|local)\b",
    r"\b(?:ld|st)\.[bfsu]\d+\b",
    r"\bcall\.uni\b|\bbar\.sync\b|\bfma\.",
    r"julia_message\w*\[\d+\] = .*",
)


class Mlir(LaunchTest):
    def setUp(self):
        super().setUp()
        built = (build for build in BUILDS if (build.directory / "lib/JuliaMLIR.so").exists())
        self.build = next(built, None)
        if not self.build:
            self.skipTest("the plugin for MLIR is built only for LLVM 22 with MLIR")

    def translate(self, *arguments, **options):
        return output_of(self.build.tool("mlir-translate"), *arguments, **options)

    def lower(self, module, options, *printing, edit=lambda text: text):
        imported = edit(self.translate("--import-llvm", *printing, module))
        plugin = f"--load-pass-plugin={self.build.directory}/lib/JuliaMLIR.so"
        pipeline = f"--pass-pipeline=builtin.module(julia-lower{{{options}}})"
        return attempt(self.build.tool("mlir-opt"), plugin, pipeline, *printing, input=imported)

    def export(self, done):
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return self.translate("--mlir-to-llvmir", input=done.stdout)

    def compare(self, module):
        lowered = self.export(self.lower(module, "chip=sm_90", "--mlir-print-debuginfo"))
        ptx = output_of(self.build.tool("llc"), *target_flags("sm_90"), input=lowered)
        self.assertEqual(self.llc(self.build, module, "sm_90").returncode, 0)
        direct = self.output.read_text()
        for trait in TRAITS:
            self.assertCountEqual(re.findall(trait, ptx), re.findall(trait, direct))
        self.assertRegex(ptx, r"(?m)^\.target sm_90$")
        if not PTXAS:
            self.skipTest("ptxas is not installed")
        self.output.write_text(ptx)
        output_of(PTXAS, "-arch=sm_90", self.output, "-o", self.scratch / "kernel.cubin")

    def test_same_code(self):
        kernels = ("saxpy", "reduce", "inexact", "boxed", "callee", "atomics", "preserve")
        modules = [CORPUS / f"1.12/ptx/{kernel}.ll" for kernel in kernels]
        for module in (*modules, *corpus.modules("*/code_llvm/bounds")):
            with self.subTest(label(module)):
                self.compare(module)

    def test_values_without_debug_info_or_marker(self):
        def unmark(text):
            return re.sub(r"(?m)^\s*llvm\.module_flags .*$", "", text)

        for name in ("1.10/ptx/int128", "1.10/ptx/callee", "1.12/gcn/boxed", "1.12/ptx/simd"):
            module, (julia, _, kernel) = CORPUS / f"{name}.ll", name.split("/")
            with self.subTest(name):
                options = f"chip={corpus.processors(module)[0]} julia={julia} kernel={kernel}"
                lowered = self.export(self.lower(module, options, edit=unmark))
                printed = output_of(self.build.stock / "bin/opt", "-S", input=lowered)
                program = self.for_cpu(self.build, printed)
                cases_of(cases)[kernel][kernel](cpu.Cpu(program, julia))

    def test_same_refusals(self):
        for module in corpus.modules("1.12/ptx/*", refused=True):
            with self.subTest(label(module)):
                done = self.lower(module, "chip=sm_90", "--mlir-print-debuginfo")
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                message = self.assert_refused(self.build, module, "sm_90")
                self.assertIn(message.partition("cannot run")[2].strip(), done.stderr)
