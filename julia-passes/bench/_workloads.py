"""Inputs that fill a GPU, for the kernels of _kernels.py, and the results that they must give."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from struct import pack

from forklib.cuda import Driver, Shape

# The input repeats with a prime period. Small multiples of 1/4 make every sum exact, in any order.
_VALUES = [n / 4 for n in random.Random(1).choices(range(-32, 33), k=100_003)]


def _value(index: int) -> float:
    return _VALUES[index % len(_VALUES)]


def _floats(count: int, start: int = 0, values: Sequence[float] = _VALUES) -> bytes:
    period = pack(f"<{len(values)}f", *values[start:], *values[:start])
    return (period * (count // len(values) + 1))[: 4 * count]


def _scalars(codes: str, *values: float) -> list[bytes]:
    return [pack(f"<{code}", value) for code, value in zip(codes, values, strict=True)]


def _array(address: int, *dims: int) -> bytes:
    return pack(f"<Q{len(dims)}q", address, *dims)


@dataclass(frozen=True)
class Workload:
    size: str
    grid: Shape
    block: Shape
    julia_arguments: list[bytes]
    cuda_arguments: list[bytes]
    # The result's address, its content before the launch, and its elements by index afterwards.
    output: int
    initial: bytes
    expected: Callable[[int], float]
    code: str = "f"
    # The share of elements that a fused multiply-add may change.
    unstable: float = 0
    # By how much each element may differ, relative to the larger of itself and 1.
    tolerance: float = 0


def saxpy(gpu: Driver) -> Workload:
    n, a = 2**26, 2.5
    initial = _floats(n, start=7)
    y, x = gpu.upload(initial), gpu.upload(_floats(n))
    julia = [_array(y, n), _array(x, n), *_scalars("f", a)]
    cuda = _scalars("QQfi", y, x, a, n)

    def expected(i: int) -> float:
        return a * _value(i) + _value(i + 7)

    return Workload("2^26", (n // 256, 1), (256, 1), julia, cuda, y, initial, expected)


def stencil(gpu: Driver) -> Workload:
    n = 8192
    initial = _floats(n * n, start=7)
    out, u = gpu.upload(initial), gpu.upload(_floats(n * n))
    julia, cuda = [_array(out, n, n), _array(u, n, n)], _scalars("QQii", out, u, n, n)

    def expected(k: int) -> float:
        if all(0 < index < n - 1 for index in divmod(k, n)):
            return sum(_value(k + d) for d in (-1, 1, -n, n)) - 4 * _value(k)
        return _value(k + 7)

    return Workload(f"{n}^2", (n // 32, n // 8), (32, 8), julia, cuda, out, initial, expected)


def reduce(gpu: Driver) -> Workload:
    n, blocks = 2**26, 2**18
    initial = b"\xff" * 4 * blocks
    sums, x = gpu.upload(initial), gpu.upload(_floats(n))
    julia, cuda = [_array(sums, blocks), _array(x, n)], _scalars("QQii", sums, x, blocks, n)

    def expected(block: int) -> float:
        return sum(_value(256 * block + t) for t in range(256))

    return Workload("2^26", (blocks, 1), (256, 1), julia, cuda, sums, initial, expected)


def matmul(gpu: Driver) -> Workload:
    n = 2048
    initial = b"\xff" * 4 * n * n
    c, a, b = map(gpu.upload, (initial, _floats(n * n), _floats(n * n, start=7)))
    julia, cuda = [_array(m, n, n) for m in (c, a, b)], _scalars("QQQii", c, a, b, n, n)

    def expected(index: int) -> float:
        j, i = divmod(index, n)
        return sum(_value(i + n * k) * _value(k + n * j + 7) for k in range(n))

    return Workload(f"{n}^2", (n // 16, n // 16), (16, 16), julia, cuda, c, initial, expected)


def mandelbrot(gpu: Driver) -> Workload:
    n, origin, limit = 2**23, -2 + 0.3j, 1000
    step, initial = 2.5 / n, b"\xff" * 4 * n
    out = gpu.upload(initial)
    julia = [_array(out, n), pack("<2d", origin.real, origin.imag), *_scalars("di", step, limit)]
    cuda = _scalars("Qdddii", out, origin.real, origin.imag, step, limit, n)

    def expected(i: int) -> float:
        z, c, count = 0j, origin + i * step, 0
        while count < limit and z.real * z.real + z.imag * z.imag <= 4:
            z, count = z * z + c, count + 1
        return count

    shape = (n // 256, 1), (256, 1)
    return Workload("2^23", *shape, julia, cuda, out, initial, expected, "i", unstable=0.01)


def blackscholes(gpu: Driver, n: int = 2**24) -> Workload:
    strike, rate, volatility = 20, 1 / 32, 0.25
    prices, years = [20 + v for v in _VALUES], [2 + v / 8 for v in reversed(_VALUES)]
    initial = b"\xff" * 4 * n
    arrays = list(map(gpu.upload, (initial, _floats(n, values=prices), _floats(n, values=years))))
    terms = _scalars("fff", strike, rate, volatility)
    julia = [*(_array(array, n) for array in arrays), *terms]
    cuda = [*_scalars("QQQ", *arrays), *terms, *_scalars("i", n)]

    def expected(i: int) -> float:
        s, t = prices[i % len(prices)], years[i % len(years)]
        spread = volatility * math.sqrt(t)
        d = (math.log(s / strike) + (rate + volatility**2 / 2) * t) / spread
        normal = NormalDist().cdf
        return s * normal(d) - strike * math.exp(-rate * t) * normal(d - spread)

    shape = (n // 256, 1), (256, 1)
    return Workload(str(n), *shape, julia, cuda, arrays[0], initial, expected, tolerance=1e-4)


def nbody(gpu: Driver, n: int = 2**15) -> Workload:
    values = [abs(v) for v in _VALUES]
    initial = b"\xff" * 4 * n
    out, bodies = gpu.upload(initial), gpu.upload(_floats(4 * n, values=values))
    julia, cuda = [_array(out, n), _array(bodies, 4 * n)], _scalars("QQi", out, bodies, n)
    rows = [[values[(4 * j + k) % len(values)] for k in range(4)] for j in range(n)]

    def expected(i: int) -> float:
        return sum(row[3] / math.hypot(math.dist(row[:3], rows[i][:3]), 0.5) for row in rows)

    shape = (n // 256, 1), (256, 1)
    return Workload(str(n), *shape, julia, cuda, out, initial, expected, tolerance=1e-3)


def shuffle(gpu: Driver, n: int = 2**26) -> Workload:
    initial = b"\xff" * 4 * (n // 32)
    sums, x = gpu.upload(initial), gpu.upload(_floats(n))
    julia, cuda = [_array(sums, n // 32), _array(x, n)], _scalars("QQi", sums, x, n)

    def expected(warp: int) -> float:
        return sum(_value(32 * warp + lane) for lane in range(32))

    return Workload(str(n), (n // 256, 1), (256, 1), julia, cuda, sums, initial, expected)
