"""NVIDIA's tools, and as much of the CUDA driver as it takes to launch and time a kernel."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .build import Build
from .system import PROJECT, ForkError

Shape = tuple[int, int]

_CAPABILITY = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR
_STACK_SIZE = 0  # CU_LIMIT_STACK_SIZE


def find_tool(name: str) -> Path | None:
    """A program of the CUDA toolkit, such as ptxas."""
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    found = shutil.which(name) or shutil.which(name, path=toolkit / "bin")
    return Path(found) if found else None


def find_libdevice() -> Path | None:
    ptxas = find_tool("ptxas")
    return ptxas and next(ptxas.resolve().parents[1].glob("nvvm/libdevice/libdevice.*.bc"), None)


def entries(ptx: str) -> list[str]:
    return re.findall(r"(?m)^(?:\.\w+ )*\.entry\s+([\w$]+)", ptx)


def environment_with_driver(build: Build) -> dict[str, str]:
    """For a process that loads libcuda.so.1: NVIDIA's if it finds a GPU, and else the simulator."""
    probe = [sys.executable, "-c", "from forklib.cuda import Driver; Driver()"]
    if subprocess.run(probe, cwd=PROJECT, capture_output=True, check=False).returncode == 0:
        return dict(os.environ)
    return os.environ | {"LD_LIBRARY_PATH": str(build.make_simulator())}


class CudaError(ForkError):
    """There is no driver, or it has refused something."""


class Driver:
    """The first GPU. Handles and addresses are integers."""

    def __init__(self) -> None:
        try:
            self._cuda = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise CudaError(str(error)) from None
        self._call("cuInit", 0)
        self._call("cuCtxSetCurrent", self._create("cuDevicePrimaryCtxRetain", 0))

    def _status(self, function: str, *arguments: object) -> str:
        name = ctypes.c_char_p()
        status = getattr(self._cuda, function)(*arguments)
        self._cuda.cuGetErrorName(status, ctypes.byref(name))
        return name.value.decode() if name.value else f"status {status}"

    def _call(self, function: str, *arguments: object) -> None:
        if (status := self._status(function, *arguments)) != "CUDA_SUCCESS":
            raise CudaError(f"{function} returned {status}")

    def _create(self, function: str, *arguments: object) -> ctypes.c_uint64:
        handle = ctypes.c_uint64()
        self._call(function, ctypes.byref(handle), *arguments)
        return handle

    def name(self) -> str:
        text = ctypes.create_string_buffer(256)
        self._call("cuDeviceGetName", text, len(text), 0)
        return text.value.decode()

    def architecture(self) -> str:
        """The name for -mcpu, such as sm_90."""
        major, minor = (self._create("cuDeviceGetAttribute", n, 0).value for n in _CAPABILITY)
        return f"sm_{major}{minor}"

    def set_stack_size(self, size: int) -> None:
        self._call("cuCtxSetLimit", _STACK_SIZE, ctypes.c_size_t(size))

    def load(self, image: bytes, entry: str) -> int:
        """A kernel of a PTX text or a cubin, with fresh global variables."""
        module = self._create("cuModuleLoadData", image)
        return self._create("cuModuleGetFunction", module, entry.encode()).value

    def upload(self, data: bytes) -> int:
        address = self._create("cuMemAlloc_v2", ctypes.c_size_t(len(data))).value
        self.write(address, data)
        return address

    def write(self, address: int, data: bytes) -> None:
        self._call("cuMemcpyHtoD_v2", ctypes.c_uint64(address), data, ctypes.c_size_t(len(data)))

    def download(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self._call("cuMemcpyDtoH_v2", data, ctypes.c_uint64(address), ctypes.c_size_t(size))
        return data.raw

    def launch(self, kernel: int, arguments: Sequence[bytes], grid: Shape, block: Shape) -> None:
        pointers = (ctypes.c_char_p * len(arguments))(*arguments)
        shape = *grid, 1, *block, 1
        self._call("cuLaunchKernel", ctypes.c_uint64(kernel), *shape, 0, None, pointers, None)

    def wait(self) -> str:
        """How the launches ended, such as CUDA_SUCCESS. After an error the process must end."""
        return self._status("cuCtxSynchronize")

    def mark(self) -> int:
        """Puts a time stamp between the launches."""
        event = self._create("cuEventCreate", 0)
        self._call("cuEventRecord", event, None)
        return event.value

    def milliseconds(self, start: int, end: int) -> float:
        time = ctypes.c_float()
        self._call("cuEventSynchronize", ctypes.c_uint64(end))
        self._call("cuEventElapsedTime", ctypes.byref(time), *map(ctypes.c_uint64, (start, end)))
        return time.value
