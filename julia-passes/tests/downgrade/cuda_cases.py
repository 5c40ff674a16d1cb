"""Arguments and expected results of the kernels in kernels.cu."""

from struct import pack

from launch.cases import ZEROS, L, N, X

COUNT = pack("i", N)


def case_saxpy(g):
    y = g.array("f", L)
    g.launch(y.pointer, g.array("f", X).pointer, COUNT)
    y.expect([-L[i] + (1, -2, 0.5, 4)[i & 3] * X[i] + 0.5 for i in range(N)])


def case_reduce(g):
    total, count = g.array("f", [0]), g.array("i", [0])
    g.launch(total.pointer, count.pointer, g.array("f", X).pointer, COUNT)
    total.expect([sum(X)])
    count.expect([sum(x > 0 for x in X)])


def case_histogram(g):
    bins, top = g.array("H", [0] * 8), g.array("f", [-100])
    g.launch(bins.pointer, top.pointer, g.array("f", X).pointer, COUNT)
    bins.expect([N // 8] * 8)
    top.expect([max(X)])


def case_objects(g):
    out, modulus, table = g.array("q", ZEROS), 2**61 - 1, (1, 20, 300, 4000)
    g.launch(out.pointer, pack("b15xq8x4i", 70, modulus, *table), COUNT)
    out.expect(
        [
            ((i if i & 1 else i + 100000) ** 2 << 70) % modulus
            + table[i & 3]
            + (i + 1).bit_length()
            + (i >> 1 | (i & 1) << 31)
            for i in range(N)
        ]
    )
