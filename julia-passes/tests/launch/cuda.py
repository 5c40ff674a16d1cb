"""Runs cases on an NVIDIA GPU. Needs only the CUDA driver.

A thrown exception ends the CUDA context, so each case gets a process:

    python3 -m launch.cuda MODULE CASE FILE.ptx JULIA

Without arguments, that prints the GPU's architecture.
"""

import ctypes
import importlib
import re
import subprocess
import sys
from pathlib import Path

from .device import Device, LaunchError

_ASSERT = 710  # CUDA_ERROR_ASSERT
_CAPABILITY = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR


class NoGpu(Exception):
    """Says why nothing can be launched."""


class _Driver:
    def __init__(self):
        self.cuda = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)

    def call(self, name, *arguments):
        if status := getattr(self.cuda, name)(*arguments):
            raise LaunchError(f"{name} returned {status}")

    def attribute(self, number):
        value = ctypes.c_int()
        self.call("cuDeviceGetAttribute", ctypes.byref(value), number, 0)
        return value.value


class _Gpu(Device, _Driver):
    """One kernel, loaded in a context of its own."""

    def __init__(self, ptx, julia):
        Device.__init__(self, julia)
        _Driver.__init__(self)
        context, module, self.kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
        text = ptx.read_bytes()
        entries = re.findall(rb"\.entry\s+([\w$]+)", text)
        if len(entries) != 1:
            raise LaunchError(f"{len(entries)} kernel entries, not 1")
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuCtxSetLimit", 0, ctypes.c_size_t(8192))  # stack for the recursive kernels
        self.call("cuModuleLoadData", ctypes.byref(module), text)
        self.call("cuModuleGetFunction", ctypes.byref(self.kernel), module, entries[0])

    def upload(self, data):
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, ctypes.c_size_t(len(data)))
        return address.value

    def download(self, address, size):
        data = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", data, ctypes.c_uint64(address), ctypes.c_size_t(size))
        return data.raw

    def run(self, arguments, grid, block, throws):
        buffers = [ctypes.create_string_buffer(a) for a in arguments]
        pointers = (ctypes.c_void_p * len(buffers))(*map(ctypes.addressof, buffers))
        self.call("cuLaunchKernel", self.kernel, *grid, 1, *block, 1, 0, None, pointers, None)
        status = self.cuda.cuCtxSynchronize()
        if status != (_ASSERT if throws else 0):
            raise LaunchError(f"the launch ended with status {status}")


def _spawn(*arguments):
    return subprocess.run(
        [sys.executable, "-m", __name__, *map(str, arguments)],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=60,
        check=False,
    )


def architecture():
    """The GPU's name for -mcpu, such as sm_90. Raises NoGpu."""
    done = _spawn()
    if done.returncode:
        raise NoGpu(f"no NVIDIA GPU: {done.stderr.strip()}")
    return done.stdout.strip()


def run_case(case, ptx, julia):
    """Returns what the driver printed."""
    done = _spawn(case.__module__, case.__name__, ptx, julia)
    if done.returncode:
        raise LaunchError(f"status {done.returncode}\n{done.stderr[-2000:]}")
    return done.stdout + done.stderr


def _main(arguments):
    try:
        if arguments:
            module, case, ptx, julia = arguments
            getattr(importlib.import_module(module), case)(_Gpu(Path(ptx), julia))
        else:
            print("sm_{}{}".format(*map(_Driver().attribute, _CAPABILITY)))
    except (OSError, LaunchError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(sys.argv[1:])
