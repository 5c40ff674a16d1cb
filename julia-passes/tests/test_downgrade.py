"""The real readers take what llvm-downgrade writes, and it computes what the input did."""

import ctypes
import itertools
import re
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
        for text, llvm in self.outputs("nvvm"):
            ptx = readers.libnvvm_for_gpu().compile(text)
            for name, operation in operations.operations_for("nvvm").items():
                with self.subTest(operation.name, llvm=llvm):
                    gpu = cuda.Gpu(ptx, None, name)
                    operation.check(lambda rows, count, gpu=gpu: run_on_gpu(gpu, rows, count))


class BackEnds(Downgraded):
    """What the readers make of constructs that they parse, but would compile wrongly."""

    PTX = 'target triple = "nvptx64-nvidia-cuda"\n'

    def compiled(self, text, *names):
        """Yields the assembly from each build and each reader."""
        for build, reader in itertools.product(BUILDS, names):
            old = readers.downgrade(build, reader, text=text)
            if reader == "7":
                yield output_of(readers.llvm7("llc"), input=old)
            else:
                yield (readers.libnvvm() if reader == "nvvm" else readers.old_libnvvm()).compile(
                    old
                )

    def test_half_arguments(self):
        text = """
            @kept = addrspace(1) global [16 x i8] zeroinitializer, align 4
            define void @g(half %h, <2 x half> %v, {i8, half} %s) noinline {
              store volatile half %h, ptr addrspace(1) @kept
              store volatile <2 x half> %v, ptr addrspace(1) @kept
              store volatile {i8, half} %s, ptr addrspace(1) @kept
              ret void
            }
            define half @same(half returned %x) noinline { ret half %x }
            define ptx_kernel void @k(half %h, <2 x half> %v, {i8, half} %s) {
              %r = call half @same(half returned %h)
              call void @g(half %r, <2 x half> %v, {i8, half} %s)
              ret void
            }"""
        for ptx in self.compiled(self.PTX + text, "nvvm"):
            for place in ("param0+0", "param1+0", "param2+0", "param2+2", "func_retval0+0"):
                self.assertRegex(ptx, rf"st\.param\S+\s+\[{re.escape(place)}\]")
            readers.assemble(ptx, self.scratch)

    def test_half_behind_pointer(self):
        """The argument is copied, or the optimizer would turn it into a value."""
        for linkage, pointer in itertools.product(
            ("internal", "linkonce_odr"), ("ptr", "ptr byval(half)", "ptr byval({half})")
        ):
            text = f"""
                define internal half @read(ptr %p) {{
                  %h = load half, ptr %p
                  ret half %h
                }}
                define {linkage} void @g(ptr %out, {pointer} %p) noinline {{
                  %h = call half @read(ptr %p)
                  %sum = fadd half %h, %h
                  store half %sum, ptr %out
                  ret void
                }}
                define ptx_kernel void @k(ptr %out, half %h) {{
                  %slot = alloca half
                  store half %h, ptr %slot
                  call void @g(ptr %out, {pointer} %slot)
                  ret void
                }}"""
            for ptx in self.compiled(self.PTX + text, "nvvm"):
                with self.subTest(pointer, linkage=linkage):
                    self.assertRegex(ptx, r"st\.param\S+\s+\[param1\+0\]")
                    readers.assemble(ptx, self.scratch)

    def test_math_on_nvptx(self):
        text = """
            define float @f(float %x, float %y) {
              %whole = call float @llvm.round.f32(float %x)
              %rest = frem float %whole, %y
              %sine = call float @llvm.sin.f32(float %rest)
              %r = call float @llvm.powi.f32.i32(float %sine, i32 77)
              ret float %r
            }"""
        for ptx in self.compiled(self.PTX + text, "7"):
            self.assertNotIn("cvt.rni", ptx)
            for wanted in ("cvt.rzi", "__nv_fmodf", "__nv_sinf", "__nv_powif"):
                self.assertIn(wanted, ptx)

    def test_element_of_packed_vector(self):
        for read in ("load <8 x i1>, ptr %p", "bitcast i8 %byte to <8 x i1>"):
            text = f"""
                define ptx_kernel void @k(ptr %p) {{
                  %byte = load i8, ptr %p
                  %v = {read}
                  %e = extractelement <8 x i1> %v, i32 3
                  %z = zext i1 %e to i32
                  store i32 %z, ptr %p
                  ret void
                }}"""
            for ptx in self.compiled(self.PTX + text, "7", "nvvm", "3.2"):
                self.assertRegex(ptx, r"ld\.global\.u8\s+%\w+, \[%\w+\];")
                self.assertRegex(ptx, r"(shr|bfe)\.\w+\s+%\w+, %\w+, 3\b")

    def test_cluster_rank(self):
        text = """
            define void @k() { ret void }
            !nvvm.annotations = !{!0}
            !0 = !{ptr @k, !"kernel", i32 1, !"maxclusterrank", i32 4}"""
        for ptx in self.compiled(self.PTX + text, "nvvm"):
            self.assertIn(".maxclusterrank 4", ptx)

    def test_swifterror(self):
        text = """
            target triple = "x86_64-unknown-linux-gnu"
            define swiftcc void @g(ptr swifterror %e, ptr %next) {
              call swiftcc void %next(ptr swifterror %e)
              ret void
            }
            define void @f(ptr %next) {
              %e = alloca swifterror ptr
              store ptr null, ptr %e
              call swiftcc void @g(ptr swifterror %e, ptr %next)
              ret void
            }"""
        for assembly in self.compiled(text, "7"):
            self.assertIn("%r12", assembly)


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
