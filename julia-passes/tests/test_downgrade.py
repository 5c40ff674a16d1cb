"""The real readers take what llvm-downgrade writes, and it computes what the input did."""

import ctypes
import itertools
import struct

from downgrade import cuda_cases, grammar, on_cpu, operations, readers
from gpu_tools import GpuTestCase
from launch import cuda
from launch.device import cases_of
from support import BUILDS, output_of

from forklib.packages import find_program, install_debian
from forklib.system import PROJECT

SOURCES = PROJECT / "tests/downgrade"
_SERIAL = itertools.count()


def clang(build, source, *options):
    """The IR that the clang of `build`'s LLVM makes."""
    install_debian([f"clang-{build.llvm}"])
    compiler = find_program(f"clang++-{build.llvm}")
    return output_of(compiler, "-std=c++17", "-S", "-emit-llvm", *options, source, "-o", "-")


def cuda_ir(build, *options):
    device = ["--cuda-device-only", "--cuda-gpu-arch=sm_90", "--cuda-feature=+ptx80"]
    return clang(build, SOURCES / "kernels.cu", *device, "-nocudainc", "-nocudalib", *options)


def run_on_gpu(device, rows, count):
    address = device.upload(rows)
    device.launch(struct.pack("Q", address), struct.pack("Q", count), grid=(1, 1), block=(1, 1))
    return device.download(address, len(rows))


class Downgraded(GpuTestCase):
    def for_host(self, text, reader, *options):
        """Compiles the output for `reader`, and links it."""
        code, linked = self.scratch / "host.o", self.scratch / f"host-{next(_SERIAL)}"
        llc = [readers.llvm7("llc"), "-O1"]
        if reader == "nvvm":
            llc, text = [BUILDS[0].stock / "bin/llc", "-O0"], on_cpu.translate(text)
        elif reader == "3.2":
            text = grammar.upgrade(text)
        llc += ["-mattr=+f16c", "-relocation-model=pic", "-filetype=obj"]
        output_of(*llc, "-o", code, input=text)
        output_of(find_program("c++"), *options, code, "-o", linked)
        return linked

    def skip_without_gpu(self):
        if obstacle := cuda.find_gpu()[1]:
            self.skipTest(obstacle)


class Operations(Downgraded):
    def outputs(self, reader):
        """Builds that write the same are checked once."""
        text = operations.module_for(reader)
        return {readers.downgrade(build, reader, text=text): build.llvm for build in BUILDS}.items()

    def check_on_cpu(self, reader):
        for text, llvm in self.outputs(reader):
            library = ctypes.CDLL(self.for_host(text, reader, "-shared"))
            for name, operation in operations.operations_for(reader).items():

                def run(rows, count, function=library[name]):
                    memory = ctypes.create_string_buffer(rows, len(rows))
                    function(memory, ctypes.c_int64(count))
                    return memory.raw

                with self.subTest(operation.name, llvm=llvm):
                    operation.check(run)

    def test_7(self):
        self.check_on_cpu("7")

    def test_3_2(self):
        self.check_on_cpu("3.2")

    def test_nvvm_on_cpu(self):
        self.check_on_cpu("nvvm")

    def test_nvvm_compiles(self):
        for text, llvm in self.outputs("nvvm"):
            with self.subTest(llvm=llvm):
                readers.assemble(readers.libnvvm().compile(text), self.scratch)

    def test_nvvm_on_gpu(self):
        self.skip_without_gpu()
        for text, llvm in self.outputs("nvvm"):
            ptx = readers.libnvvm_for_gpu().compile(text)
            for name, operation in operations.operations_for("nvvm").items():
                with self.subTest(operation.name, llvm=llvm):
                    gpu = cuda.Gpu(ptx, None, name)
                    operation.check(lambda rows, count, gpu=gpu: run_on_gpu(gpu, rows, count))


class Clang(Downgraded):
    def test_cuda(self):
        for build in BUILDS:
            for options in (["-O0", "-g"], ["-O3"]):
                with self.subTest(llvm=build.llvm, options=options):
                    text = cuda_ir(build, *options)
                    readers.verify_with_llvm7(readers.downgrade(build, "7", text=text))
                    ptx = readers.libnvvm().compile(readers.downgrade(build, "nvvm", text=text))
                    self.assertRegex(ptx, r"\.entry saxpy\([^)]*\)\s*\.maxntid 256\b")
                    self.assertEqual(ptx.count(".entry "), len(cases_of(cuda_cases)))
                    readers.assemble(ptx, self.scratch)

    def test_cuda_on_gpu(self):
        self.skip_without_gpu()
        compiler = readers.libnvvm_for_gpu()
        for build in BUILDS:
            for level in ("-O0", "-O3"):
                ptx = compiler.compile(readers.downgrade(build, "nvvm", text=cuda_ir(build, level)))
                for kernel, cases in cases_of(cuda_cases).items():
                    with self.subTest(kernel, llvm=build.llvm, level=level):
                        cases[kernel](cuda.Gpu(ptx, None, kernel))

    def test_program(self):
        source, native = SOURCES / "program.cpp", self.scratch / "native"
        output_of(find_program("c++"), source, "-o", native)
        expected = output_of(native)
        self.assertIn("caught 2", expected)
        for build in BUILDS:
            for options in (["-O0", "-g"], ["-O3"]):
                text = clang(build, source, *options)
                for reader in ("7", "3.2"):
                    with self.subTest(reader, llvm=build.llvm, options=options):
                        old = readers.downgrade(build, reader, text=text)
                        self.assertEqual(output_of(self.for_host(old, reader)), expected)
