"""llc and opt on real Julia IR."""

import itertools
import re

from gpu_tools import GpuTestCase
from support import BUILDS, attempt, output_of

from forklib import corpus
from forklib.corpus import CORPUS, label, target_flags
from forklib.system import PROJECT

# The construct that each refusal must name, and a piece of the Julia line that it must point at.
REFUSALS = {
    "refuse_callee": ("the body of ∇step", "∇step((i, 2i, 3i), 5)"),
    "refuse_ccall": ("a call into the Julia runtime", "ccall(:jl_hrtime"),
    "refuse_dispatch": ("dynamic dispatch|the global `scale`", "scaled(1f0)"),
    "refuse_hostmem": ("an object in host memory", "HOST_COUNTER[]"),
}


def source_line(text):
    lines = (PROJECT / "examples/kernels.jl").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def assembly(build, module, *options):
    target = target_flags(corpus.processors(module)[0])
    return output_of(build.tool("llc"), *target, *options, module, "-o", "-")


class Compiles(GpuTestCase):
    def check(self, pattern):
        modules = corpus.modules(pattern)
        self.assertTrue(modules)
        for build, module, level in itertools.product(BUILDS, modules, ("-O0", "-O2")):
            for processor in corpus.processors(module):
                with self.subTest(label(module), llvm=build.llvm, gpu=processor, level=level):
                    self.assert_accepted(build, module, processor, level)

    def test_nvptx_1_10(self):
        self.check("1.10/ptx/*")

    def test_nvptx_1_12(self):
        self.check("1.12/ptx/*")

    def test_amdgpu_1_10(self):
        self.check("1.10/gcn/*")

    def test_amdgpu_1_12(self):
        self.check("1.12/gcn/*")

    def test_code_llvm(self):
        self.check("*/code_llvm/*")


class Variations(GpuTestCase):
    def check(self, text, processors=("sm_80", "gfx90a")):
        module = self.scratch / "variation.ll"
        module.write_text(text)
        for build, processor, level in itertools.product(BUILDS, processors, ("-O0", "-O2")):
            with self.subTest(llvm=build.llvm, gpu=processor, level=level):
                self.assert_accepted(build, module, processor, level)

    def test_source_file_that_is_not_ascii(self):
        text = (CORPUS / "1.12/ptx/bounds.ll").read_text()
        self.check(text.replace("kernels.jl", "josé.jl"), ["sm_80"])

    def test_full_debug_info(self):
        text = (CORPUS / "1.12/code_llvm/bounds.ll").read_text()
        self.assertIn("emissionKind: NoDebug", text)
        self.check(text.replace("emissionKind: NoDebug", "emissionKind: FullDebug"), ["sm_80"])

    def test_odd_names_and_parameters(self):
        names = ("function_name", "inlined_at", "A7", "WARP_SZ", ".text", "_", "1st", "a\\0Ab")
        kernel = """
            define void @"{}"({{}} %ghost, i24 %small, i256 %large, ptr %p, ptr %q) {{
              %slot = alloca i24
              store volatile i24 %small, ptr %slot
              store i256 %large, ptr %p
              %order = call i32 @memcmp(ptr %p, ptr %q, i64 1000)
              store i32 %order, ptr %q
              ret void
            }}
            !{} = !{{ptr @"{}"}}"""
        listed = ", ".join(f"!{number}" for number, _ in enumerate(names, 1))
        self.check(
            "".join(kernel.format(name, number, name) for number, name in enumerate(names, 1))
            + f"""
            declare i32 @memcmp(ptr, ptr, i64)
            !julia.kernel = !{{{listed}}}
            !llvm.module.flags = !{{!0}}
            !0 = !{{i32 1, !"julia.version", !"1.12"}}
            """
        )


class Quality(GpuTestCase):
    def each(self, *patterns):
        modules = [module for pattern in patterns for module in corpus.modules(pattern)]
        self.assertTrue(modules)
        return itertools.product(BUILDS, modules)

    def test_no_allocation_and_no_call(self):
        names = ("saxpy", "noalloc", "preserve", "closure")
        for build, module in self.each(*(f"*/*/{name}" for name in names)):
            with self.subTest(label(module), llvm=build.llvm):
                self.assertNotRegex(
                    assembly(build, module), r"julia_heap|(?m:^\s*call\b)|\.func\b|s_swappc"
                )

    def test_saxpy_has_no_local_memory(self):
        for build, module in self.each("*/ptx/saxpy", "*/code_llvm/saxpy"):
            with self.subTest(label(module), llvm=build.llvm):
                ptx = assembly(build, module)
                self.assertNotIn(".local", ptx)
                self.assertIn("ld.global", ptx)

    def test_saxpy_needs_no_hostcall_buffer(self):
        for build, module in self.each("*/gcn/saxpy"):
            with self.subTest(label(module), llvm=build.llvm):
                text = assembly(build, module)
                self.assertNotIn("hidden_hostcall_buffer", text)
                self.assertIn(".kernarg_segment_size: 36\n", text)
                self.assertIn(".private_segment_fixed_size: 0\n", text)

    def test_fma_is_not_emulated(self):
        for build, module in self.each("*/ptx/fused", "*/code_llvm/fused"):
            with self.subTest(label(module), llvm=build.llvm):
                ptx = assembly(build, module)
                self.assertIn("fma.rn.f32", ptx)
                self.assertNotIn("f64", ptx)

    def test_a_throw_ends_the_thread(self):
        """Else ptxas lets the block fall through, into a barrier that is then divergent."""
        for (build, module), level in itertools.product(self.each("*/ptx/reduce"), ("-O0", "-O2")):
            with self.subTest(label(module), llvm=build.llvm, level=level):
                calls = assembly(build, module, level).split("// callseq ")
                pairs = zip(calls[1::2], calls[2::2], strict=True)
                throws = [rest for call, rest in pairs if "julia_fail" in call]
                self.assertTrue(throws)
                for rest in throws:
                    self.assertRegex(re.split(r"\$L__BB|\n}", rest)[0], r"\bexit;")


class Refuses(GpuTestCase):
    def test_corpus(self):
        for build, module, level in itertools.product(
            BUILDS, corpus.modules(refused=True), ("-O0", "-O2")
        ):
            with self.subTest(label(module), llvm=build.llvm, level=level):
                message = self.assert_refused(build, module, corpus.processors(module)[0], level)
                construct, code = REFUSALS[module.stem]
                self.assertRegex(message, construct)
                self.assertIn(f" at kernels.jl:{source_line(code)}\n", message)

    def test_unknown_processor(self):
        for build, (form, name) in itertools.product(BUILDS, (("ptx", "sm_99"), ("gcn", "gfx9"))):
            with self.subTest(name, llvm=build.llvm):
                message = self.assert_refused(build, CORPUS / f"1.12/{form}/saxpy.ll", name)
                self.assertIn(f"error: unknown processor '{name}'", message)

    def test_other_vendor(self):
        cases = (("gcn", "sm_90", "llvm.amdgcn."), ("ptx", "gfx90a", "llvm.nvvm."))
        for build, (form, processor, prefix), kernel in itertools.product(
            BUILDS, cases, ("saxpy", "reduce")
        ):
            with self.subTest(kernel, form=form, llvm=build.llvm):
                message = self.assert_refused(build, CORPUS / f"1.12/{form}/{kernel}.ll", processor)
                self.assertRegex(message, rf"{prefix}\S+ is an intrinsic of another target")
                self.assertIn(f"{kernel}! at kernels.jl:", message)


class Opt(GpuTestCase):
    def test_lowering_twice_changes_nothing(self):
        for build, module in itertools.product(BUILDS, corpus.modules("*/[pg]*/[bem]*")):
            with self.subTest(label(module), llvm=build.llvm):
                target = target_flags(corpus.processors(module)[0])
                opt = [build.tool("opt"), *target, "-S"]
                once = output_of(*opt, "-passes=julia-device", input=module.read_text())
                twice = output_of(*opt, "-passes=julia-device", input=once)
                self.assertEqual(twice, output_of(*opt, "-passes=verify", input=once))
                self.assertEqual(
                    output_of(build.tool("llc"), *target, input=once),
                    output_of(build.stock / "bin/llc", *target, input=once),
                )

    def test_default_pipelines_lower_first(self):
        """Run first, LLVM's passes would delete the stores that fill the argument of ∇step."""
        for build, module, level in itertools.product(
            BUILDS, corpus.modules("*/[pg]*/callee"), ("-O0", "-O2")
        ):
            with self.subTest(label(module), llvm=build.llvm, level=level):
                opt = [build.tool("opt"), *target_flags(corpus.processors(module)[0]), "-S"]
                pipeline = f"julia-device<level={level[2]}>,default<{level[1:]}>"
                lowered = output_of(*opt, level, module)
                self.assertIn('!"julia.lowered"', lowered)
                self.assertNotRegex(lowered, r"addrspace\(1[0-3]\)|@julia\.")
                self.assertEqual(lowered, output_of(*opt, f"-passes={pipeline}", module))

    def test_pipelines_of_other_julias(self):
        """The IR of 1.10 and 1.12 is also valid for the version that follows each."""
        lowered = self.scratch / "lowered.ll"
        for build, (captured, julia), level in itertools.product(
            BUILDS, (("1.10", "1.11"), ("1.12", "1.13")), (1, 3)
        ):
            for module in corpus.modules(f"{captured}/[pg]*/[bm][oa][xt]*"):
                with self.subTest(label(module), llvm=build.llvm, level=level):
                    processor = corpus.processors(module)[0]
                    pipeline = f"-passes=julia-device<level={level};julia={julia}>"
                    output_of(
                        build.tool("opt"), *target_flags(processor), pipeline, module, "-o", lowered
                    )
                    self.assert_accepted(build, lowered, processor)

    def test_only_pre_link_pipelines_accept_a_missing_body(self):
        module = CORPUS / "1.12/code_llvm/refuse_callee.ll"
        for build, name, level in itertools.product(
            BUILDS, ("default", "lto", "lto-pre-link", "thinlto-pre-link"), ("O0", "O2")
        ):
            with self.subTest(name, level=level, llvm=build.llvm):
                pipeline = f"-passes={name}<{level}>"
                done = attempt(build.tool("opt"), *target_flags("sm_90"), pipeline, module, "-S")
                if name.endswith("pre-link"):
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assertRegex(done.stdout, r"declare i64 @j_fib_\d+\(i64 signext\)")
                else:
                    self.assertEqual(done.returncode, 1)
                    self.assertIn("the body of fib", done.stderr)
