"""Runs one operation on many inputs, and compares it with a model.

An operation becomes a function that goes through rows of four slots: three operands and a result.
A model takes and returns unsigned integers and Python floats, and returns None for poison.
"""

import itertools
import math
import random
import struct
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from launch.device import WrongValue

SLOT = 32
ROW = 4 * SLOT
_MOST_ROWS = 300
# The bits of the exponent and of the fraction.
FORMATS = {"half": (5, 10), "bfloat": (8, 7), "float": (8, 23), "double": (11, 52)}


def width(ty):
    return 1 + sum(FORMATS[ty]) if ty in FORMATS else int(ty[1:])


def signed(value, bits):
    return value - (value >> (bits - 1) << bits)


def decode(ty, bits):
    if ty not in FORMATS:
        return bits
    if ty == "bfloat":
        return decode("float", bits << 16)
    code = {"half": "<e", "float": "<f", "double": "<d"}[ty]
    return struct.unpack(code, bits.to_bytes(width(ty) // 8, "little"))[0]


def encode(ty, value):
    """Rounds once, to nearest even."""
    if ty not in FORMATS:
        return int(value) % 2 ** width(ty)
    exponent_bits, fraction_bits = FORMATS[ty]
    infinity = (2**exponent_bits - 1) << fraction_bits
    if math.isnan(value):
        return infinity | 1 << (fraction_bits - 1)
    sign = (math.copysign(1, value) < 0) << (width(ty) - 1)
    if math.isinf(value) or not value:
        return sign | (infinity if value else 0)
    least = 2 - 2 ** (exponent_bits - 1)
    exponent = max(math.frexp(value)[1] - 1, least)
    digits = round(abs(Fraction(value)) / Fraction(2) ** (exponent - fraction_bits))
    return sign | min(((exponent - least) << fraction_bits) + digits, infinity)


def _samples(ty):
    """Bit patterns at which an expansion could go wrong."""
    bits = width(ty)
    top = 1 << (bits - 1)
    if ty not in FORMATS:
        noise = random.Random(bits).getrandbits
        some = [0, 1, 2, 3, bits - 1, bits, top - 1, top, top + 1, -2, -1, 1 << bits // 2]
        return sorted({v % (2 * top) for v in (*some, noise(bits), noise(bits), noise(bits // 2))})
    numbers = [0, 0.5, 1, 1.5, 2.5, 3.3, 127.5, 128, 255.5, 2**31, 2**63, math.inf, math.nan]
    # Next to the midpoints of half and bfloat, and the largest number with a fraction.
    numbers += [1 + 2**-11 + 2**-40, 1 + 3 * 2**-8 - 2**-40, 2 ** FORMATS[ty][1] - 0.5]
    infinity, normal = encode(ty, math.inf), 1 << FORMATS[ty][1]
    patterns = [1, normal - 1, normal, encode(ty, 0.5) - 1, infinity - 1]
    return [p | s for p in patterns + [encode(ty, float(n)) for n in numbers] for s in (0, top)]


@dataclass(frozen=True)
class Operation:
    """`body` computes %r from %a, %b and %c, or writes the result through %out."""

    name: str
    result: str
    operands: tuple
    body: str
    model: Callable
    readers: tuple = ("7", "3.2", "nvvm")

    def _offset(self):
        """A narrow result is not at the start of a word."""
        return 3 * SLOT + (2 if width(self.result) <= 16 else 0)

    def function(self, symbol, convention):
        loads = "".join(
            f"%p{name} = getelementptr i8, ptr %row, i64 {SLOT * k}\n"
            f"%{name} = load {ty}, ptr %p{name}\n"
            for k, (name, ty) in enumerate(zip("abc", self.operands, strict=False))
        )
        store = "" if "%out" in self.body else f"store {self.result} %r, ptr %out"
        return f"""
            define {convention} void @{symbol}(ptr %rows, i64 %count) {{
            entry:
              br label %loop
            loop:
              %i = phi i64 [ 0, %entry ], [ %next, %loop ]
              %row = getelementptr [{ROW} x i8], ptr %rows, i64 %i
              %out = getelementptr i8, ptr %row, i64 {self._offset()}
              {loads}{self.body}
              {store}
              %next = add i64 %i, 1
              %more = icmp ult i64 %next, %count
              br i1 %more, label %loop, label %done, !llvm.loop !0
            done:
              ret void
            }}"""

    def check(self, run):
        """`run` takes the bytes of the rows and their number, and returns the bytes afterwards."""
        inputs = list(itertools.product(*map(_samples, self.operands)))
        if len(inputs) > _MOST_ROWS:
            # Zeros, infinities and NaNs meet each other in any case.
            special = [row for row in inputs if all(map(_is_special, self.operands, row))]
            inputs = special[:_MOST_ROWS] + random.Random(1).sample(inputs, _MOST_ROWS)
        cases = [(row, self.model(*map(decode, self.operands, row))) for row in inputs]
        cases = [(row, wanted) for row, wanted in cases if wanted is not None]
        before = b"".join(
            b"".join(v.to_bytes(SLOT, "little") for v in row).ljust(ROW, b"\xa5")
            for row, _ in cases
        )
        after, size = run(before, len(cases)), -(-width(self.result) // 8)
        for k, (row, wanted) in enumerate(cases):
            begin, start, end = k * ROW, k * ROW + self._offset(), (k + 1) * ROW
            got = int.from_bytes(after[start : start + size], "little") % 2 ** width(self.result)
            if encode(self.result, decode(self.result, got)) != encode(self.result, wanted):
                raise WrongValue(f"{[*map(hex, row)]} gives {got:#x}, not {wanted}")
            for part in (slice(begin, start), slice(start + size, end)):
                if after[part] != before[part]:
                    raise WrongValue(f"{[*map(hex, row)]} changes other memory")


def _is_special(ty, bits):
    return ty in FORMATS and not 0 < abs(decode(ty, bits)) < math.inf
