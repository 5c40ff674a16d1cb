"""The operations that the device pipeline expands itself are exact, on edge values."""

import functools
import itertools
import math
import re
from dataclasses import dataclass
from fractions import Fraction
from struct import pack

from launch import cpu, cuda
from launch.floats import FORMATS
from launch.suite import LEVELS, LaunchTest, lower
from operations import OPERATIONS, function_name
from support import BUILDS

SLOT = 32  # bytes for each operand and result
BASES = (0.0, -0.0, 1.0, -1.0, 1.5, -3.0, 0.5, math.inf, -math.inf, math.nan)
EXPONENTS = (0, 1, -1, 2, -2, 3, -3, 6, 7, -7, 8, 2**31 - 1, 1 - 2**31, -(2**31))


def limits(signed, bits=128):
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if signed else range(2**bits)


def edge_integers(form):
    """Powers of two, and the ties of `form` next to them, each with its neighbours."""
    found = set()
    for k in (0, 1, 11, 15, 16, 24, 25, 53, 54, 62, 63, 64, 65, 66, 100, 126, 127, 128):
        half = 2**k >> form.precision
        found |= {2**k + n * half // 2 + d for n in (-1, 0, 2, 6) for d in (-1, 0, 1)}
    return sorted(found | {-n for n in found})


def edge_floats(form):
    points = [2**k for k in (0, 15, 23, 24, 31, 52, 53, 62, 63, 64, 65, 100, 126, 127, 128, 200)]
    points += [Fraction(1, 2**20), 0.5, 1.5, 2.5, 3**45, 3**80, 2 ** (form.precision - 1) - 0.5]
    found = sorted({value for point in points for value in form.neighbours(point)} | {math.inf})
    return [math.nan, 0.0, -0.0, *found, *(-value for value in found)]


def power(base, n):
    if not n or math.isnan(base):
        return base if n else 1.0
    sign = int(math.copysign(1, base)) ** (n % 2)
    if abs(base) == 1 or base and math.isfinite(base) and abs(n) < 100:
        return sign * (1 if abs(base) == 1 else Fraction(abs(base)) ** n)
    return sign * (math.inf if (abs(base) > 1) == (n > 0) else 0.0)


def dividends(form):
    points = (Fraction(1, 10), 1, 3, 7 * 2**12, 10**22, 10**38, 10**308)
    tiny = (Fraction(3, 2**k) for k in (24, 130, 149, 1030, 1074))
    found = sorted({float(form.round(point)) for point in (*points, *tiny)} | {0.0, math.inf})
    return [math.nan, *found, *(-value for value in found[::2])]


def remainder(x, y):
    return math.nan if math.isinf(x) or y == 0 else math.fmod(x, y)


def examples(opcode, form):
    """Pairs of operands and result. Leaves out the operands whose result is undefined."""
    allowed = limits(signed="ui" not in opcode, bits=64 if opcode[0] == "l" else 128)
    if opcode == "powi":
        return [((x, n), form.round(power(x, n))) for x in BASES for n in EXPONENTS]
    if opcode == "frem":
        return [((x, y), remainder(x, y)) for x, y in itertools.product(dividends(form), repeat=2)]
    if opcode.endswith("tofp"):
        return [((n,), form.round(n)) for n in edge_integers(form) if n in allowed]
    if opcode.endswith(".sat"):
        return [
            ((x,), 0 if math.isnan(x) else int(min(max(x, allowed[0]), allowed[-1])))
            for x in edge_floats(form)
        ]

    def to_integer(x):
        if opcode.endswith("round"):
            return int(Fraction(x) + Fraction(math.copysign(0.5, x)))
        return round(x) if opcode.endswith("rint") else int(x)

    pairs = [((x,), to_integer(x)) for x in edge_floats(form) if math.isfinite(x)]
    return [pair for pair in pairs if pair[1] in allowed]


class Codec:
    """The bytes of a scalar or vector type."""

    def __init__(self, llvm_type):
        lanes, scalar = re.fullmatch(r"(?:<(\d+) x )?(\w+)>?", llvm_type).groups()
        self.lanes, self.form = int(lanes or 1), FORMATS.get(scalar)
        self.size = (self.form.bits if self.form else int(scalar[1:])) // 8

    def _bits(self, value):
        return self.form.encode(value) if self.form else value % 256**self.size

    def encode(self, value):
        return (self._bits(value).to_bytes(self.size, "little") * self.lanes).ljust(SLOT, b"\0")

    def holds(self, data, value):
        lanes = (data[k * self.size :][: self.size] for k in range(self.lanes))
        found = [int.from_bytes(lane, "little") for lane in lanes]
        if self.form and math.isnan(value):
            return all(map(self.form.is_nan, found))
        return set(found) == {self._bits(value)}


@dataclass
class Check:
    """An entry of operations.OPERATIONS, with examples."""

    name: str
    result: str
    types: tuple
    text: str
    declaration: str
    examples: list

    def kernel(self):
        """It applies the operation to each of %n records: a result, then the operands."""
        loads = "".join(
            f"""
              %p{x} = getelementptr i8, ptr addrspace(1) %p, i64 {k * SLOT}
              %{x} = load {t}, ptr addrspace(1) %p{x}, align 16"""
            for k, (x, t) in enumerate(zip("ab", self.types, strict=False), 1)
        )
        return f"""
            define void @{function_name(self.name)}(ptr addrspace(1) %records, i64 %n) {{
            top:
              br label %loop
            loop:
              %i = phi i64 [ 0, %top ], [ %next, %loop ]
              %p = getelementptr [{3 * SLOT} x i8], ptr addrspace(1) %records, i64 %i {loads}
              %r = {self.text}
              store {self.result} %r, ptr addrspace(1) %p, align 16
              %next = add i64 %i, 1
              %done = icmp eq i64 %next, %n
              br i1 %done, label %end, label %loop
            end:
              ret void
            }}"""

    @functools.cached_property
    def records(self):
        codecs = list(map(Codec, self.types))
        encoded = (b"".join(map(Codec.encode, codecs, operands)) for operands, _ in self.examples)
        return b"".join((b"\xa5" * SLOT + record).ljust(3 * SLOT) for record in encoded)

    def wrong_examples(self, kind, program):
        device = kind(program, "1.12", function_name(self.name))
        memory = device.upload(self.records)
        device.launch(pack("Q", memory), pack("q", len(self.examples)), grid=(1, 1), block=(1, 1))
        codec = Codec(self.result)
        records = device.download(memory, len(self.records))
        results = (records[k : k + SLOT] for k in range(0, len(records), 3 * SLOT))
        pairs = zip(self.examples, results, strict=True)
        return [(e, data[: codec.size].hex()) for e, data in pairs if not codec.holds(data, e[1])]


def checks(pattern):
    """For the operations that match `pattern`, whose first group is the opcode."""
    for name, (result, types, text, declaration) in OPERATIONS.items():
        if match := re.fullmatch(pattern, name):
            form = Codec(result).form or Codec(types[0]).form
            yield Check(name, result, types, text, declaration, examples(match[1], form))


def with_constant_exponent(check, n):
    name, text = f"{check.name}.{n % 2**32}", check.text.replace("%b", str(n))
    chosen = [example for example in check.examples if example[0][1] == n]
    return Check(name, check.result, check.types, text, check.declaration, chosen)


def module(all_checks):
    numbers = range(1, len(all_checks) + 1)
    return "\n".join(
        [
            *(check.kernel() for check in all_checks),
            *sorted({check.declaration for check in all_checks}),
            f"!julia.kernel = !{{{', '.join(f'!{n}' for n in numbers)}}}",
            "!llvm.module.flags = !{!0}",
            '!0 = !{i32 1, !"julia.version", !"1.12"}',
            *(f"!{n} = !{{ptr @{function_name(c.name)}}}" for n, c in enumerate(all_checks, 1)),
        ]
    )


class Expansions(LaunchTest):
    def run_checks(self, all_checks, original):
        """`original` is a pattern for the operation, which the host must not get to see."""
        self.assertTrue(all_checks)
        source = self.scratch / "operations.ll"
        source.write_text(module(all_checks))
        self.assertRegex(source.read_text(), original)
        for build, processor, level in itertools.product(BUILDS, ("sm_90", "gfx90a"), LEVELS):
            lowered = lower(build, source, processor, level)
            self.assertNotRegex(lowered, original)
            program = self.for_cpu(build, lowered)
            for check in all_checks:
                with self.subTest(check.name, llvm=build.llvm, cpu=processor, level=level):
                    self.assertEqual(check.wrong_examples(cpu.Cpu, program), [])
        for_gpu = functools.cache(self.for_gpu)
        for build, level, check in itertools.product(BUILDS, LEVELS, all_checks):
            with self.subTest(check.name, llvm=build.llvm, on="gpu", level=level):
                self.assertEqual(check.wrong_examples(cuda.Gpu, for_gpu(build, source, level)), [])

    def test_powi(self):
        found = {check.name: check for check in checks(r"(powi)\..*")}
        constant = [with_constant_exponent(found["powi.f64"], n) for n in EXPONENTS]
        self.run_checks([*found.values(), *constant], r"llvm\.powi")

    def test_remainder(self):
        self.run_checks(list(checks(r"(frem)\..*")), r"= frem ")

    def test_from_i128(self):
        self.run_checks(list(checks(r"([su]itofp)\.(v2)?i128\..*")), r"itofp .*i128")

    def test_to_i128(self):
        found = list(checks(r"(fpto[su]i(?:\.sat)?)\..*i128"))
        self.run_checks(found, r"fpto[su]i[ .].*i128")

    def test_rounding_to_integers(self):
        self.run_checks(list(checks(r"(ll?(?:round|rint))\..*")), r"llvm\.ll?(round|rint)")
