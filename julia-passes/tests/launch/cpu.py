"""Runs cases on the CPU, from the IR that the device pipeline hands to a GPU's back end.

Each launch is a child process with a time limit, which shares only the arrays with its parent.
"""

import ctypes
import itertools
import mmap
import os
import platform
import signal
import traceback
from dataclasses import dataclass
from pathlib import Path

from support import output_of

from forklib.packages import find_program

from .device import Device, LaunchError, only_kernel
from .host_ir import HostModule

_FINISHED, _THREW, _FAULTED = 0, 70, 71
_LIBC = ctypes.CDLL(None)
_SERIAL = itertools.count()

# For what the host's back end calls, such as fma and 128-bit division.
for _library in ("libm.so.6", "libgcc_s.so.1"):
    ctypes.CDLL(_library, ctypes.RTLD_GLOBAL)


@dataclass(frozen=True)
class Program:
    library: Path
    kernels: dict
    has_messages: bool


def compile_program(build, lowered, scratch):
    """Compiles for the host, into the directory `scratch`."""
    runtime = scratch / "runtime.o"
    if not runtime.exists():
        source = Path(__file__).with_name("runtime.c")
        output_of(find_program("cc", "clang-22"), "-O1", "-fPIC", "-c", source, "-o", runtime)
    module, code = HostModule(lowered), scratch / f"host-{next(_SERIAL)}.o"
    options = ["-O0", "-mcpu=native", "-relocation-model=pic", "-filetype=obj"]
    if platform.machine() == "x86_64":
        # These instructions flush subnormals when they round to bfloat, which a GPU does not.
        options.append("-mattr=-avx512bf16,-avxneconvert")
    output_of(build.stock / "bin/llc", *options, "-o", code, input=module.text)
    linker, library = find_program("ld", "ld.lld", "ld.lld-22"), code.with_suffix(".so")
    output_of(linker, "-shared", "-Bsymbolic", code, runtime, "-o", library)
    return Program(library, module.kernels, has_messages='triple = "nvptx' in lowered)


class Cpu(Device):
    """One kernel of `program`: its only one, or the one named."""

    def __init__(self, program, julia, kernel=None, seconds=10):
        super().__init__(julia)
        self._program, self._seconds, self._mappings = program, seconds, []
        self._kernel = kernel or only_kernel(program.kernels)

    def upload(self, data):
        """The copy is aligned to 16, and an inaccessible page follows it."""
        size = len(data) + -len(data) % 16
        pages = size + -size % mmap.PAGESIZE
        self._mappings.append(mapping := mmap.mmap(-1, pages + mmap.PAGESIZE))
        end = ctypes.addressof(ctypes.c_char.from_buffer(mapping)) + pages
        _LIBC.mprotect(ctypes.c_void_p(end), ctypes.c_size_t(mmap.PAGESIZE), 0)
        ctypes.memmove(end - size, data, len(data))
        return end - size

    def download(self, address, size):
        return ctypes.string_at(address, size)

    def _pack(self, arguments):
        parameters = self._program.kernels[self._kernel]
        sizes, given = [p.size for p in parameters], list(map(len, arguments))
        if sizes != given:
            raise LaunchError(f"the parameters have {sizes} bytes, and the arguments {given}")
        packed = b""
        for parameter, argument in zip(parameters, arguments, strict=True):
            packed = packed.ljust(parameter.offset, b"\xff") + argument
        return packed

    def _become_kernel(self, packed, shape, messages):
        try:
            os.dup2(messages, 2)
            signal.setitimer(signal.ITIMER_PROF, self._seconds)
            library = ctypes.CDLL(self._program.library)
            library.run_grid(library[f"launch.{self._kernel}"], ctypes.c_void_p(packed), *shape)
        except BaseException:
            os.write(messages, traceback.format_exc().encode())
        finally:
            os._exit(_FAULTED)

    def run(self, arguments, grid, block, throws):
        packed = self.upload(self._pack(arguments))
        reading, writing = os.pipe()
        if not (child := os.fork()):
            self._become_kernel(packed, (*grid, *block), writing)
        os.close(writing)
        with open(reading, errors="replace") as pipe:
            message = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

        if status == -signal.SIGPROF:
            raise LaunchError(f"no result after {self._seconds} s")
        if status < 0:
            raise LaunchError(f"the kernel crashed with {signal.Signals(-status).name}")
        if status != (_THREW if throws else _FINISHED):
            outcome = {_FINISHED: "did not throw", _THREW: "threw"}.get(status, "faulted")
            raise LaunchError(f"the kernel {outcome}: {message}")
        if throws and self._program.has_messages:
            self.check_message(message, throws)
