"""Runs cases from SPIR-V, on the first OpenCL device that takes it and has Intel's shared memory.

A wrong kernel may crash a CPU's driver, so the kernels of one call get a process:

    python3 -m launch.opencl MODULE JULIA FILE.spv...

That runs the cases of the kernel that each file is named after, and prints those that fail.
"""

import ctypes
import importlib
import os
import re
import sys
import tempfile
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

from .device import Device, LaunchError, cases_of

NO_DRIVER = 77
_ALL_DEVICES = c_uint64(0xFFFFFFFF)
_BUILD_LOG, _INDIRECT_SHARED_ACCESS = 0x1183, 0x4202


class Driver:
    def __init__(self):
        self.cl = ctypes.CDLL(os.environ.get("JULIA_PASSES_TEST_OPENCL", "libOpenCL.so.1"))
        platforms, count = (c_void_p * 16)(), c_uint()
        self.call("clGetPlatformIDs", 16, platforms, byref(count))
        self.cl.clGetExtensionFunctionAddressForPlatform.restype = c_void_p
        able = [p for p in platforms[: count.value] if self._find(p, "clSharedMemAllocINTEL")]
        if not able:
            raise LaunchError("no platform has cl_intel_unified_shared_memory")
        self.platform, self.device = able[0], c_void_p()
        self.call("clGetDeviceIDs", c_void_p(able[0]), _ALL_DEVICES, 1, byref(self.device), None)
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create(
            "clCreateCommandQueueWithProperties", self.context, self.device, None
        )

    def _find(self, platform, name):
        return self.cl.clGetExtensionFunctionAddressForPlatform(c_void_p(platform), name.encode())

    def _function(self, name, result):
        if name.endswith("INTEL"):
            function = ctypes.CFUNCTYPE(result)(self._find(self.platform, name))
            function.argtypes = None
        else:
            function = getattr(self.cl, name)
        function.restype = result
        return function

    def call(self, name, *arguments):
        if status := self._function(name, ctypes.c_int)(*arguments):
            raise LaunchError(f"{name} returned {status}")

    def create(self, name, *arguments):
        status = ctypes.c_int()
        made = self._function(name, c_void_p)(*arguments, byref(status))
        if status.value:
            raise LaunchError(f"{name} returned {status.value}")
        return c_void_p(made)

    def build(self, binary):
        program = self.create("clCreateProgramWithIL", self.context, binary, c_size_t(len(binary)))
        if self.cl.clBuildProgram(program, 0, None, b"-cl-std=CL3.0", None, None):
            log = ctypes.create_string_buffer(1 << 16)
            size = c_size_t(len(log))
            self.call("clGetProgramBuildInfo", program, self.device, _BUILD_LOG, size, log, None)
            raise LaunchError(log.value.decode())
        return program


class OpenCL(Device):
    """The kernel `name` of `program`."""

    def __init__(self, driver, program, name, julia):
        super().__init__(julia)
        self.driver, self.addresses = driver, set()
        self.kernel = driver.create("clCreateKernel", program, c_char_p(name.encode()))

    def upload(self, data):
        place = self.driver.context, self.driver.device, None
        address = self.driver.create("clSharedMemAllocINTEL", *place, c_size_t(len(data)), 16)
        ctypes.memmove(address, data, len(data))
        self.addresses.add(address.value)
        return address.value

    def download(self, address, size):
        return ctypes.string_at(address, size)

    def _set(self, index, argument):
        address = int.from_bytes(argument, "little")
        # Up to Julia 1.11 a Ptr is an integer, which the driver refuses to take as a pointer.
        if address in self.addresses:
            try:
                self.driver.call(
                    "clSetKernelArgMemPointerINTEL", self.kernel, index, c_void_p(address)
                )
                return
            except LaunchError:
                pass
        self.driver.call("clSetKernelArg", self.kernel, index, c_size_t(len(argument)), argument)

    def run(self, arguments, grid, block, throws):
        call, queue = self.driver.call, self.driver.queue
        for index, argument in enumerate(arguments):
            self._set(index, argument)
        yes = byref(c_uint(1))
        call("clSetKernelExecInfo", self.kernel, _INDIRECT_SHARED_ACCESS, c_size_t(4), yes)
        sizes = c_size_t * 2
        shape = sizes(grid[0] * block[0], grid[1] * block[1]), sizes(*block)
        with tempfile.TemporaryFile("w+", errors="replace") as printed:
            saved = os.dup(1)
            os.dup2(printed.fileno(), 1)
            try:
                call("clEnqueueNDRangeKernel", queue, self.kernel, 2, None, *shape, 0, None, None)
                call("clFinish", queue)
            finally:
                os.dup2(saved, 1)
                os.close(saved)
            printed.seek(0)
            message = printed.read()
        if not (
            message.startswith("ERROR: ") and re.search(throws, message) if throws else not message
        ):
            raise LaunchError(f"the kernel printed {message[:200]!r}")


def _main(module, julia, *files):
    try:
        driver = Driver()
    except (OSError, LaunchError) as error:
        print(error)
        sys.exit(NO_DRIVER)
    kernels = cases_of(importlib.import_module(module))
    for path in map(Path, files):
        kernel = path.name.partition(".")[0]
        for name, case in kernels[kernel].items():
            try:
                case(OpenCL(driver, driver.build(path.read_bytes()), kernel, julia))
            except LaunchError as error:
                print(f"{path.name}: {name}: {error}", flush=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])
