"""The kernels of the corpus compute the right values."""

import itertools

from launch import cases, cpu
from launch.device import WrongValue, cases_of
from launch.suite import LEVELS, OTHER_LAYOUT, PROCESSORS, LaunchTest, lower
from support import BUILDS

from forklib.corpus import CORPUS

KERNELS = cases_of(cases)

# code_llvm prints no callees, so the corpus has only some kernels in that form.
PRINTED = "bounds closure domain float16 fused mandelbrot message noalloc preserve reduce saxpy"


def corpus(julia, form):
    names = PRINTED.split() if form == "code_llvm" else list(KERNELS)
    if (julia, form) == ("1.10", "gcn"):
        names.remove("unions")  # Julia writes invalid IR for it.
    return {name: KERNELS[name] for name in names}, CORPUS / julia / form, julia, form


class OnCpu(LaunchTest):
    def test_nvptx_julia_1_10(self):
        self.run_on_cpu(*corpus("1.10", "ptx"))

    def test_nvptx_julia_1_12(self):
        self.run_on_cpu(*corpus("1.12", "ptx"))

    def test_amdgpu_julia_1_10(self):
        self.run_on_cpu(*corpus("1.10", "gcn"))

    def test_amdgpu_julia_1_12(self):
        self.run_on_cpu(*corpus("1.12", "gcn"))

    def test_code_llvm(self):
        for julia in ("1.10", "1.12"):
            self.run_on_cpu(*corpus(julia, "code_llvm"))


class OnGpu(LaunchTest):
    def test_julia_1_10(self):
        for form in ("ptx", "code_llvm"):
            self.run_on_gpu(*corpus("1.10", form))

    def test_julia_1_12(self):
        for form in ("ptx", "code_llvm"):
            self.run_on_gpu(*corpus("1.12", form))


class WithoutRepair(LaunchTest):
    """Each repair is needed, and the cases notice when it is missing."""

    def run_case(self, build, source, julia, form, level, *options):
        program = self.for_cpu(build, lower(build, source, PROCESSORS[form], level, *options))
        KERNELS[source.stem][source.stem](cpu.Cpu(program, julia))

    def each_form(self):
        for build in BUILDS:
            for julia in ("1.10", "1.12"):
                for form in ("ptx", "gcn"):
                    yield build, julia, form

    def test_alias_information(self):
        for build, julia, form in self.each_form():
            # Under other names it is a library's, and is kept.
            text = (CORPUS / julia / form / "callee.ll").read_text()
            source = self.scratch / "callee.ll"
            source.write_text(text.replace("jtbaa", "types").replace("jnoalias", "scopes"))
            with (
                self.subTest(llvm=build.llvm, julia=julia, form=form),
                self.assertRaises(WrongValue),
            ):
                self.run_case(build, source, julia, form, 2)

    def test_layout(self):
        """Julia 1.12 finds this field by a byte offset; test_launch_more.py has kernels for it."""
        source = CORPUS / "1.10/ptx/int128.ll"
        for build, level in itertools.product(BUILDS, LEVELS):
            with self.subTest(llvm=build.llvm, level=level), self.assertRaises(WrongValue):
                self.run_case(build, source, "1.10", "ptx", level, OTHER_LAYOUT["1.10"])
