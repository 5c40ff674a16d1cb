"""Kernels that NVPTX alone gets wrong compute the right values.

Each case also shows that the back end still has the fault, so that the guard goes when it does.
"""

import itertools
import math
import re
from dataclasses import dataclass
from struct import pack

from gpu_tools import MARKER, PTXAS, GpuTestCase
from launch import cuda
from launch.device import LaunchError
from launch.suite import LEVELS
from support import BUILDS, output_of

GLOBAL = "ptr addrspace(1)"
BOTH = (19, 22)


@dataclass
class Case:
    """A kernel that takes the address %p of `before`, and has to leave `after` there."""

    name: str
    faulty: tuple  # the versions of LLVM; empty if this only tries a guard's other paths
    body: str
    before: bytes
    after: bytes
    others: str = ""  # the functions and variables that it needs
    parameters: str = ""
    arguments: tuple = ()
    threads: int = 1

    def text(self):
        return f"""{self.others}
            define ptx_kernel void @{self.name}({GLOBAL} %p{self.parameters}) {{
              {self.body}
              ret void
            }}"""

    def run(self, ptx):
        device = cuda.Gpu(ptx, "1.12", self.name)
        memory = device.upload(self.before)
        device.launch(pack("Q", memory), *self.arguments, grid=(1, 1), block=(self.threads, 1))
        return device.download(memory, len(self.before))


def at(name, offset):
    return f"%{name} = getelementptr i8, {GLOBAL} %p, i64 {offset}\n"


def pattern(size):
    return bytes((7 * i + i // 256 + 1) % 256 for i in range(size))


def copies():
    for words in (16, 200):
        ty, size = f"{{i64, [{words} x double]}}", 8 + 8 * words
        data = pattern(2 * size)
        swap = f"""%a = load {ty}, {GLOBAL} %p
            %b = load {ty}, {GLOBAL} %q
            store {ty} %b, {GLOBAL} %p
            store {ty} %a, {GLOBAL} %q"""
        swapped = data[size:] + data[:size]
        yield Case(
            f"swap{words}",
            BOTH,
            at("q", "%n") + swap,
            data,
            swapped,
            "",
            ", i64 %n",
            (pack("q", size),),
        )
    data = pattern(264)
    overlap = (
        f"%v = load <32 x i64>, {GLOBAL} %p, align 8\nstore <32 x i64> %v, {GLOBAL} %q, align 8"
    )
    yield Case("overlap", BOTH, at("q", 8) + overlap, data, data[:8] + data[:256])
    move = f"""{at("source", 8)} {at("q", 10)}
        %n = load i64, {GLOBAL} %p
        %from = addrspacecast {GLOBAL} %source to ptr
        %hidden = call ptr asm "mov.b64 $0, $1;", "=l,l"(ptr %from)
        call void @llvm.memmove.p1.p0.i64({GLOBAL} %q, ptr %hidden, i64 %n, i1 false)"""
    head = pack("q", 4)
    yield Case("move", BOTH, move, head + b"abcdefgh", head + b"ababcdgh")


def tables():
    def lookup(name, faulty, ty, initializer, offset, after):
        body = f"""%i = load i64, {GLOBAL} %p
            %a = getelementptr i8, {GLOBAL} @{name}_table, i64 %i
            %v = load i{8 * len(after)}, {GLOBAL} %a, align 1
            store i{8 * len(after)} %v, {GLOBAL} %p"""
        table = f"@{name}_table = addrspace(1) global {ty} {initializer}, align 16"
        return Case(name, faulty, body, pack("q", offset), after.ljust(8, b"\0"), table)

    rows = "[<3 x i32> <i32 1, i32 2, i32 3>, <3 x i32> <i32 4, i32 5, i32 6>]"
    yield lookup("vectors", BOTH, "[2 x <3 x i32>]", rows, 16, pack("2i", 4, 5))
    yield lookup("odd", (19,), "[3 x i24]", "[i24 1, i24 2, i24 197121]", 8, b"\1\2\3")
    yield lookup("packed", (), "<2 x i24>", "<i24 1, i24 197121>", 3, b"\1\2\3")
    yield lookup("nibbles", BOTH, "<4 x i4>", "<i4 1, i4 2, i4 3, i4 4>", 1, b"\x43")
    yield lookup("wide", (22,), "i65", str(2**64), 8, b"\1")
    yield lookup("small", BOTH, "i24", "197121", 0, b"\1\2\3")
    yield lookup("half", BOTH, "half", "0xH3E00", 0, pack("H", 0x3E00))
    fields = "{<3 x i32> <i32 1, i32 2, i32 3>, i16 4, i32 5}"
    yield lookup("fields", BOTH, "{<3 x i32>, i16, i32}", fields, 20, pack("i", 5))
    mixed = f"{{[2 x <3 x i16>], {GLOBAL}}}"
    others = f"""@target = addrspace(1) global i16 77
        @mixed_table = addrspace(1) global {mixed} {{[2 x <3 x i16>] [
          <3 x i16> <i16 1, i16 2, i16 3>, <3 x i16> <i16 4, i16 5, i16 6>], {GLOBAL} @target}}"""
    body = f"""%a = getelementptr i8, {GLOBAL} @mixed_table, i64 8
        %x = load i16, {GLOBAL} %a
        %b = getelementptr i8, {GLOBAL} @mixed_table, i64 16
        %c = load {GLOBAL}, {GLOBAL} %b
        %y = load i16, {GLOBAL} %c
        %r = mul i16 %x, %y
        store i16 %r, {GLOBAL} %p"""
    yield Case("mixed", BOTH, body, bytes(2), pack("h", 4 * 77), others)
    inner = f"addrspacecast ({GLOBAL} getelementptr (i8, {GLOBAL} @digits, i64 1) to ptr)"
    others = f"""@digits = addrspace(1) global [4 x i8] c"0123"
        @sums = addrspace(1) global [1 x ptr] [ptr getelementptr (i8, ptr {inner}, i64 2)]"""
    body = f"""%a = load volatile ptr, {GLOBAL} @sums
        %v = load i8, ptr %a
        store i8 %v, {GLOBAL} %p"""
    yield Case("offsets", (19,), body, bytes(1), b"3", others)
    # The optimizer takes a large variable without an alignment to have one of 16.
    others = "@pairs = addrspace(1) global [4 x i64] [i64 1, i64 2, i64 3, i64 4]"
    body = f"""%i = load i64, {GLOBAL} %p
        %a = getelementptr [2 x i64], {GLOBAL} @pairs, i64 %i
        %v = load <2 x i64>, {GLOBAL} %a, align 16
        store <2 x i64> %v, {GLOBAL} %p, align 8"""
    yield Case("unstated", BOTH, body, pack("2q", 1, 0), pack("2q", 3, 4), others)


def parameters():
    """Each type is a kernel's parameter, and goes through a call, alone and in a struct."""
    shapes = [(2, 8), (3, 8), (4, 8), (8, 8), (9, 8), (3, 16), (5, 16), (3, 32), (3, 64)]
    for count, bits in shapes:
        ty, name, size = f"<{count} x i{bits}>", f"v{count}i{bits}", count * bits // 8
        pair = f"{{i8, {ty}}}"
        others = f"""define {pair} @{name}_wrap(i8 %x, {ty} %v) noinline {{
              %a = insertvalue {pair} poison, i8 %x, 0
              %b = insertvalue {pair} %a, {ty} %v, 1
              ret {pair} %b
            }}
            define {ty} @{name}_unwrap({pair} %s) noinline {{
              %v = extractvalue {pair} %s, 1
              ret {ty} %v
            }}"""
        body = f"""%s = call {pair} @{name}_wrap(i8 1, {ty} %v)
            %r = call {ty} @{name}_unwrap({pair} %s)
            store {ty} %r, {GLOBAL} %p"""
        value = pattern(size).ljust(1 << (size - 1).bit_length(), b"\0")
        faulty = (19,) if size == 2 else ()
        yield Case(name, faulty, body, bytes(size), value[:size], others, f", {ty} %v", (value,))


def short_floats():
    """Each callee gets the constant 1.5 first, and returns it."""
    vector = "<3 x half> <half 1.5, half 2.0, half 3.0>"
    for name, ty, argument, first, bits in (
        ("lane", "half", vector, "extractelement <3 x half> %v, i32 0", 0x3E00),
        (
            "member",
            "half",
            "[2 x half] [half 1.5, half 2.0]",
            "extractvalue [2 x half] %v, 0",
            0x3E00,
        ),
        ("brain", "bfloat", "bfloat 1.5", "freeze bfloat %v", 0x3FC0),
    ):
        parameter = re.match(r"\w+|.*?[]>]", argument)[0]
        others = f"""define internal void @{name}_store({GLOBAL} %p, {parameter} %v)
            noinline optnone {{
              %r = {first}
              store {ty} %r, {GLOBAL} %p
              ret void
            }}"""
        body = f"call void @{name}_store({GLOBAL} %p, {argument})"
        yield Case(name, (19,), body, bytes(2), pack("H", bits), others)


def lanes():
    vector = pack("4i", 10, 11, 12, 13)
    body = f"""%i = load i32, {GLOBAL} %p
        %r = extractelement <4 x i32> %v, i32 %i
        store i32 %r, {GLOBAL} %p"""
    yield Case(
        "argument", (19,), body, pack("i", 2), pack("i", 12), "", ", <4 x i32> %v", (vector,)
    )
    body = f"""%i = load i32, {GLOBAL} %p
        store volatile <4 x i32> <i32 10, i32 11, i32 12, i32 13>, ptr addrspace(3) @row
        call void @llvm.nvvm.membar.cta()
        %v = load <4 x i32>, ptr addrspace(3) @row
        %w = insertelement <4 x i32> %v, i32 7, i32 %i
        store <4 x i32> %w, ptr addrspace(3) @row
        call void @llvm.nvvm.membar.cta()
        %x = load <4 x i32>, ptr addrspace(3) @row
        %r = extractelement <4 x i32> %x, i32 %i
        store i32 %r, {GLOBAL} %p"""
    row = "@row = addrspace(3) global <4 x i32> undef"
    yield Case("shared", (19,), body, pack("i", 2), pack("i", 7), row)


def arithmetic():
    def apply(name, faulty, ty, lines, before, after):
        body = f"%x = load {ty}, {GLOBAL} %p\n{lines}, {GLOBAL} %p"
        return Case(name, faulty, body, before, after)

    for shift, bits in itertools.product(("shl", "lshr", "ashr"), (32, 64)):
        amount = "%n = trunc i64 %x to i32" if bits == 32 else "%n = add i64 %x, 0"
        lines = f"""{amount}
            %s = {shift} i{bits} 12, %n
            %big = icmp ugt i64 %x, {bits - 1}
            %r = select i1 %big, i{bits} 0, i{bits} %s
            store i{bits} %r"""
        before = pack("Q", 2**32 + 1)
        after = bytes(bits // 8) + before[bits // 8 :]
        yield apply(f"{shift}{bits}", (22,), "i64", lines, before, after)
    for bits, wide in ((16, "i"), (32, "q")):
        lines = f"""%s = shl nsw i{bits} %x, {bits - 1}
            %r = sext i{bits} %s to i{2 * bits}
            store i{2 * bits} %r"""
        after = pack(wide, -(2 ** (bits - 1)))
        yield apply(f"sign{bits}", (22,), f"i{bits}", lines, pack(wide, -1), after)

    nan, negative = pack("I", 0x7FC01234), pack("I", 0xFFC01234)
    for name, operation, before, after in (
        ("negate", "fneg float %x", nan, negative),
        ("magnitude", "call float @llvm.fabs(float %x)", negative, nan),
        ("negative", "call float @llvm.copysign(float %x, float -1.0)", nan, negative),
    ):
        yield apply(name, BOTH, "float", f"%r = {operation}\nstore float %r", before, after)
    lines = f"""%y = load volatile float, {GLOBAL} %p
        %r = call float @llvm.copysign(float %x, float %y)
        store float %r"""
    yield apply("copied", (19,), "float", lines, negative, negative)
    lines = "%r = fneg <2 x half> %x\nstore <2 x half> %r"
    halves = pack("2H", 0x7E12, 0x3C00), pack("2H", 0xFE12, 0xBC00)
    yield apply("halves", BOTH, "<2 x half>", lines, *halves)


def atomics():
    others = """define i32 @bump(ptr %a) noinline {
          %old = atomicrmw add ptr %a, i32 50 monotonic
          %pair = cmpxchg ptr %a, i8 53, i8 60 monotonic monotonic
          ret i32 %old
        }"""
    body = f"""%slot = alloca i32
        store i32 3, ptr %slot
        %old = call i32 @bump(ptr %slot)
        %new = load i32, ptr %slot
        %sum = add i32 %old, %new
        {at("q", 4)} store i32 %sum, {GLOBAL} %q
        %generic = addrspacecast {GLOBAL} %p to ptr
        call i32 @bump(ptr %generic)"""
    yield Case("stack", BOTH, body, pack("2i", 3, 0), pack("2i", 60, 63), others)

    # What is in memory, and the addend.
    tiny = 2.0**-140
    sums = [(tiny, tiny), (tiny, 0.0), (-0.0, 0.0), (0.0, -0.0), (2.0**-125, -1.5 * 2**-126)]
    sums += [(tiny, 1.0), (-(2.0**-100) + 2**-124, 2.0**-100), (1.0, math.inf)]
    body = f"""%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        %a = getelementptr [2 x float], {GLOBAL} %p, i32 %t
        %b = getelementptr float, {GLOBAL} %a, i32 1
        %v = load float, {GLOBAL} %b
        %old = atomicrmw fadd {GLOBAL} %a, float %v monotonic
        store float %old, {GLOBAL} %b"""
    before = b"".join(pack("2f", *pair) for pair in sums)
    after = b"".join(pack("2f", x + y, x) for x, y in sums)
    yield Case("subnormals", BOTH, body, before, after, threads=len(sums))

    # With the system's scope, these are in assembly. The old value is 6, and the operand -3.
    results = {"xchg": -3, "add": 3, "sub": 9, "and": 4, "nand": -5, "or": -1, "xor": -5}
    results |= {"min": -3, "max": 6, "umin": 6, "umax": -3, "uinc_wrap": 7, "udec_wrap": 5}
    for code, bits in (("b", 8), ("h", 16), ("i", 32), ("q", 64)):
        ty, body = f"i{bits}", ""
        for n, operation in enumerate(results):
            body += f"""{at(f"a{n}", 2 * n * bits // 8)} {at(f"b{n}", (2 * n + 1) * bits // 8)}
                %old{n} = atomicrmw {operation} {GLOBAL} %a{n}, {ty} -3 seq_cst
                store {ty} %old{n}, {GLOBAL} %b{n}\n"""
        before = pack(f"2{code}", 6, 0) * len(results) + bytes(2)
        after = b"".join(pack(f"2{code}", r, 6) for r in results.values()) + bytes(2)
        yield Case(f"modify{bits}", (), body, before, after)


def barriers():
    def arm(name):
        return f"""{name}:
            store volatile i32 %x, ptr addrspace(3) %own
            call void @{name}_wait()
            %{name}.v = load volatile i32, ptr addrspace(3) %other
            br label %end\n"""

    others = "@tile = internal addrspace(3) global [2 x i32] undef\n"
    for name in ("left", "right"):
        others += f"""define void @{name}_wait() convergent noinline {{
              call void @llvm.nvvm.barrier0()
              ret void
            }}\n"""
    others += "declare void @llvm.nvvm.barrier0()"
    body = f"""%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        %u = xor i32 %t, 1
        %a = getelementptr i32, {GLOBAL} %p, i32 %t
        %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
        %other = getelementptr i32, ptr addrspace(3) @tile, i32 %u
        %x = load i32, {GLOBAL} %a
        %odd = trunc i32 %x to i1
        br i1 %odd, label %left, label %right
        {arm("left")} {arm("right")} end:
        %v = phi i32 [%left.v, %left], [%right.v, %right]
        store i32 %v, {GLOBAL} %a"""
    yield Case("exchange", BOTH, body, pack("2i", 5, 8), pack("2i", 8, 5), others, threads=2)


class Guards(GpuTestCase):
    def compile(self, build, cases, *options):
        source = self.scratch / "cases.ll"
        source.write_text("\n".join(case.text() for case in cases) + MARKER)
        return self.llc(build, source, cuda.find_gpu(), "-disable-symbolication", *options)

    def is_right_alone(self, build, case):
        if self.compile(build, [case], "-julia-lower=off").returncode:
            return False
        try:
            return case.run(self.output.read_text()) == case.after
        except LaunchError:
            return False

    def check(self, cases):
        cases = list(cases)
        for build, level in itertools.product(BUILDS, LEVELS):
            done = self.compile(build, cases, f"-O{level}")
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            if PTXAS and level:
                output_of(PTXAS, f"-arch={cuda.find_gpu()}", "-O0", self.output, "-o", "/dev/null")
            ptx = self.output.read_text()
            for case in cases:
                with self.subTest(case.name, llvm=build.llvm, level=level):
                    self.assertEqual(case.run(ptx).hex(), case.after.hex())
        for build, case in itertools.product(BUILDS, cases):
            if build.llvm in case.faulty:
                with self.subTest(f"{case.name} without its guard", llvm=build.llvm):
                    if not cuda.is_simulated():
                        self.skipTest("a GPU may be lucky with what PTX leaves undefined")
                    self.assertFalse(self.is_right_alone(build, case))

    def test_copies(self):
        self.check(copies())

    def test_tables(self):
        self.check(tables())

    def test_parameters(self):
        self.check(parameters())

    def test_short_floats(self):
        self.check(short_floats())

    def test_lanes(self):
        self.check(lanes())

    def test_arithmetic(self):
        self.check(arithmetic())

    def test_atomics(self):
        self.check(atomics())

    def test_barriers(self):
        self.check(barriers())
