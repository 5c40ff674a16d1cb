"""Runs PTX: on an NVIDIA GPU if the CUDA driver finds one, and else in the simulator.

A thrown exception ends the CUDA context for the whole process, and a new context takes far longer
than a case. So the driver lives in a child process, which serves launches until one of them fails.
"""

import atexit
import functools
import os
import subprocess
import sys
import tempfile
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from support import BUILDS

from forklib.cuda import CudaError, Driver, entries, environment_with_driver
from forklib.system import PROJECT

from .device import Device, LaunchError, only_kernel

_SECONDS = 60
_STACK_SIZE = 8192  # for the recursive kernels


@functools.cache
def driver_environment():
    """The environment for a process that loads libcuda.so.1."""
    return environment_with_driver(BUILDS[-1])


def is_simulated():
    return driver_environment() != dict(os.environ)


def _serve(connection):
    try:
        driver = Driver()
        driver.set_stack_size(_STACK_SIZE)
        while True:
            method, arguments = connection.recv()
            connection.send(getattr(driver, method)(*arguments))
    except CudaError as error:
        sys.exit(str(error))
    except EOFError:
        pass


class _Server:
    """Has the methods of a Driver, and calls them in a child process."""

    def __init__(self):
        self._process = None
        atexit.register(self.stop)

    def _start(self):
        self._connection, theirs = Pipe()
        self._output = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                cwd=Path(__file__).parents[1],
                env=driver_environment() | {"PYTHONPATH": str(PROJECT)},
                pass_fds=[theirs.fileno()],
                stdout=self._output,
                stderr=self._output,
            )

    def stop(self):
        """Returns what the driver printed."""
        if not (process := self._process):
            return ""
        self._process = None
        self._connection.close()
        process.wait()
        with self._output as output:
            output.seek(0)
            return output.read()

    def _call(self, method, *arguments):
        if not self._process:
            self._start()
        try:
            self._connection.send((method, arguments))
            if self._connection.poll(_SECONDS):
                return self._connection.recv()
        except (EOFError, ConnectionError):
            raise LaunchError(self.stop().strip()) from None
        self._process.kill()
        raise LaunchError(f"no result after {_SECONDS} s {self.stop()}")

    def __getattr__(self, method):
        return functools.partial(self._call, method)


_SERVER = _Server()


@functools.cache
def find_gpu():
    """The GPU's name for -mcpu, such as sm_90."""
    return _SERVER.architecture()


class Gpu(Device):
    """One kernel of the text `ptx`: its only one, or the one named."""

    def __init__(self, ptx, julia, kernel=None):
        super().__init__(julia)
        self._kernel = _SERVER.load(ptx.encode(), kernel or only_kernel(entries(ptx)))

    def upload(self, data):
        return _SERVER.upload(data)

    def download(self, address, size):
        return _SERVER.download(address, size)

    def run(self, arguments, grid, block, throws):
        _SERVER.launch(self._kernel, arguments, grid, block)
        status = _SERVER.wait()
        message = "" if status == "CUDA_SUCCESS" else _SERVER.stop()
        if status != ("CUDA_ERROR_ASSERT" if throws else "CUDA_SUCCESS"):
            raise LaunchError(f"the launch ended with {status}: {message[:2000]}")
        if throws:
            self.check_message(message, throws)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
