"""The real readers, from conda-forge: LLVM 7.0.1, and the libNVVM of CUDA 13.0 and of CUDA 9.2."""

import ctypes
import functools
import platform
import re
import unittest

from gpu_tools import PTXAS
from launch import cuda
from support import output_of

from forklib.packages import install_conda


def _install(package, version):
    if platform.machine() != "x86_64":
        raise unittest.SkipTest(f"{package} {version} is to be had only for x86-64")
    prefix = install_conda(f"{package}-{version}", "--no-deps", f"{package}={version}")
    if not prefix:
        raise unittest.SkipTest(f"{package} {version} is not to be had without conda")
    return prefix


def llvm7(tool):
    return _install("llvmdev", "7.0.1") / "bin" / tool


def downgrade(build, reader, source="-", *options, text=None):
    tool = build.tool("llvm-downgrade")
    return output_of(tool, f"--to={reader}", source, *options, input=text)


@functools.cache
def _llvm7_intrinsics():
    table = llvm7("llvm-as").parents[1] / "include/llvm/IR/IntrinsicImpl.inc"
    return set(re.findall(r'"(llvm\.[\w.]+)"', table.read_text()))


def verify_with_llvm7(text):
    """llvm-as verifies what it reads, but takes an unknown intrinsic for a function."""
    output_of(llvm7("llvm-as"), "-disable-output", input=text)
    for name in re.findall(r"(?m)^declare .*@(llvm\.[\w.]+)\(", text):
        stems = {re.sub(rf"(\.[pvif]\d\w*){{{types}}}$", "", name) for types in range(4)}
        if not stems & _llvm7_intrinsics():
            raise AssertionError(f"LLVM 7 does not have {name}")


class LibNVVM:
    def __init__(self, library, libdevice, architecture):
        self._library = ctypes.CDLL(str(library))
        self._libdevice, self._architecture = libdevice.read_bytes(), architecture

    def _read(self, program, what):
        size = ctypes.c_size_t()
        getattr(self._library, f"nvvmGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        getattr(self._library, f"nvvmGet{what}")(program, text)
        return text.value.decode(errors="replace")

    def compile(self, text):
        """Verifies, and returns PTX. Apart from the GPU, the options are libNVVM's defaults."""
        nvvm, program, data = self._library, ctypes.c_void_p(), text.encode()
        options = (ctypes.c_char_p * 1)(f"-arch=compute_{self._architecture}".encode())
        nvvm.nvvmCreateProgram(ctypes.byref(program))
        try:
            nvvm.nvvmAddModuleToProgram(program, data, ctypes.c_size_t(len(data)), b"module")
            if nvvm.nvvmVerifyProgram(program, 1, options):
                raise AssertionError(self._read(program, "ProgramLog"))
            if "@__nv_" in text:
                size = ctypes.c_size_t(len(self._libdevice))
                nvvm.nvvmLazyAddModuleToProgram(program, self._libdevice, size, b"libdevice")
            if nvvm.nvvmCompileProgram(program, 1, options):
                raise AssertionError(self._read(program, "ProgramLog"))
            ptx = self._read(program, "CompiledResult")
        finally:
            nvvm.nvvmDestroyProgram(ctypes.byref(program))
        # It takes an intrinsic that it does not know for an external function.
        if "llvm." in ptx:
            raise AssertionError([line for line in ptx.splitlines() if "llvm." in line])
        return ptx


@functools.cache
def libnvvm(architecture=90):
    prefix = _install("cuda-nvvm-impl", "13.0.88") / "nvvm"
    tools = _install("cuda-nvvm-tools", "13.0.88") / "nvvm"
    return LibNVVM(prefix / "lib64/libnvvm.so", tools / "libdevice/libdevice.10.bc", architecture)


def libnvvm_for_gpu():
    return libnvvm(cuda.find_gpu().removeprefix("sm_"))


@functools.cache
def old_libnvvm():
    """The oldest reader to be had. It is built on LLVM 3.4."""
    prefix = _install("cudatoolkit", "9.2.148") / "lib"
    return LibNVVM(prefix / "libnvvm.so", prefix / "libdevice.10.bc", 70)


def assemble(ptx, scratch):
    if not PTXAS:
        raise unittest.SkipTest("ptxas is not installed")
    (source := scratch / "downgraded.ptx").write_text(ptx)
    output_of(PTXAS, "-arch=sm_90", "-O0", source, "-o", source.with_suffix(".cubin"))
