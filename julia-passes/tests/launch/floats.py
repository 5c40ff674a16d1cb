"""Binary floating-point formats, in exact arithmetic."""

import math
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Format:
    """Every value of a format is a Python float too."""

    bits: int
    precision: int

    @property
    def _bias(self):
        return 2 ** (self.bits - self.precision - 1) - 1

    def _exponent(self, magnitude):
        """That of the last digit."""
        leading = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        leading -= magnitude < Fraction(2) ** leading
        return max(leading, 1 - self._bias) - self.precision + 1

    def round(self, value):
        """The nearest value, and of two the even one."""
        if not value or isinstance(value, float) and not math.isfinite(value):
            return float(value)
        magnitude = abs(Fraction(value))
        unit = Fraction(2) ** self._exponent(magnitude)
        nearest = round(magnitude / unit) * unit
        return (math.inf if nearest >= 2 ** (self._bias + 1) else float(nearest)) * (
            -1 if value < 0 else 1
        )

    def neighbours(self, value):
        """The value nearest to the positive `value`, and those on both sides of it."""
        unit = Fraction(2) ** self._exponent(Fraction(value))
        return [self.round(Fraction(value) + step * unit / 2) for step in (-2, -1, 0, 2)]

    def encode(self, value):
        """The bits of one of this format's values."""
        one, infinity = 1 << self.precision - 1, 2 * self._bias + 1
        if math.isnan(value):
            return infinity * one + one // 2
        sign = (math.copysign(1, value) < 0) << self.bits - 1
        if math.isinf(value) or not value:
            return sign + (infinity * one if value else 0)
        exponent = self._exponent(magnitude := abs(Fraction(value)))
        digits = int(magnitude / Fraction(2) ** exponent)
        return sign + (exponent + self.precision + self._bias - 2) * one + digits

    def is_nan(self, bits):
        return bits % 2 ** (self.bits - 1) > self.encode(math.inf)


FORMATS = {
    "half": Format(16, 11),
    "bfloat": Format(16, 8),
    "float": Format(32, 24),
    "double": Format(64, 53),
}
