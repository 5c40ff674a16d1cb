"""Runs cases on the CPU, from the IR that the device pipeline hands to a GPU's back end.

Each launch is a child process with a time limit, which shares only the arrays with its parent.
"""

import ctypes
import itertools
import mmap
import os
import re
import signal
import traceback
from dataclasses import dataclass
from pathlib import Path

from forklib.packages import find_program
from support import output_of

from .device import Device, LaunchError
from .host_ir import HostModule

_FINISHED, _THREW, _FAULTED = 0, 70, 71
_LIBC = ctypes.CDLL(None)

# For what the host's back end calls, such as fma and 128-bit division.
for _library in ("libm.so.6", "libgcc_s.so.1"):
    ctypes.CDLL(_library, ctypes.RTLD_GLOBAL)


class Compiler:
    """Makes programs in the directory `scratch`."""

    def __init__(self, build, scratch):
        self._llc = build.stock / "bin/llc"
        self._linker = find_program("ld", "ld.lld", "ld.lld-22")
        self._paths = (Path(scratch, f"host-{build.llvm}-{n}") for n in itertools.count())
        self._runtime = Path(scratch, "runtime.o")
        if not self._runtime.exists():
            source = Path(__file__).with_name("runtime.c")
            compiler = find_program("cc", "clang-22")
            output_of(compiler, "-O1", "-fPIC", "-c", source, "-o", self._runtime)

    def compile(self, lowered):
        module, path = HostModule(lowered), next(self._paths)
        code, library = path.with_suffix(".o"), path.with_suffix(".so")
        options = ["-O0", "-mcpu=native", "-relocation-model=pic", "-filetype=obj"]
        output_of(self._llc, *options, "-o", code, input=module.text)
        output_of(self._linker, "-shared", "-Bsymbolic", code, self._runtime, "-o", library)
        return Program(library, module.kernels, has_messages='triple = "nvptx' in lowered)


@dataclass(frozen=True)
class Program:
    library: Path
    kernels: dict
    has_messages: bool


class Cpu(Device):
    """One kernel of `program`: its only one, or the one named."""

    def __init__(self, program, julia, kernel=None, seconds=10):
        super().__init__(julia)
        if not kernel and len(program.kernels) != 1:
            raise LaunchError(f"{len(program.kernels)} kernel entries, not 1")
        self._program, self._seconds, self._mappings = program, seconds, []
        self._kernel = kernel or next(iter(program.kernels))
        self.message = ""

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
            self.message = message
            if not re.search(throws, message):
                raise LaunchError(f"the message does not match {throws}: {message}")
