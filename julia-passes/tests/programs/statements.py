"""The statements without control flow. Each is defined for all values of the variables."""

from collections.abc import Callable
from dataclasses import dataclass

from .dialect import CALLEE, DATA, DERIVED, FACTS, REF
from .function import CONSTANT, DATA_PAIR, DERIVED_PAIR, MEMORY_LENGTH, MIXED, NUMBER, PAIR, RECORD


@dataclass(frozen=True)
class Statement:
    emit: Callable
    weight: int
    since: int
    # It needs the runtime, which a GPU lacks.
    host: bool
    # It changes older memory. A handler may or may not see that, so no `try` has one.
    writes: bool


STATEMENTS = []


def statement(weight=1, since=10, host=False, writes=False):
    def register(emit):
        STATEMENTS.append(Statement(emit, weight, since, host, writes))
        return emit

    return register


# Nodes.


@statement(weight=4)
def allocate(f):
    f.assign(f.new_node())


@statement(weight=4)
def read_number(f):
    f.observe(f.node())


@statement(weight=2)
def read_field(f):
    f.assign(f.load(REF, f.field(f.node(), f.pick(0, 8))))


@statement(weight=2)
def read_constant_field(f):
    f.assign(f.load(REF, f.field(f.node(), CONSTANT), suffix=f.module.immutable))


@statement()
def copy(f):
    node = f.node()
    f.assign(f.pick(node, f.select(REF, node, f.node()), f.let(f"freeze {REF} {node}")))


@statement(weight=3, writes=True)
def write_field(f):
    parent, child = f.node(), f.new_node() if f.chance(0.6) else f.node()
    address = f.field(parent, f.pick(0, 8))
    f.store(REF, child, address)
    f.barrier(parent, (address, child))


@statement(writes=True)
def swap_field(f):
    parent, child = f.node(), f.new_node() if f.chance(0.5) else f.node()
    address = f.field(parent, f.pick(0, 8))
    if f.chance(0.5):
        old = f.let(f"atomicrmw xchg {DERIVED} {address}, {REF} {child} seq_cst, align 8")
    else:
        operands = f"{DERIVED} {address}, {REF} {f.load(REF, address)}, {REF} {child}"
        both = f.let(f"cmpxchg {operands} seq_cst monotonic, align 8")
        old = f.let(f"extractvalue {{ {REF}, i1 }} {both}, 0")
    f.barrier(parent, (address, child))
    f.assign(old)


@statement(host=True)
def read_type(f):
    type_ = f.let(f"call {REF} @julia.typeof({REF} {f.node()})")
    if f.chance(0.5):
        safepoint(f)
    f.mix(f.load("i64", f.field(type_, 0)))


@statement(host=True)
def read_global(f):
    if f.chance(0.4):
        f.assign(f.load(REF, "@binding", "ptr"))
    elif f.chance(0.5):
        f.assign(f.cast("ptr", f.load("ptr", "@permanent", "ptr"), REF))
    else:
        f.assign(f.load(REF, f.offset("ptr", "%roots", f.pick(0, 8)), "ptr"))


@statement(host=True, writes=True)
def write_global(f):
    f.store(REF, f.node(), "@binding", "ptr")


@statement(since=14, host=True)
def blackbox(f):
    f.assign(f.let(f"call {REF} @julia.blackbox({REF} {f.node()})"))


# Interior pointers.


def _derived(f):
    return f[f.pick("d0", "d1")]


@statement(weight=2)
def derive(f):
    pointer = f.field(f.node(), NUMBER)
    if f.chance(0.2):

        def cell():
            memory = f.alloca("i64")
            f.store("i64", 7, memory, "ptr")
            return memory

        pointer = f.cast("ptr", f.once(f.pick("cell0", "cell1"), cell), DERIVED)
    f[f.pick("d0", "d1")] = f.select(DERIVED, pointer, _derived(f)) if f.chance(0.4) else pointer


@statement(weight=2)
def read_derived(f):
    f.mix(f.load("i64", _derived(f)))


@statement(writes=True)
def write_derived(f):
    address, number = f"{DERIVED} {_derived(f)}", f["sum"]
    kind = f.pick("store", "rmw", "cmpxchg", "copy", *["modify"] * 2 * (f.minor >= 13))
    if kind == "store":
        f.do(f"store i64 {number}, {address}, align 8")
    elif kind == "copy":
        source = f"{DERIVED} {_derived(f)}"
        f.do(f"call void @llvm.memmove.p11.p11.i64({address}, {source}, i64 8, i1 false)")
    elif kind == "rmw":
        operation = f.pick("add", "xor", "xchg", "umax")
        f.mix(f.let(f"atomicrmw {operation} {address}, i64 {number} monotonic, align 8"))
    elif kind == "cmpxchg":
        both = f.let(f"cmpxchg {address}, i64 7, i64 {number} acq_rel acquire, align 8")
        f.mix(f.let(f"extractvalue {{ i64, i1 }} {both}, 0"))
    elif f.dialect.on_host:
        callee = f"{{ i64, i64 }} ({DERIVED}, ptr, i8, i8, ...) @julia.atomicmodify.i64.p11"
        address = address.replace(") ", ") align 8 ")
        operation = f.pick("@plus", "@times")
        both = f.let(f"call {callee}({address}, ptr {operation}, i8 7, i8 1, i64 {number})")
        f.mix(f.let(f"extractvalue {{ i64, i64 }} {both}, {f.pick(0, 1)}"))


# Vectors and aggregates.


def _lane(f, type_, vector):
    lane = f.index(2) if f.chance(0.4) else f.pick(0, 1)
    return f.let(f"extractelement {type_} {vector}, i64 {lane}")


def _rearrange(f, type_, first, second):
    kind = f.pick("replace", "shuffle", "select", "lanes")
    if kind == "shuffle":
        lanes = ", ".join(f"i32 {f.random.randrange(4)}" for _ in range(2))
        return f.let(f"shufflevector {type_} {first}, {type_} {second}, <2 x i32> <{lanes}>")
    if kind == "lanes":
        return f.let(f"select <2 x i1> {f.mask()}, {type_} {first}, {type_} {second}")
    return f.select(type_, first, second) if kind == "select" else first


def _masked(f, kind, type_, addresses, otherwise):
    lanes = {PAIR: "v2p10", DATA_PAIR: "v2p13", "<2 x i64>": "v2i64"}[type_]
    name = f"llvm.masked.{kind}.{lanes}.{'v2p11' if kind == 'gather' else 'p13'}"
    arguments = f"{addresses}, i32 8, <2 x i1> {f.mask()}, {type_} {otherwise}"
    return f.let(f"call {type_} @{name}({arguments})")


@statement(weight=2)
def make_pair(f):
    kind = f.pick("nodes", "fields", "insert", "subvector")
    if kind == "fields":
        pair = f.load(PAIR, f.field(f.node(), 0))
    elif kind == "insert":
        pair = f.let(f"insertelement {PAIR} {f['pair']}, {REF} {f.node()}, i32 {f.pick(0, 1)}")
    else:
        pair = f.vector(REF, f.node(), f.node())
    if kind == "subvector":
        wide, four = "poison", f"<4 x {REF}>"
        for start, half in ((0, pair), (2, f["pair"])):
            arguments = f"{four} {wide}, {PAIR} {half}, i64 {start}"
            wide = f.let(f"call {four} @llvm.vector.insert.v4p10.v2p10({arguments})")
        arguments = f"{four} {wide}, i64 {f.pick(0, 2)}"
        pair = f.let(f"call {PAIR} @llvm.vector.extract.v2p10.v4p10({arguments})")
    f["pair"] = _rearrange(f, PAIR, pair, f["pair"])


@statement(weight=2)
def read_pair(f):
    f.assign(_lane(f, PAIR, f["pair"]))


@statement(writes=True)
def write_pair(f):
    parent, pair = f.node(), f["pair"]
    f.store(PAIR, pair, f.field(parent, 0))
    children = [f.let(f"extractelement {PAIR} {pair}, i32 {lane}") for lane in (0, 1)]
    f.barrier(parent, *zip((f.field(parent, 0), f.field(parent, 8)), children, strict=True))


@statement()
def make_starts(f):
    def starts():
        if f.chance(0.5):
            return f.cast(PAIR, f["pair"], DERIVED_PAIR)
        base = f"{DERIVED} {f.field(f.node(), 0)}"
        return f.let(f"getelementptr i8, {base}, <2 x i64> zeroinitializer")

    f["starts"] = _rearrange(f, DERIVED_PAIR, starts(), starts() if f.chance(0.4) else f["starts"])


@statement(weight=2)
def read_starts(f):
    numbers = f.offset(DERIVED_PAIR, f["starts"], NUMBER)
    kind = f.pick("lane", "numbers", "nodes")
    if kind == "lane":
        f[f.pick("d0", "d1")] = _lane(f, DERIVED_PAIR, numbers)
    elif kind == "numbers":
        both = _masked(f, "gather", "<2 x i64>", f"{DERIVED_PAIR} {numbers}", "zeroinitializer")
        f.mix(_lane(f, "<2 x i64>", both))
    else:
        f["pair"] = _masked(f, "gather", PAIR, f"{DERIVED_PAIR} {f['starts']}", f["pair"])


@statement(weight=2)
def make_record(f):
    kind = f.pick("new", "insert", "call")
    if kind == "insert":
        path = f.pick("0", "2, 0", "2, 1")
        record = f.let(f"insertvalue {RECORD} {f['record']}, {REF} {f.node()}, {path}")
    elif kind == "call":
        record = f.let(f"call {RECORD} @rotate({RECORD} {f['record']})")
    else:
        record = f.record(f.node(), f["sum"], f.node(), f.node())
    f["record"] = f.select(RECORD, record, f["record"]) if f.chance(0.3) else record


@statement(weight=2)
def read_record(f):
    if f.chance(0.5):
        f.assign(f.let(f"extractvalue {RECORD} {f['record']}, 0"))
    else:
        array = f.let(f"extractvalue {RECORD} {f['record']}, 2")
        f.assign(f.let(f"extractvalue [2 x {REF}] {array}, {f.pick(0, 1)}"))


@statement()
def make_mixed(f):
    mixed = f.mixed(_derived(f), f.node(), f.node())
    f["mixed"] = f.select(MIXED, mixed, f["mixed"]) if f.chance(0.4) else mixed


@statement()
def read_mixed(f):
    member = f.pick(0, 1)
    f["pair" if member else "d0"] = f.let(f"extractvalue {MIXED} {f['mixed']}, {member}")


# Memory objects.


@statement(host=True)
def make_memory(f):
    node = f.node()
    if f.minor < 14 or f.chance(0.3):
        memory = f.let(f"call {REF} @make_memory({REF} {node})")
    else:
        size = f.pick(8 * MEMORY_LENGTH, 4000)
        arguments = f"i64 {size}, {REF} {f.type_tag('references')}, i64 {MEMORY_LENGTH}, i1 true"
        memory = f.let(f"call {REF} @julia.gc_alloc_memory(ptr {f.task}, {arguments})")
        data = f.data(memory)
        for index in range(MEMORY_LENGTH):
            f.store(REF, node, f.offset(DATA, data, 8 * index), DATA)
    if f.chance(0.5):
        f["memory"] = memory
    f["data"] = f.select(DATA, f.data(memory), f["data"]) if f.chance(0.3) else f.data(memory)


@statement(host=True)
def gather_data(f):
    headers = f.vector(DERIVED, f.field(f["memory"], 8), f.field("%m", 8))
    otherwise = f.vector(DATA, f["data"], f["data"])
    both = _masked(f, "gather", DATA_PAIR, f"{DERIVED_PAIR} {headers}", otherwise)
    f["data"] = _lane(f, DATA_PAIR, both)


@statement(weight=2, host=True)
def read_memory(f):
    data = f["data"] if f.chance(0.7) else f.data(f["memory"])
    address = f.offset(DATA, data, f.index(MEMORY_LENGTH - 1), "i64")
    if f.chance(0.7):
        f.assign(f.load(REF, address, DATA))
    else:
        f["pair"] = _masked(f, "load", PAIR, f"{DATA} {address}", f["pair"])


@statement(host=True, writes=True)
def write_memory(f):
    memory, child = f["memory"], f.new_node() if f.chance(0.5) else f.node()
    address = f.offset(DATA, f.data(memory), f.index(MEMORY_LENGTH), "i64")
    f.store(REF, child, address, DATA)
    f.barrier(memory, (address, child), space=DATA)


# Stack memory.


def _stack_slot(f):
    """The address of a reference on the stack, by itself or among integers."""
    type_, stride = f.pick(
        (f"{REF}, i32 2", 8), (f"[2 x {REF}]", 8), (f"[2 x {{ {REF}, i64 }}]", 16)
    )

    def make():
        memory = f.alloca(type_)
        for index in (0, 1):
            f.store(REF, "%a", f.offset("ptr", memory, stride * index), "ptr")
        return memory

    memory = f.once((type_, f.pick(0, 1)), make)
    if f.chance(0.2):
        memory = f.select("ptr", memory, f.once((type_, 0), make))
    index = f.index(2) if f.chance(0.4) else f.pick(0, 1)
    return f.offset("ptr", memory, index, f"[{stride} x i8]")


@statement(weight=2, writes=True)
def write_stack(f):
    f.store(REF, f.new_node() if f.chance(0.5) else f.node(), _stack_slot(f), "ptr")


@statement(weight=2)
def read_stack(f):
    f.assign(f.load(REF, _stack_slot(f), "ptr"))


@statement(host=True)
def return_in_memory(f):
    type_, node = f"[2 x {REF}]", f"{REF} {f.node()}"
    roots = f.alloca(type_)
    if f.chance(0.3):
        roots = f.select("ptr", roots, f.alloca(type_))
    marked = ' "julia.return_roots"="2"' if f.minor >= 14 else ""
    if f.chance(0.5):
        f.do(f"call void @make_two(ptr sret({type_}){marked} {roots}, {node})")
    else:
        type_ = f"{{ {REF}, {REF}, i64 }}"
        bits = f.alloca(type_)
        f.do(f"call void @make_three(ptr sret({type_}) {bits}, ptr{marked} {roots}, {node})")
        f.mix(f.load("i64", f.offset("ptr", bits, 16), "ptr"))
    safepoint(f)
    f.assign(f.load(REF, f.offset("ptr", roots, f.pick(0, 8)), "ptr"))


# Calls.


def _thread_state(f):
    return f.load("ptr", f.offset("ptr", f.task, FACTS["task-ptls"]), "ptr")


@statement(weight=5, host=True)
def safepoint(f):
    kind = f.pick("call", "call", "call", "poll", "transition", "marked", "cancellation")
    if kind == "poll":
        page = f.load("ptr", f.offset("ptr", _thread_state(f), FACTS["tls-safepoint"]), "ptr")
        f.do('fence syncscope("singlethread") seq_cst')
        f.do(f"call void @julia.safepoint(ptr {page})")
        f.do('fence syncscope("singlethread") seq_cst')
    elif kind == "transition" and f.minor >= 12:
        state = f"ptr {_thread_state(f)}" if f.minor >= 13 else ""
        f.do(f'call void @note(i64 {f["sum"]}) [ "gc-transition"({state}) ]')
    elif kind == "marked" and f.minor >= 14:
        f.mix(f.let(f"call i64 @twice(i64 {f['sum']})"))
    elif kind == "cancellation" and f.minor >= 14:
        f.let("call i32 @julia.cancellation_point()")
    else:
        f.do(f"call void @note(i64 {f['sum']})")


@statement(weight=3, host=True)
def call(f):
    kind = f.pick("plain", "callee", "derived", "raw", "generic")
    node = f.node()
    if kind == "plain":
        f.assign(f.let(f"call {REF} @make_node({REF} {node}, {REF} {f.node()})"))
    elif kind == "callee":
        f.mix(f.let(f"call i64 @root_and_read({CALLEE} {f.cast(REF, node, CALLEE)})"))
    elif kind == "derived":
        f.mix(f.let(f"call i64 @read_derived({DERIVED} {_derived(f)})"))
    elif kind == "raw":
        raw = f.offset("ptr", f.raw_pointer(node), NUMBER)
        f.mix(f.let(f'call i64 @read_raw(ptr {raw}) [ "jl_roots"({REF} {node}) ]'))
    else:
        count = f.pick(0, 1, 3)
        boxed = "".join(f", {REF} {f.node()}" for _ in range(count))
        name, fixed, first = f.pick(
            ("call", REF, f"{REF} {node}"),
            ("call2", f"{REF}, {REF}", f"{REF} {f.node()}, {REF} {node}"),
            *[("call3", DERIVED, f"{DERIVED} {f.field(node, 0)}")] * (f.minor >= 11),
        )
        arguments = f"ptr @generic{count}, {first}{boxed}"
        f.assign(f.let(f"call {REF} (ptr, {fixed}, ...) @julia.{name}({arguments})"))


@statement()
def arithmetic(f):
    """Small integers, so that neither fusing nor widening changes the result."""
    type_ = f.pick("half", "float", "double")
    x, y = (f.let(f"uitofp i64 {f.index(16)} to {type_}") for _ in range(2))
    product = f.let(f"fmul {type_} {x}, {y}")
    result = f.let(f"fadd {f.pick('', 'fast ', 'contract ')}{type_} {product}, {x}")
    if type_ != "half":
        has = f.let(f"call i1 @julia.cpu.have_fma.f{32 if type_ == 'float' else 64}()")
        other = f.let(f"fadd {type_} {x}, {product}")
        result = f.let(f"select i1 {has}, {type_} {result}, {type_} {other}")
    f.mix(f.let(f"fptoui {type_} {result} to i64"))
