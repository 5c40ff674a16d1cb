"""The operations that llvm-downgrade rewrites, each with a model of what it must compute."""

import itertools
import math
import operator
from fractions import Fraction

from .rows import FORMATS, Operation, decode, encode, signed, width

_SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}


def _intrinsic(name, result, operands, model, constants="", **options):
    """LLVM adds the declaration, and the types to the name."""
    arguments = ", ".join(f"{ty} %{name}" for ty, name in zip(operands, "abc", strict=False))
    suffixes = dict.fromkeys([result, operands[0]])
    full = ".".join([name, *(_SUFFIXES.get(ty, ty) for ty in suffixes if ty != "i1")])
    body = f"%r = call {result} @llvm.{full}({arguments}{constants})"
    return Operation(full + constants, result, tuple(operands), body, model, **options)


def _integer_operations(n):
    ty, top = f"i{n}", 2 ** (n - 1)

    def s(v):
        return signed(v, n)

    def clamp(v):
        return max(-top, min(top - 1, v))

    def quotient(a, b):
        return int(Fraction(s(a), s(b))) if b and (s(a), s(b)) != (-top, -1) else None

    binary = {
        "smin": lambda a, b: min(s(a), s(b)),
        "smax": lambda a, b: max(s(a), s(b)),
        "umin": min,
        "umax": max,
        "sadd.sat": lambda a, b: clamp(s(a) + s(b)),
        "ssub.sat": lambda a, b: clamp(s(a) - s(b)),
        "uadd.sat": lambda a, b: min(a + b, 2 * top - 1),
        "usub.sat": lambda a, b: max(a - b, 0),
        "sshl.sat": lambda a, b: clamp(s(a) << b) if b < n else None,
        "ushl.sat": lambda a, b: min(a << b, 2 * top - 1) if b < n else None,
    }
    for name, model in binary.items():
        yield _intrinsic(name, ty, [ty] * 2, model)
    yield _intrinsic("scmp", "i16", [ty] * 2, lambda a, b: (s(a) > s(b)) - (s(a) < s(b)))
    yield _intrinsic("ucmp", "i16", [ty] * 2, lambda a, b: (a > b) - (a < b))
    yield _intrinsic("fshl", ty, [ty] * 3, lambda a, b, c: (a << n | b) << c % n >> n)
    yield _intrinsic("fshr", ty, [ty] * 3, lambda a, b, c: (a << n | b) >> c % n)
    yield _intrinsic("abs", ty, [ty], lambda a: abs(s(a)), ", i1 false")
    yield _intrinsic("ctlz", ty, [ty], lambda a: n - a.bit_length(), ", i1 false")
    yield _intrinsic(
        "cttz", ty, [ty], lambda a: (a & -a).bit_length() - 1 if a else n, ", i1 false"
    )
    yield _intrinsic("ctpop", ty, [ty], int.bit_count)
    yield _intrinsic("bitreverse", ty, [ty], lambda a: int(f"{a:0{n}b}"[::-1], 2))
    if n % 16 == 0:
        yield _intrinsic("bswap", ty, [ty], lambda a: int.from_bytes(a.to_bytes(n // 8)[::-1]))
    for sign, op in itertools.product("su", ("add", "sub", "mul")):
        body = f"""%pair = call {{{ty}, i1}} @llvm.{sign}{op}.with.overflow.{ty}({ty} %a, {ty} %b)
            %value = extractvalue {{{ty}, i1}} %pair, 0
            %flag = extractvalue {{{ty}, i1}} %pair, 1
            %r = select i1 %flag, {ty} 77, {ty} %value"""
        read, low = (s, -top) if sign == "s" else (int, 0)

        def model(a, b, read=read, low=low, op=op):
            exact = getattr(operator, op)(read(a), read(b))
            return exact if low <= exact < low + 2 * top else 77

        yield Operation(f"{sign}{op}.with.overflow.{ty}", ty, (ty, ty), body, model)
    yield Operation(f"sdiv {ty}", ty, (ty, ty), f"%r = sdiv {ty} %a, %b", quotient)
    yield Operation(f"freeze {ty}", ty, (ty,), f"%r = freeze {ty} %a", int)


def _ordered(choose):
    return lambda a, b: choose(a, b, key=lambda v: (v, math.copysign(1, v)))


def _propagating(choose):
    return lambda a, b: math.nan if math.isnan(a) or math.isnan(b) else _ordered(choose)(a, b)


def _ignoring(choose):
    """Which zero minnum returns is open."""
    return lambda a, b: b if math.isnan(a) else a if math.isnan(b) else choose(a, b) or None


def _to_whole(rounding):
    return lambda a: math.copysign(rounding(Fraction(a)), a) if math.isfinite(a) else a


def _away(v):
    return int(v + Fraction(1 if v > 0 else -1, 2))


def _fused(a, b, c):
    """Leaves out the sign of zero, and results that a Python float cannot hold."""
    if not all(map(math.isfinite, (a, b, c))):
        return a * b + c if math.isfinite(a * b) or math.inf in (abs(a), abs(b)) else None
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    return exact if 2.0**-1000 < abs(exact) < 2.0**1000 else None


def _float_operations(ty):
    def class_of(a):
        """The bit of llvm.is.fpclass."""
        if math.isnan(a):
            return 1
        size = (
            3 if math.isinf(a) else 0 if not a else 1 + (abs(a) >= decode(ty, 1 << FORMATS[ty][1]))
        )
        return 5 - size if math.copysign(1, a) < 0 else 6 + size

    def saturate(low, high):
        return lambda a: 0 if math.isnan(a) else int(max(low, min(high, a)))

    yield _intrinsic("minimum", ty, [ty] * 2, _propagating(min))
    yield _intrinsic("maximum", ty, [ty] * 2, _propagating(max))
    yield _intrinsic("minnum", ty, [ty] * 2, _ignoring(min))
    yield _intrinsic("maxnum", ty, [ty] * 2, _ignoring(max))
    yield _intrinsic("copysign", ty, [ty] * 2, lambda a, b: None if b != b else math.copysign(a, b))
    yield _intrinsic("fabs", ty, [ty], abs)
    yield _intrinsic("sqrt", ty, [ty], lambda a: math.nan if a < 0 else math.sqrt(a))
    roundings = {"round": _away, "roundeven": round, "trunc": int, "ceil": math.ceil}
    for name, rounding in roundings.items():
        yield _intrinsic(name, ty, [ty], _to_whole(rounding))
    yield _intrinsic(
        "lround", "i64", [ty], lambda a: _away(Fraction(a)) if abs(a) < 2**63 else None
    )
    for n in (8, 32, 64):
        yield _intrinsic("fptosi.sat", f"i{n}", [ty], saturate(-(2 ** (n - 1)), 2 ** (n - 1) - 1))
        yield _intrinsic("fptoui.sat", f"i{n}", [ty], saturate(0, 2**n - 1))
    for mask in (0b1010101010, 0b0101010101, 0b1111000011):
        yield _intrinsic(
            "is.fpclass", "i1", [ty], lambda a, m=mask: m >> class_of(a) & 1, f", i32 {mask}"
        )
    yield Operation(f"fneg {ty}", ty, (ty,), f"%r = fneg {ty} %a", operator.neg)
    yield Operation(f"freeze {ty}", ty, (ty,), f"%r = freeze {ty} %a", float)
    yield Operation(
        f"unfused {ty}",
        ty,
        (ty,) * 2,
        f"%m = fmul {ty} %a, %a\n%r = fsub {ty} %m, %b",
        lambda a, b: decode(ty, encode(ty, a * a)) - b,
    )
    yield _intrinsic("fma", ty, [ty] * 3, _fused)
    bits = f"i{width(ty)}"
    nan = encode(ty, math.nan)
    yield Operation(
        f"fneg of a constant NaN, {ty}",
        bits,
        (bits,),
        f"""%nan = bitcast {bits} {nan} to {ty}
        %negated = fneg {ty} %nan
        %r = bitcast {ty} %negated to {bits}""",
        lambda a: nan | 1 << (width(ty) - 1),
    )


def _atomic(op, ty, model):
    """The old value goes back into the slot of %a, which must not change."""
    body = f"""store {ty} %a, ptr %out
        %old = atomicrmw {op} ptr %out, {ty} %b acq_rel
        store {ty} %old, ptr %pa"""
    return Operation(f"atomicrmw {op} {ty}", ty, (ty, ty), body, model)


def _atomic_operations():
    for ty in FORMATS:
        # The instruction of PTX flushes subnormal floats.
        def normal(f, ty=ty):
            tiny = 2**-126 if ty == "float" else 0
            return lambda a, b: None if any(0 < abs(v) < tiny for v in (a, b, f(a, b))) else f(a, b)

        yield _atomic("fadd", ty, normal(operator.add))
        yield _atomic("fsub", ty, normal(operator.sub))
        yield _atomic("fmax", ty, _ignoring(max))
        yield _atomic("xchg", ty, lambda a, b: b)
    for n in (8, 16, 32, 64):
        ty = f"i{n}"
        yield _atomic("add", ty, operator.add)
        yield _atomic("nand", ty, lambda a, b: ~(a & b))
        yield _atomic("min", ty, lambda a, b, n=n: min(signed(a, n), signed(b, n)))
        yield _atomic("uinc_wrap", ty, lambda a, b: 0 if a >= b else a + 1)
        yield _atomic("udec_wrap", ty, lambda a, b: b if a == 0 or a > b else a - 1)
        body = f"""store atomic {ty} %a, ptr %out release, align {n // 8}
            %pair = cmpxchg ptr %out, {ty} %b, {ty} 42 monotonic seq_cst
            %old = extractvalue {{{ty}, i1}} %pair, 0
            %stored = extractvalue {{{ty}, i1}} %pair, 1
            %same = select i1 %stored, {ty} %b, {ty} %old
            store {ty} %same, ptr %pa"""
        yield Operation(f"cmpxchg {ty}", ty, (ty, ty), body, lambda a, b: 42 if a == b else a)


def _vector(name, body, model):
    """On %x and %y, which are <4 x i8>. The model takes and returns lists."""
    casts = "%x = bitcast i32 %a to <4 x i8>\n%y = bitcast i32 %b to <4 x i8>\n"
    mask = "%m = icmp sgt <4 x i8> %y, zeroinitializer\n"

    def whole(a, b):
        lanes = model([*a.to_bytes(4, "little")], [*b.to_bytes(4, "little")])
        return int.from_bytes(bytes(v % 256 for v in lanes), "little")

    body = f"{casts}{mask}{body}\n%r = bitcast <4 x i8> %v to i32"
    return Operation(name, "i32", ("i32", "i32"), body, whole)


def _other_operations():
    def enabled(y):
        return [0 < v < 128 for v in y]

    def expand(x, y):
        rest = iter(x)
        return [next(rest) if on else v for on, v in zip(enabled(y), y, strict=True)]

    def blend(x, y):
        return [u if on else v for on, u, v in zip(enabled(y), x, y, strict=True)]

    v, m = "<4 x i8>", "<4 x i1> %m"
    call = f"%v = call {v} @llvm."
    yield _vector("reverse", f"{call}vector.reverse.v4i8({v} %x)", lambda x, y: x[::-1])
    yield _vector(
        "splice", f"{call}vector.splice.v4i8({v} %x, {v} %y, i32 -1)", lambda x, y: x[3:] + y[:3]
    )
    yield _vector("ctpop", f"{call}ctpop.v4i8({v} %x)", lambda x, y: map(int.bit_count, x))
    yield _vector("masked.load", f"{call}masked.load.v4i8.p0(ptr %pa, i32 1, {m}, {v} %y)", blend)
    yield _vector("expandload", f"{call}masked.expandload.v4i8(ptr %pa, {m}, {v} %y)", expand)
    yield _vector(
        "gather",
        f"""%ps = getelementptr i8, ptr %pa, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
        {call}masked.gather.v4i8.v4p0(<4 x ptr> %ps, i32 1, {m}, {v} %y)""",
        lambda x, y: blend(x[::-1], y),
    )
    yield _vector(
        "masked.store",
        f"""store {v} %y, ptr %out
        call void @llvm.masked.store.v4i8.p0({v} %x, ptr %out, i32 1, {m})
        %v = load {v}, ptr %out""",
        blend,
    )
    for name, reduce in {"add": sum, "umax": max}.items():
        yield _vector(
            f"reduce.{name}",
            f"""%s = call i8 @llvm.vector.reduce.{name}.v4i8({v} %x)
            %v = insertelement {v} %y, i8 %s, i64 0""",
            lambda x, y, reduce=reduce: [reduce(x), *y[1:]],
        )
    for wide, small in itertools.product(("float", "double"), ("half", "bfloat")):
        body = f"%r = fptrunc {wide} %a to {small}"
        yield Operation(body, small, (wide,), body, float)
    yield Operation(
        "return of half",
        "half",
        ("half",),
        "%h = call {half} @wrap(half %a)\n%r = extractvalue {half} %h, 0",
        float,
    )
    yield Operation(
        "offset of i128",
        "i64",
        ("i8",),
        """%p = getelementptr {i8, i128}, ptr null, i8 %a, i32 1
        %r = ptrtoint ptr %p to i64""",
        lambda a: 32 * signed(a, 8) + 16,
    )
    yield Operation(
        "frem",
        "double",
        ("double",) * 2,
        "%r = frem double %a, %b",
        lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
    )


def _ties_of_bfloat():
    """Results so near to a midpoint that a double does not tell them from it."""
    for factor, sign in itertools.product((0x3F81, 0x3F83), (0, 0x8000)):
        b = factor | sign
        body = f"%r = call bfloat @llvm.fma.bf16(bfloat 1.5, bfloat 0xR{b:X}, bfloat %a)"
        yield Operation(
            body, "bfloat", ("bfloat",), body, lambda a, b=b: _fused(1.5, decode("bfloat", b), a)
        )
    for op, tie in (
        *(("sitofp", sign * odd << 52) for sign in (1, -1) for odd in (257, 259)),
        *(("uitofp", odd << 55) for odd in (257, 259)),
    ):
        body = f"""%offset = sext i8 %a to i64
            %near = add i64 %offset, {signed(tie % 2**64, 64)}
            %r = {op} i64 %near to bfloat"""
        yield Operation(f"{op} {tie}", "bfloat", ("i8",), body, lambda a, t=tie: t + signed(a, 8))
    for op, read in (("sitofp", lambda a: signed(a, 64)), ("uitofp", int)):
        body = f"%r = {op} i64 %a to bfloat"
        yield Operation(body, "bfloat", ("i64",), body, read)


def _packed_vectors():
    """Each reverses the elements, which are narrower than a byte."""
    for bits in (1, 4):
        count = 8 // bits
        ty = f"<{count} x i{bits}>"
        reverse = f"%v = call {ty} @llvm.vector.reverse.v{count}i{bits}({ty} %x)"

        def model(a, bits=bits):
            return sum((a >> k) % 2**bits << (8 - bits - k) for k in range(0, 8, bits))

        body = f"%x = load {ty}, ptr %pa\n{reverse}\nstore {ty} %v, ptr %out, align 1"
        yield Operation(f"load and store {ty}", "i8", ("i8",), body, model)
        body = f"%x = bitcast i8 %a to {ty}\n{reverse}\n%r = bitcast {ty} %v to i8"
        yield Operation(f"bitcast {ty}", "i8", ("i8",), body, model)


OPERATIONS = [
    *(op for n in (8, 24, 32, 128) for op in _integer_operations(n)),
    *(op for ty in FORMATS for op in _float_operations(ty)),
    *_atomic_operations(),
    *_other_operations(),
    *_ties_of_bfloat(),
    *_packed_vectors(),
]


def operations_for(reader):
    """By the name of the function."""
    return {f"op{k}": op for k, op in enumerate(OPERATIONS) if reader in op.readers}


def module_for(reader):
    """For the GPU if the reader is libNVVM, else for x86-64."""
    triple = "nvptx64-nvidia-cuda" if reader == "nvvm" else "x86_64-unknown-linux-gnu"
    convention = "ptx_kernel" if reader == "nvvm" else ""
    return f"""
        target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
        target triple = "{triple}"
        define {{half}} @wrap(half %a) noinline {{
          %r = insertvalue {{half}} poison, half %a, 0
          ret {{half}} %r
        }}
        {"".join(op.function(name, convention) for name, op in operations_for(reader).items())}
        !0 = distinct !{{!0, !1}}
        !1 = !{{!"llvm.loop.unroll.disable"}}
        """
