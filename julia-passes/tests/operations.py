"""Small kernels, one for each operation that ordinary Julia code can ask a GPU for."""

import itertools

FLOATS = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64", "<2 x double>": "v2f64"}
INTEGERS = ("i8", "i16", "i32", "i64", "i128")

UNARY = [
    "sqrt",
    "fabs",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "roundeven",
    "canonicalize",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
]
BINARY = ("pow", "minnum", "maxnum", "minimum", "maximum", "copysign")
INTEGER_BINARY = ("smin", "umax", "sadd.sat", "usub.sat", "sshl.sat")
WITH_OVERFLOW = ("sadd", "usub", "smul", "umul")


def _call(result, name, *types):
    arguments = ", ".join(f"{t} %{'abc'[i]}" for i, t in enumerate(types))
    declaration = f"declare {result} @llvm.{name}({', '.join(types)})"
    return result, types, f"call {result} @llvm.{name}({arguments})", declaration


def _math():
    for t, s in FLOATS.items():
        for names, arity in ((UNARY, 1), (BINARY, 2), (("fma", "fmuladd"), 3)):
            for name in names:
                yield f"{name}.{s}", _call(t, f"{name}.{s}", *[t] * arity)
        yield f"powi.{s}", _call(t, f"powi.{s}.i32", t, "i32")
        for name in ("fdiv", "frem"):
            yield f"{name}.{s}", (t, (t, t), f"{name} {t} %a, %b", "")
        if not t.startswith("<"):
            yield f"ldexp.{s}", _call(t, f"ldexp.{s}.i32", t, "i32")
            yield f"ldexp.{s}.i64", _call(t, f"ldexp.{s}.i64", t, "i64")
            yield f"frexp.{s}", _call(f"{{{t}, i32}}", f"frexp.{s}.i32", t)
            for name in ("lround", "llround", "lrint", "llrint"):
                yield f"{name}.{s}", _call("i64", f"{name}.i64.{s}", t)
    yield "fadd.f128", ("fp128", ("fp128", "fp128"), "fadd fp128 %a, %b", "")


def _integers():
    for t in ("i8", "i64", "i128", "i256"):
        for name in ("mul", "sdiv", "urem", "shl"):
            yield f"{name}.{t}", (t, (t, t), f"{name} {t} %a, %b", "")
        for name in ("ctpop", "bitreverse"):
            yield f"{name}.{t}", _call(t, f"{name}.{t}", t)
        for name in INTEGER_BINARY:
            yield f"{name}.{t}", _call(t, f"{name}.{t}", t, t)
        for name in WITH_OVERFLOW:
            yield f"{name}o.{t}", _call(f"{{{t}, i1}}", f"{name}.with.overflow.{t}", t, t)


def _conversions():
    scalars = [(t, s) for t, s in FLOATS.items() if not t.startswith("<")]
    pairs = [(t, s, i, i) for (t, s), i in itertools.product(scalars, ("i1", "i8", "i64", "i128"))]
    pairs += [("double", "f64", "i256", "i256"), ("<2 x float>", "v2f32", "<2 x i128>", "v2i128")]
    for t, s, i, name in pairs:
        for op in ("sitofp", "uitofp"):
            yield f"{op}.{name}.{s}", (t, (i,), f"{op} {i} %a to {t}", "")
        for op in ("fptosi", "fptoui"):
            yield f"{op}.{s}.{name}", (i, (t,), f"{op} {t} %a to {i}", "")
            yield f"{op}.sat.{s}.{name}", _call(i, f"{op}.sat.{name}.{s}", t)
    for narrow, wide in itertools.product(("half", "bfloat"), ("float", "double")):
        yield f"fpext.{narrow}.{wide}", (wide, (narrow,), f"fpext {narrow} %a to {wide}", "")
        yield f"fptrunc.{wide}.{narrow}", (narrow, (wide,), f"fptrunc {wide} %a to {narrow}", "")


def _atomic(kind, t, order, pointer="ptr", align=None, scope=""):
    size = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "ptr": 8}.get(t) or int(t[1:]) // 8
    tail = f"{scope} {order}, align {align or size}"
    if kind == "load":
        return t, (pointer,), f"load atomic {t}, {pointer} %a {tail}", ""
    if kind == "store":
        return "void", (pointer, t), f"store atomic {t} %b, {pointer} %a {tail}", ""
    if kind == "cmpxchg":
        text = f"cmpxchg {pointer} %a, {t} %b, {t} %c {tail.replace(',', ' monotonic,')}"
        return f"{{{t}, i1}}", (pointer, t, t), text, ""
    return t, (pointer, t), f"atomicrmw {kind} {pointer} %a, {t} %b {tail}", ""


def _atomics():
    strong = ("acquire", "release", "acq_rel", "seq_cst")
    scopes = {
        s or "system": f'syncscope("{s}")' for s in ("", "singlethread", "workgroup", "block")
    }
    orders = {
        "load": ("unordered", "monotonic", "acquire", "seq_cst"),
        "store": ("unordered", "monotonic", "release", "seq_cst"),
        "cmpxchg": ("monotonic", *strong),
        "add": ("monotonic", *strong),
    }
    for (name, scope), order in itertools.product(scopes.items(), strong):
        yield f"fence.{name}.{order}", ("void", (), f"fence {scope} {order}", "")
    for kind, allowed in orders.items():
        for t, order in itertools.product(INTEGERS, allowed):
            yield f"{kind}.{t}.{order}", _atomic(kind, t, order)
        for name, scope in scopes.items():
            yield f"{kind}.{name}", _atomic(kind, "i32", "seq_cst", scope=scope)
        for space in (1, 3, 4, 5) if kind == "load" else (1, 3, 5):
            yield f"{kind}.space{space}", _atomic(kind, "i32", "seq_cst", f"ptr addrspace({space})")
        yield f"{kind}.misaligned", _atomic(kind, "i64", "monotonic", align=4)
    for kind, t in itertools.product(
        ("xchg", "sub", "nand", "xor", "min", "umax", "uinc_wrap"), INTEGERS
    ):
        yield f"{kind}.{t}.atomic", _atomic(kind, t, "seq_cst")
    floats = ("half", "bfloat", "float", "double")
    for kind, t in itertools.product(("load", "store", "xchg", "fadd", "fsub", "fmax"), floats):
        yield f"{kind}.{t}.atomic", _atomic(kind, t, "seq_cst")
    for kind in ("load", "store", "xchg", "cmpxchg"):
        yield f"{kind}.ptr.atomic", _atomic(kind, "ptr", "seq_cst")


OPERATIONS = dict(itertools.chain(_math(), _integers(), _conversions(), _atomics()))


def function_name(operation):
    return "op_" + operation.replace(".", "_")


def module(names):
    """A marked module with one kernel per operation, which reads its operands from memory.

    Each takes the address of the result, then of each operand. Line N of operations.jl is the
    Nth operation of `names`.
    """
    declarations, functions, nodes = set(), [], []
    for line, name in enumerate(names, 1):
        result, types, text, declaration = OPERATIONS[name]
        declarations.add(declaration)
        operands = list(zip("abc", types, strict=False))
        parameters = ", ".join(f"ptr addrspace(1) %p{x}" for x in ("r", *dict(operands)))
        body = [f"%{x} = load {t}, ptr addrspace(1) %p{x}" for x, t in operands]
        body.append(f"{'' if result == 'void' else '%r = '}{text}, !dbg !{2 * line + 11}")
        if result != "void":
            body.append(f"store {result} %r, ptr addrspace(1) %pr")
        header = f"define void @{function_name(name)}({parameters}) !dbg !{2 * line + 10} {{"
        functions.append("\n  ".join([header, *body, "ret void\n}"]))
        nodes += [
            f'!{2 * line + 10} = distinct !DISubprogram(name: "{name}", file: !1, line: {line}, '
            "type: !2, spFlags: DISPFlagDefinition, unit: !0)",
            f"!{2 * line + 11} = !DILocation(line: {line}, scope: !{2 * line + 10})",
        ]
    kernels = ", ".join(f"!{100000 + i}" for i in range(len(names)))
    nodes += [f"!{100000 + i} = !{{ptr @{function_name(n)}}}" for i, n in enumerate(names)]
    metadata = f"""
!julia.kernel = !{{{kernels}}}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!3, !4}}
!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "operations.jl", directory: ".")
!2 = !DISubroutineType(types: !{{}})
!3 = !{{i32 2, !"Debug Info Version", i32 3}}
!4 = !{{i32 1, !"julia.version", !"1.12"}}"""
    return "\n".join([*functions, *sorted(declarations), metadata, *nodes, ""])
