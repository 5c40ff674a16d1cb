"""Arguments and expected results of the kernels in examples/kernels.jl."""

import math
from struct import pack, unpack

N = 1000
IDS = range(1, N + 1)
X = [(i * 37 % 101 - 50) / 4 for i in IDS]  # exact in Float16 too
L = [i * 7919 % 1009 + 1 for i in IDS]
ZEROS = [0] * N

# A message names the exception's type where the IR does, else the function that throws.
BOUNDS = "BoundsError|throw_boundserror"
DOMAIN = "DomainError|throw_complex_domainerror"
INEXACT = "InexactError|throw_inexacterror"


def f32(v):
    return unpack("f", pack("f", v))[0]


def f16(v):
    return unpack("e", pack("e", v))[0]


def mapped(g, code, wanted, *arguments, tolerance=0):
    out = g.array(code, ZEROS)
    g.launch(out, *arguments)
    out.expect(wanted, tolerance)


def changed(values, value):
    return [*values[:700], value, *values[701:]]


def case_saxpy(g):
    y = g.array("f", L)
    g.launch(y, g.array("f", X), pack("f", 2.5))
    y.expect([2.5 * x + v for x, v in zip(X, L, strict=True)])


def case_stencil(g):
    out = g.array("f", ZEROS, 40, 25)
    g.launch(out, g.array("f", X, 40, 25), grid=(3, 2), block=(16, 16))
    inner = [0 < k % 40 < 39 and 0 < k // 40 < 24 for k in range(N)]
    out.expect(
        [sum(X[k + d] for d in (-1, 1, -40, 40)) - 4 * X[k] if inner[k] else 0 for k in range(N)]
    )


def case_reduce(g):
    sums = g.array("f", [0] * 4)
    g.launch(sums, g.array("f", X))
    sums.expect([sum(X[k : k + 256]) for k in range(0, N, 256)])


def case_reduce_throws(g):
    g.launch(g.array("f", [0] * 3), g.array("f", X), throws=BOUNDS)


def case_matmul(g):
    a, b, c = (X + X)[:1536], (L + L)[:768], g.array("f", [0] * 512, 32, 16)
    g.launch(c, g.array("f", a, 32, 48), g.array("f", b, 48, 16), grid=(2, 1), block=(16, 16))
    c.expect(
        [
            sum(a[i + 32 * k] * b[k + 48 * j] for k in range(48))
            for j in range(16)
            for i in range(32)
        ]
    )


def case_mandelbrot(g):
    def count(c):
        z, n = 0j, 0
        while n < 50 and z.real * z.real + z.imag * z.imag <= 4:
            z, n = z * z + c, n + 1
        return n

    wanted = [count(complex(-2 + k * 0.0025, 0.3)) for k in range(N)]
    mapped(g, "i", wanted, pack("2d", -2, 0.3), pack("d", 0.0025), pack("i", 50))


def case_float16(g):
    wanted = [f16(f16(f16(x + f16(0.1)) / 3) - abs(x)) for x in X]
    mapped(g, "e", wanted, g.array("e", X), pack("e", 0.1))


def case_int128(g):
    xs, m = [v * 0x12345_6789ABCD for v in L], (1 << 70) + 12345
    modulus = pack("q", 3) + (b"" if g.julia == "1.10" else b"\xff" * 8) + m.to_bytes(16, "little")
    mapped(
        g, "q", [((x * x >> 3) % m + 2**63) % 2**64 - 2**63 for x in xs], g.array("q", xs), modulus
    )


def case_bounds(g):
    mapped(g, "f", X[::-1], g.array("f", X), g.array("q", IDS[::-1]))


def case_bounds_throws(g):
    g.launch(g.array("f", ZEROS), g.array("f", X), g.array("q", changed(IDS, N + 1)), throws=BOUNDS)


def case_domain(g):
    mapped(g, "f", [f32(math.sqrt(v)) for v in L], g.array("f", L))


def case_domain_throws(g):
    g.launch(g.array("f", ZEROS), g.array("f", changed(L, -1)), throws=DOMAIN)


def case_inexact(g):
    mapped(g, "i", [-(v // 7) for v in L], g.array("q", L), pack("q", -7))


def case_inexact_throws(g):
    g.launch(g.array("i", ZEROS), g.array("q", changed(L, 2**40)), pack("q", 1), throws=INEXACT)


def case_inexact_throws_on_zero(g):
    g.launch(
        g.array("i", ZEROS), g.array("q", L), pack("q", 0), throws="DivideError|exception in div"
    )


def case_message(g):
    mapped(g, "q", [2 * v for v in L], g.array("q", L))


def case_message_throws(g):
    g.launch(
        g.array("q", ZEROS),
        g.array("q", changed(L, -5)),
        throws="ArgumentError|exception in message",
    )


def case_noalloc(g):
    mapped(g, "f", [sum(X[:i]) + i + max(X[:i]) for i in IDS], g.array("f", X))


def case_escape(g):
    mapped(g, "q", [i + 55 for i in IDS], pack("q", 10))


def case_escape_throws_when_the_heap_is_full(g):
    g.launch(g.array("q", ZEROS), pack("q", 1_000_000), throws="OutOfMemoryError")


def case_handler(g):
    # This kernel does not test its position.
    for divisor in (3, 0):
        out = g.array("q", [-1] * 1024)
        g.launch(out, pack("q", divisor))
        out.expect([i // divisor if divisor else 0 for i in range(1, 1025)])


def case_typetag(g):
    mapped(g, "q", [i * i if i % 2 else -i for i in IDS])


def case_boxed(g):
    mapped(g, "d", [1000 * i if i % 2 else i / 2 for i in IDS])


def case_simd(g):
    out = g.array("f", [0] * 25)
    g.launch(out, g.array("f", X, 40, 25))
    out.expect([sum(x * x for x in X[k : k + 40]) for k in range(0, N, 40)])


def case_fused(g):
    vs = [f32(1 + v / 1013) for v in L]
    mapped(g, "f", [f32((v * v - f32(v * v)) * 2**24 + 1) for v in vs], g.array("f", vs))


def case_unions(g):
    mapped(g, "f", [-1 if x < 0 else int(x) + 100 if x < 8 else x / 2 for x in X], g.array("f", X))


def case_callee(g):
    mapped(g, "q", [10 * i + (0, 1, 1, 2, 3, 5, 8, 13)[i & 7] for i in IDS])


def case_closure(g):
    out, weights = g.array("f", ZEROS), (1, -2, 0.5, -0.25)
    g.launch(pack("3f?3x", 1, 2, 3, True), out, pack("4f", *weights))
    out.expect([-(1 + 2 * i + 3 * i * i) * abs(weights[i & 3]) for i in IDS])


def case_atomics(g):
    counts, total, top = g.array("i", [0] * 8), g.array("f", [0]), g.array("q", [0])
    g.launch(counts, total, top.pointer, g.array("q", L))
    counts.expect([sum(v & 7 == k for v in L) for k in range(8)])
    total.expect([sum(L)])
    top.expect([max(L)])


def case_preserve(g):
    out = g.array("i", ZEROS)
    g.launch(out.pointer, pack("q", N))
    out.expect([i * ((i & 7) + 1) for i in IDS])


def case_exptable(g):
    mapped(g, "d", [math.exp(x) for x in X], g.array("d", X), tolerance=1e-15)


def case_symbols(g):
    mapped(g, "q", [2 - i % 2 for i in IDS])
