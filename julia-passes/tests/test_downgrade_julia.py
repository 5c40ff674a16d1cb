"""llvm-downgrade lowers the kernels of the corpus, and the real readers take the result."""

import itertools

from downgrade import grammar, readers
from gpu_tools import GpuTestCase
from launch import cuda
from support import BUILDS, attempt
from test_launch import corpus as launches

from forklib import corpus


class Corpus(GpuTestCase):
    def each(self, pattern, turn):
        """The builds take turns. Another `turn` gives each module to another build."""
        modules = corpus.modules(pattern)
        self.assertTrue(modules)
        return zip(itertools.islice(itertools.cycle(BUILDS), turn, None), modules, strict=False)

    def test_7(self):
        for build, module in self.each("*/*/*", 0):
            with self.subTest(corpus.label(module), llvm=build.llvm):
                readers.verify_with_llvm7(readers.downgrade(build, "7", module))

    def test_nvvm(self):
        for build, module in self.each("*/[pc]*/*", 1):
            with self.subTest(corpus.label(module), llvm=build.llvm):
                ptx = readers.libnvvm().compile(readers.downgrade(build, "nvvm", module))
                self.assertEqual(ptx.count(".entry "), 1)
                readers.assemble(ptx, self.scratch)

    def test_3_2(self):
        for build, module in self.each("*/ptx/*", 0):
            with self.subTest(corpus.label(module), llvm=build.llvm):
                text = readers.downgrade(build, "3.2", module)
                readers.verify_with_llvm7(grammar.upgrade(text))
                self.assertEqual(readers.old_libnvvm().compile(text).count(".entry "), 1)

    def test_what_a_gpu_cannot_run(self):
        module = corpus.CORPUS / "1.12/ptx/refuse_dispatch.ll"
        for build in BUILDS:
            done = attempt(build.tool("llvm-downgrade"), "--to=nvvm", module, "-o", self.output)
            self.assertEqual(done.returncode, 1)
            self.assertIn("the global `scale` is not a constant", done.stderr)
            self.assertFalse(self.output.exists())


class OnGpu(GpuTestCase):
    def check(self, reader, compiler, julia, form):
        kernels, directory, *_ = launches(julia, form)
        for build, (kernel, cases) in itertools.product(BUILDS, kernels.items()):
            with self.subTest(kernel, llvm=build.llvm, julia=julia, form=form):
                text = readers.downgrade(build, reader, directory / f"{kernel}.ll")
                ptx = compiler().compile(text)
                for case in cases.values():
                    case(cuda.Gpu(ptx, julia))

    def test_nvvm(self):
        for julia, form in itertools.product(("1.10", "1.12"), ("ptx", "code_llvm")):
            self.check("nvvm", readers.libnvvm_for_gpu, julia, form)

    def test_3_2(self):
        self.check("3.2", readers.old_libnvvm, "1.12", "ptx")
