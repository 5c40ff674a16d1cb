"""Run time of eight kernels on an NVIDIA GPU, beside CUDA C under nvcc -O3."""

import math
import random
import statistics
from dataclasses import dataclass
from struct import unpack_from

from forklib.build import Build
from forklib.cuda import CudaError, Driver
from forklib.system import ForkError

from . import _kernels, _workloads
from ._kernels import Kernel
from ._workloads import Workload

ROUNDS = 21
LAUNCHES = 5
SAMPLE = 500


@dataclass(frozen=True)
class Contender:
    label: str
    kernels: dict[str, Kernel]
    is_julia: bool = False
    fuses: bool = False


class _Loaded:
    """One contender's kernel on the GPU."""

    def __init__(self, gpu: Driver, work: Workload, name: str, contender: Contender) -> None:
        self._gpu, self._work, self._label = gpu, work, f"{name} of {contender.label}"
        self._kernel = gpu.load(contender.kernels[name].cubin, contender.kernels[name].entry)
        self._arguments = work.julia_arguments if contender.is_julia else work.cuda_arguments
        self.unstable = work.unstable if contender.fuses else 0

    def _launch(self) -> None:
        self._gpu.launch(self._kernel, self._arguments, self._work.grid, self._work.block)

    def result(self, sample: dict[int, float]) -> bytes:
        """The output, which must have the elements of `sample`."""
        self._gpu.write(self._work.output, self._work.initial)
        self._launch()
        data = self._gpu.download(self._work.output, len(self._work.initial))
        found = {i: unpack_from(self._work.code, data, 4 * i)[0] for i in sample}
        slack = {"rel_tol": self._work.tolerance, "abs_tol": self._work.tolerance}
        wrong = [i for i, value in sample.items() if not math.isclose(found[i], value, **slack)]
        if len(wrong) > self.unstable * len(sample):
            i = wrong[0]
            raise ForkError(f"{self._label}: element {i} is {found[i]}, not {sample[i]}")
        return data

    def milliseconds(self) -> float:
        self._launch()  # The GPU is busy while the others are queued.
        start = self._gpu.mark()
        for _ in range(LAUNCHES):
            self._launch()
        return self._gpu.milliseconds(start, self._gpu.mark()) / LAUNCHES


def _check(name: str, work: Workload, kernels: list[_Loaded]) -> None:
    """Compares a sample of each result with the host's, and the whole results with each other."""
    count = len(work.initial) // 4
    indices = [0, count - 1, *random.Random(1).sample(range(count), SAMPLE)]
    sample = {i: work.expected(i) for i in indices}
    exact = None
    for kernel in kernels:
        result = kernel.result(sample)
        if not (kernel.unstable or work.tolerance) and result != (exact := exact or result):
            raise ForkError(f"the results of {name} differ")


def compare(gpu: Driver, contenders: list[Contender]) -> None:
    """Prints the time of the first contender, and the ratio of each other one to it."""
    print(f"{'':21}", *(f"{contender.label:>12}" for contender in contenders))
    for name in _kernels.NAMES:
        work: Workload = getattr(_workloads, name)(gpu)
        kernels = [_Loaded(gpu, work, name, contender) for contender in contenders]
        _check(name, work, kernels)
        rounds = [[kernel.milliseconds() for kernel in kernels] for _ in range(ROUNDS)]
        peer, *others = (statistics.median(times) for times in zip(*rounds, strict=True))
        ratios = (f"{time / peer:12.3f}" for time in others)
        print(f"{name:12} {work.size:8} {peer:9.3f} ms", *ratios, flush=True)


def report(build: Build) -> None:
    try:
        gpu = Driver()
    except CudaError as error:
        print(f"not measured: no NVIDIA GPU: {error}")
        return
    if not _kernels.has_toolkit():
        return
    processor = gpu.architecture()
    peer = Contender("CUDA C", _kernels.from_cuda(processor), fuses=True)
    ours = [
        Contender(f"Julia {julia}", _kernels.from_julia(build, julia, processor), is_julia=True)
        for julia in _kernels.JULIAS
    ]
    # Julia rounds a * b + c twice, and nvcc by default once.
    unfused = Contender("-fmad=false", _kernels.from_cuda(processor, "-fmad=false"))
    print(f"LLVM {build.llvm}, {gpu.name()}, median of {ROUNDS} rounds of {LAUNCHES} launches")
    compare(gpu, [peer, *ours, unfused])
