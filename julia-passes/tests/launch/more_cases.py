"""Arguments and expected results of the kernels in kernels/more_kernels.jl."""

import math
from fractions import Fraction
from struct import pack

from .cases import BOUNDS, DOMAIN, IDS, INEXACT, ZEROS, L, N, X, changed, f16, f32, mapped


def wrapped(value, bits=64):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def throwing(g, code, values, pattern, *arguments, result=None):
    g.launch(g.array(result or code, ZEROS), g.array(code, values), *arguments, throws=pattern)


def named(exception):
    """Julia 1.10's IR does not name the types of exceptions."""
    return f"{exception}|exception in "


def case_sine(g):
    xs = [x * 10.0 ** (k % 40 - 3) for k, x in enumerate(X)]  # each way to reduce the argument
    mapped(g, "d", [math.sin(x) for x in xs], g.array("d", xs), tolerance=1e-15)


def case_sine_throws_in_base(g):
    throwing(g, "d", changed(X, math.inf), "DomainError|domain_error")


def case_logarithm(g):
    mapped(g, "d", [math.log(v) + math.log2(v) for v in L], g.array("d", L), tolerance=1e-7)


def case_logarithm_throws_in_base(g):
    throwing(g, "d", changed(L, -1), DOMAIN)


def case_power(g):
    wanted = [v**2.7 + v ** (i & 7) for i, v in enumerate(L, 1)]
    mapped(g, "d", wanted, g.array("d", L), pack("d", 2.7), tolerance=1e-15)


def case_power_throws_in_base(g):
    throwing(g, "d", changed(L, -1), "DomainError|domainerror", pack("d", 2.7))


def case_rounding(g):
    mapped(g, "q", [round(x) + 1000 * int(math.hypot(x, 3)) for x in X], g.array("d", X))


def case_rounding_throws(g):
    throwing(g, "d", changed(X, 1e30), named(INEXACT), result="q")


def case_remainder(g):
    xs = [x * 10.0 ** (k % 30) for k, x in enumerate(X)]
    mapped(
        g, "d", [math.fmod(x, 0.7) + 8 * (x % 0.7) for x in xs], g.array("d", xs), pack("d", 0.7)
    )


def case_halffma(g):
    mapped(g, "e", [f16(x * f16(0.1) + f16(0.1)) for x in X], g.array("e", X), pack("e", 0.1))


def case_fastpower(g):
    wanted = [v ** ((i & 7) - 3) + v**5 for i, v in enumerate(L, 1)]
    mapped(g, "d", wanted, g.array("d", L), tolerance=1e-14)


def case_checked(g):
    mapped(g, "q", [v * v + math.gcd(v, 360) for v in L], g.array("q", L))


def case_checked_throws(g):
    throwing(g, "q", changed(L, 2**32), "OverflowError|overflowerr")


def case_complexes(g):
    w = 3 - 0.7j
    wanted = [(complex(x, 1) ** 2 * w.conjugate() / w).imag for x in X]
    mapped(g, "d", wanted, g.array("d", X), pack("2d", w.real, w.imag), tolerance=1e-12)


def case_rationals(g):
    sums = [Fraction(v, 12) + Fraction(1, i) for i, v in enumerate(L, 1)]
    mapped(g, "q", [r.numerator - r.denominator for r in sums], g.array("q", L))


def case_widefloat(g):
    wide = [int(x * 2**90) + i for i, x in enumerate(X, 1)]
    mapped(g, "d", [float(w >> 3) + f32(w % 2**128 >> 64) for w in wide], g.array("d", X))


def keyed(g, tag, key, salt):
    alignment = 8 if g.julia == "1.10" else 16
    members = pack("B", tag), (key % 2**128).to_bytes(16, "little"), pack("I", salt)
    return b"".join(member.ljust(alignment, b"\xff") for member in members)


def fold(tag, key, salt):
    return wrapped((key % 2**128 >> 64) + key + tag + salt)


def case_widestruct(g):
    keys = [(k, 3**70 * k, 100 + k) for k in (1, 2, 3)]
    chosen = ((i, *keys[i % 3]) for i in IDS)
    wanted = [fold(tag + 1, key * i, salt + i) - 5 for i, tag, key, salt in chosen]
    mapped(g, "q", wanted, pack("b", -5), b"".join(keyed(g, *k) for k in keys))


def case_widetable(g):
    mapped(g, "q", [fold(k, (k << 100) + 7 * k, 1000 * k) for k in ((i & 3) + 1 for i in IDS)])


def case_wideobject(g):
    mapped(g, "q", [4 * (i + 3) + 5 + 4 + 1 for i in IDS])


def case_widememory(g):
    keys = [(i % 256, 3**70 * i, i) for i in IDS]
    memory = g.array("B", b"".join(keyed(g, *k) for k in keys))
    mapped(g, "q", [fold(*k) for k in keys], memory.pointer)
    mapped(g, "q", [fold(tag, ~key, salt + 1) for tag, key, salt in keys], memory.pointer)


def case_nested(g):
    def result(i):
        number, ends, weight = 7, [(1, 2), (3, 4)], 0.5
        for _ in range(i % 3):
            number, ends, weight = -number, [(x + i, y) for x, y in ends[::-1]], 2 * weight
        return number + ends[0][0] + 2 * ends[1][1] + weight

    mapped(g, "d", [result(i) for i in IDS], pack("h4fd", 7, 1, 2, 3, 4, 0.5))


def case_hits(g):
    mapped(g, "f", [(1 + i) * 4 + (2.5 + i) * 12 for i in IDS], pack("fif", 1, 2, 3))


def case_regrouped(g):
    mapped(g, "q", [(302 if i % 2 else 402 + i) * i for i in IDS], pack("4i", 1, 2, 3, 4))


def case_optional(g):
    mapped(g, "d", [(-1, 3 * i, 3 * i / 4)[i % 3] for i in IDS])


def case_unstable(g):
    mapped(g, "d", [(0, -1, 1 + x, 4 + x)[i % 4] for i, x in enumerate(X, 1)], g.array("d", X))


def case_guardedtree(g):
    def weighed(keys, depth):
        if not keys:
            return 0
        root, *rest = keys
        sides = [k for k in rest if k < root], [k for k in rest if k >= root]
        return depth * root + sum(weighed(side, depth + 1) for side in sides)

    mapped(g, "q", [weighed([8, *(i * k & 15 for k in range(1, 7))], 1) for i in IDS])


def case_tree(g):
    case_guardedtree(g)


def case_references(g):
    mapped(g, "q", [10_001 * (4 * i + 30) + 1 if i % 2 else i + 10 + 40_000 for i in IDS])


def case_boxes(g):
    choices = [(i / 2, wrapped(i, 8), i % 256 + 0.25, -i, 120, i + 1, -0.5) for i in IDS]
    mapped(g, "d", [row[i % 7] for i, row in enumerate(choices, 1)])


def case_boxedbool(g):
    mapped(g, "q", [i % 2 if i % 3 else -1 for i in IDS])


def case_boxedfloat(g):
    mapped(g, "f", [i / 2 if i % 2 else -1 for i in IDS])


def case_symbolic(g):
    case_guardedsymbol(g)


def case_guardedsymbol(g):
    mapped(g, "q", [-1 if i % 2 else i for i in IDS])


def case_typeassertion(g):
    mapped(g, "q", [v + 1 for v in L], g.array("q", L))


def case_typeassertion_throws(g):
    throwing(g, "q", changed(L, -1), "TypeError")


def case_iterators(g):
    def result(i, v):
        squares = sum(k * k for k in range(1, i % 10 + 1, 2))
        pairs = enumerate(zip(range(i, 0, -3), (2, 3, 5), strict=False), 1)
        larger = sum(limit > v for limit in (100, 500, 900))
        return squares + sum(n * a * b for n, (a, b) in pairs) + larger + max(v % 5, v % 6, v % 7)

    mapped(g, "q", list(map(result, IDS, L)), g.array("q", L))


def case_views(g):
    wanted = [sum(X[k::40]) + (sum(X[k - 1 :: 40]) if k % 40 else 0) for k in range(N)]
    mapped(g, "f", wanted, g.array("f", X, 40, 25))


def case_views_throws(g):
    g.launch(g.array("f", ZEROS), g.array("f", X, 40, 24), throws=BOUNDS)


def case_assertion(g):
    mapped(g, "q", [v + 1 for v in L], g.array("q", L))


def case_assertion_throws(g):
    throwing(g, "q", changed(L, 0), named("AssertionError"))


def case_assertion_throws_an_error(g):
    throwing(g, "q", changed(L, -3), "(?i)error")


def case_deepthrow(g):
    def descend(n, v):
        return 2 * descend(n - 1, v + 1) - v if n else v

    mapped(g, "q", [descend(i & 3, v) for i, v in enumerate(L, 1)], g.array("q", L))


def case_deepthrow_throws(g):
    throwing(g, "q", changed(L, 2000), named("TooLarge"))


def case_tupleindex(g):
    indices = g.array("q", [v % 3 + 1 for v in L])
    mapped(g, "q", [(5, -6, 7)[v % 3] for v in L], indices, pack("3h", 5, -6, 7))


def case_tupleindex_throws(g):
    throwing(g, "q", changed([1] * N, 4), BOUNDS, pack("3h", 5, -6, 7))


def case_chosentuple(g):
    expected = [(v - 1) % 48 + (100 if i % 2 else 200) for i, v in zip(IDS, L, strict=True)]
    tuples = pack("48q", *range(100, 148)), pack("49q", *range(199, 248))
    mapped(g, "q", expected, g.array("q", L), *tuples)


def case_inbox(g):
    expected = [int(i & 3 < 3 and not i & 4) for i in IDS]
    mapped(g, "q", expected, pack("4q", 1, 2, 3, 4), pack("4q", 3, 2, 3, 7))


def case_halfoverflow(g):
    steps = [i & 7 for i in IDS]
    mapped(g, "f", [n * (2.0**15 if n < 2 else math.inf) for n in steps])


def case_hopeless_throws(g):
    g.launch(g.array("q", ZEROS), throws=named("ArgumentError"))


def case_mirror(g):
    mapped(g, "q", [((i - 1) ^ 255) + 1 + (0 if i % 2 else 10_000 * i) for i in IDS])


def case_fences(g):
    total, flags = g.array("q", [0]), g.array("B", ZEROS)
    mapped(g, "q", [256 * (i % 256) + 7 for i in IDS], total.pointer, flags.pointer)
    total.expect([sum(IDS)])


def case_atomicfields(g):
    mapped(g, "q", [(100 if i == 1 else 1 + i) + 15 + 7 * i for i in IDS])


def case_hooks(g):
    """Only the threads that throw end, and the others get their objects from gpu_malloc."""
    values, log = [v if v % 10 else -v for v in L], g.array("q", [0] * (4 + 8 * N))
    mapped(g, "q", [max(v, 0) for v in values], g.array("q", values), log)
    thrown = sum(v < 0 for v in values)
    log.expect([N - thrown, thrown, thrown, *log.read()[3:]])


def far_matrix(g, row, column, rows, columns):
    """The arguments for a huge matrix, of which only N elements after [row, column + 1] exist."""
    start = g.array("q", L).address - 8 * (row + column * rows)
    return pack("Qqq", start % 2**64, rows, columns), pack("q", row), pack("q", column)


def case_farindex_across_31_bits(g):
    mapped(g, "q", L, *far_matrix(g, 2**31 - N // 2, 0, 2**31 + N, 1))


def case_farindex_across_32_bits(g):
    mapped(g, "q", L, *far_matrix(g, 2**32 - N // 2, 0, 2**32 + N, 1))


def case_farindex_by_a_product(g):
    mapped(g, "q", L, *far_matrix(g, 5, 100_000, 100_000, 100_001))


def case_farindex_throws(g):
    """The low 32 bits of each index are in bounds."""
    g.launch(g.array("q", ZEROS), *far_matrix(g, 2**32, 0, N, 1), throws=BOUNDS)
