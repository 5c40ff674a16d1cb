"""What a case sees of the machine that runs its kernel."""

import math
import re
import struct
from abc import ABC, abstractmethod


class LaunchError(AssertionError):
    """The kernel did not do what the case expects."""


class WrongValue(LaunchError):
    """It ran to its end, with a wrong result."""


def _agree(got, want, tolerance):
    if isinstance(want, float) and math.isnan(want):
        return math.isnan(got)
    return got == want or bool(tolerance) and math.isclose(got, want, rel_tol=tolerance)


class Array:
    """Device memory. As an argument it is a DevArray: the pointer, then the dimensions."""

    def __init__(self, device, code, values, dims):
        self.device, self.format = device, f"<{len(values)}{code}"
        self.address = device.upload(struct.pack(self.format, *values))
        self.pointer = struct.pack("<Q", self.address)
        self.argument = self.pointer + struct.pack(f"<{len(dims)}q", *dims)

    def read(self):
        data = self.device.download(self.address, struct.calcsize(self.format))
        return struct.unpack(self.format, data)

    def expect(self, wanted, tolerance=0):
        for i, (got, want) in enumerate(zip(self.read(), wanted, strict=True), 1):
            if not _agree(got, want, tolerance):
                raise WrongValue(f"element {i} is {got}, not {want}")


class Device(ABC):
    """One kernel, ready to launch. `julia` says whose struct layout it expects."""

    def __init__(self, julia):
        self.julia, self.message = julia, ""

    def array(self, code, values, *dims):
        """`code` is the element type, as the struct module spells it."""
        return Array(self, code, values, dims or (len(values),))

    def launch(self, *arguments, grid=(4, 1), block=(256, 1), throws=None):
        """Takes arrays and bytes. `throws` is a pattern for the message of an expected throw."""
        values = [a.argument if isinstance(a, Array) else a for a in arguments]
        self.run(values, grid, block, throws)

    def check_message(self, message, pattern):
        """Keeps what a throw has printed."""
        self.message = message
        if not re.search(pattern, message):
            raise LaunchError(f"the message does not match {pattern}: {message[:2000]}")

    @abstractmethod
    def upload(self, data):
        """Returns the address of a copy of `data`."""

    @abstractmethod
    def download(self, address, size):
        """Returns the bytes at `address`."""

    @abstractmethod
    def run(self, arguments, grid, block, throws):
        """Raises LaunchError unless the kernel ends as `throws` says."""


def only_kernel(names):
    if len(names) != 1:
        raise LaunchError(f"{len(names)} kernel entries, not 1")
    return next(iter(names))


def cases_of(module):
    """Maps each kernel to its cases by name: case_KERNEL[_...] launches KERNEL."""
    kernels = {}
    for name, case in vars(module).items():
        if name.startswith("case_"):
            kernels.setdefault(name.split("_")[1], {})[name.removeprefix("case_")] = case
    return kernels
