"""The statements that hold other statements: control flow, handlers, preserves and local objects.

A region is called with the function and with `body`, which emits some more statements.
"""

from dataclasses import dataclass

from .dialect import CALLEE, DATA, DERIVED, FACTS, REF
from .function import NUMBER
from .statements import STATEMENTS, statement

REGIONS = []


def region(weight=1, host=False):
    def register(emit):
        REGIONS.extend([(emit, host)] * weight)
        return emit

    return register


@region(weight=3)
def choice(f, body):
    yes, no, join = f.new_block(), f.new_block(), f.new_block()
    f.branch(f.condition(), yes, no)
    for f.block in (yes, no):
        if f.block is yes or f.chance(0.5):
            body()
        f.jump(join)
    f.block = join


@region(weight=4)
def loop(f, body):
    count = f.new_variable("i64")
    f[count] = "0"
    limit = f.pick(2, 3, f.let(f"add i64 {f.index(4)}, 1"))
    header, after = f.new_block(), f.new_block()
    f.jump(header)
    f.block = header
    body()
    if f.chance(0.3):
        rest = f.new_block()
        f.branch(f.condition(4), after, rest)
        f.block = rest
        body()
    f[count] = f.let(f"add nuw nsw i64 {f[count]}, 1")
    suffix = f", !llvm.loop {f.module.simd_loop()}" if f.chance(0.2) else ""
    f.branch(f.let(f"icmp ult i64 {f[count]}, {limit}"), header, after, suffix)
    f.block = after


def _dispatch(f, targets, index):
    """Ends the block with a jump to `targets[index]`. The same target may be listed twice."""
    labels = [f"label %{target.name}" for target in targets]
    if f.dialect.on_host and f.chance(0.5):
        addresses = [f"blockaddress(@{f.name}, %{target.name})" for target in targets]
        address = addresses[0]
        for number, other in enumerate(addresses[1:], 1):
            chosen = f.let(f"icmp eq i64 {index}, {number}")
            address = f.let(f"select i1 {chosen}, ptr {other}, ptr {address}")
        f.end(f"indirectbr ptr {address}, [{', '.join(labels)}]", *targets)
    else:
        cases = " ".join(f"i64 {number}, {label}" for number, label in enumerate(labels[1:], 1))
        f.end(f"switch i64 {index}, {labels[0]} [ {cases} ]", *targets)


@region(weight=2)
def tangle(f, body):
    """Blocks that jump to each other at random, with several ways in, until the fuel is spent."""
    fuel = f.new_variable("i64")
    f[fuel] = "5"
    blocks, after = [f.new_block() for _ in range(f.pick(2, 3))], f.new_block()
    entries = [*blocks[:2], f.pick(*blocks)]
    _dispatch(f, entries, f.index(len(entries)))
    for f.block in blocks:
        body()
        f[fuel] = f.let(f"sub i64 {f[fuel]}, 1")
        targets = [after, *f.random.choices([*blocks, *blocks, after], k=3)]
        spent = f.let(f"icmp eq i64 {f[fuel]}, 0")
        _dispatch(f, targets, f.let(f"select i1 {spent}, i64 0, i64 {f.index(len(targets))}"))
    f.block = after


@region()
def dead_code(f, body):
    dead, after = f.new_block(), f.new_block()
    f.jump(after)
    f.block = dead
    body()
    if f.chance(0.5):
        f.jump(after)
    else:
        # Values may then refer to themselves.
        f.branch(f.condition(), dead, after)
    f.block = after


def _leave_handlers(f, count, suffix=""):
    task = f"ptr {f.task}, " if f.minor >= 11 else ""
    f.do(f"call void @ijl_pop_handler{suffix if task else ''}({task}i32 {count})")


def finish(f):
    """Returns the sum, after it has taken in some nodes."""
    for name in f.random.sample(f.nodes, 2):
        f.observe(f[name])
    if f.handlers:
        _leave_handlers(f, f.handlers, "_noexcept")
    if f.dialect.on_host:
        f.do(f"ret i64 {f['sum']}")
    else:
        f.do(f"store i64 {f['sum']}, ptr addrspace(1) %result, align 8")
        f.do("ret void")


@region()
def leave(f, body):
    """Now and then, returns or throws."""
    out, rest = f.new_block(), f.new_block()
    f.branch(f.condition(2 if f.handlers else 8), out, rest)
    f.block = out
    body()
    if f.chance(0.8 if f.handlers else 0.3):
        f.do(f"call void @ijl_throw({CALLEE} {f.cast(REF, f.node(), CALLEE)})")
        f.do("unreachable")
    else:
        finish(f)
    f.block = rest


def _enter_handler(f):
    if f.minor == 10:
        return f.let("call i32 @julia.except_enter() returns_twice")
    if f.minor == 11:
        return f.let(f"call i32 @julia.except_enter(ptr {f.task}) returns_twice")
    if f.minor == 12:
        both = f.let(f"call {{ i32, ptr }} @julia.except_enter(ptr {f.task}) returns_twice")
        buffer = f.let(f"extractvalue {{ i32, ptr }} {both}, 1")
        f.store("ptr", buffer, f.offset("ptr", f.task, FACTS["task-eh"]), "ptr")
        return f.let(f"extractvalue {{ i32, ptr }} {both}, 0")
    buffer = f.alloca(f"[{FACTS['handler-size'] // 8} x i64]")
    f.do(f"call void @ijl_enter_handler(ptr {f.task}, ptr {buffer})")
    return f.let(f"call i32 @__sigsetjmp(ptr {buffer}, i32 0) returns_twice")


@region(weight=2, host=True)
def handler(f, body):
    attempt, catch, join = f.new_block(), f.new_block(), f.new_block()
    f.branch(f.let(f"icmp eq i32 {_enter_handler(f)}, 0"), attempt, catch)
    f.block = attempt
    f.handlers += 1
    outer, f.locals = f.locals, []
    body()
    f.do(f"call void @throw_if_odd(i64 {f.index(2)})")
    f.locals = outer
    f.handlers -= 1
    _leave_handlers(f, 1, "_noexcept")
    f.jump(join)
    f.block = catch
    _leave_handlers(f, 1)
    body()
    f.jump(join)
    f.block = join


def _preserving(f, objects, emit, body):
    listed = ", ".join(f"{REF} {object_}" for object_ in objects)
    token = f.let(f"call token (...) @llvm.julia.gc_preserve_begin({listed})")
    emit()
    end = f"call void @llvm.julia.gc_preserve_end(token {token})"
    if f.chance(0.7):
        f.do(end)
    else:
        choice(f, lambda: (f.do(end), body()))


@region(weight=2)
def preserve(f, body):
    node = f.node()

    def emit():
        raw = f.offset("ptr", f.raw_pointer(node), NUMBER)
        body()
        f.mix(f.load("i64", raw, "ptr"))

    _preserving(f, [node, f.node()][: f.pick(1, 2)], emit, body)


@dataclass(frozen=True)
class Local:
    """An object that never escapes. Its words start at the pointer `start`, of the type `space`."""

    object_: str
    layout: str
    start: str
    space: str


@region(weight=4)
def local_object(f, body):
    layout = f.pick("b", "bb", "bbbb", "r", "rr", "rrr", "rb", "brbr", "bbrr")
    values = [f.node() if kind == "r" else f["sum"] for kind in layout]
    if f.minor >= 14 and f.dialect.on_host and "r" not in layout and f.chance(0.5):
        size, tag = 8 * len(layout), f.type_tag("bits")
        arguments = f"ptr {f.task}, i64 {size}, {REF} {tag}, i64 {len(layout)}, i1 false"
        object_ = f.let(f"call {REF} @julia.gc_alloc_memory({arguments})")
        local = Local(object_, layout, f.data(object_), DATA)
    else:
        object_ = f.allocate(layout)
        local = Local(object_, layout, f.field(object_, 0), DERIVED)
    for word, (kind, value) in enumerate(zip(layout, values, strict=True)):
        address = f.offset(local.space, local.start, 8 * word)
        f.store(REF if kind == "r" else "i64", value, address, local.space)

    def emit():
        f.locals.append(local)
        body()
        for _ in range(2):
            use_local(f)
        f.locals.pop()

    if f.chance(0.3):
        _preserving(f, [object_], emit, body)
    else:
        emit()


@region()
def nested_objects(f, body):
    """A node or a number in a box, in another box."""
    layout, type_, value = f.pick(("r", REF, f.node()), ("b", "i64", f["sum"]))
    inner = f.allocate(layout)
    f.store(type_, value, f.field(inner, 0))
    outer = f.allocate("r")
    f.store(REF, inner, f.field(outer, 0))
    body()
    if f.dialect.on_host and f.chance(0.3):
        f.mix(f.load("i64", f.field(f.let(f"call {REF} @julia.typeof({REF} {outer})"), 0)))
    content = f.load(type_, f.field(f.load(REF, f.field(outer, 0)), 0))
    (f.assign if layout == "r" else f.mix)(content)


def _use_local_bits(f, local, address, rest):
    """`rest` counts the words from `address` on that hold no references."""
    space = local.space
    kind = f.pick("load", "load", "store", "part", "memset", "atomic", "vector", "raw", "copy")
    if kind == "store":
        f.store("i64", f["sum"], address, space)
    elif kind == "part":
        width = f.pick(8, 16, 32)
        part = f"{space} {f.offset(space, address, f.pick(0, 4))}, align {width // 8}"
        if f.chance(0.5):
            number = f.let(f"trunc i64 {f['sum']} to i{width}")
            f.do(f"store i{width} {number}, {part}")
        else:
            number = f.let(f"load {'volatile ' * f.chance(0.1)}i{width}, {part}")
            f.mix(f.let(f"zext i{width} {number} to i64"))
    elif kind == "memset":
        arguments = f"{space} {address}, i8 {f.pick(0, 90)}, i64 {f.random.randint(1, 8 * rest)}"
        f.do(f"call void @llvm.memset.p{space[-3:-1]}.i64({arguments}, i1 false)")
    elif kind == "copy" and space == DERIVED:
        source = f"{DERIVED} {f.field(f.node(), NUMBER)}"
        f.do(f"call void @llvm.memmove.p11.p11.i64({space} {address}, {source}, i64 8, i1 false)")
    elif kind == "atomic":
        f.mix(f.let(f"atomicrmw add {space} {address}, i64 {f['sum']} seq_cst, align 8"))
    elif kind == "vector" and rest > 1:
        f.mix(f.let(f"extractelement <2 x i64> {f.load('<2 x i64>', address, space)}, i32 1"))
    elif kind == "raw" and space == DERIVED and f.dialect.on_host:
        raw = f.offset("ptr", f.raw_pointer(local.object_), 8 * local.layout.index("b"))
        f.mix(f.let(f'call i64 @read_raw(ptr {raw}) [ "jl_roots"({REF} {local.object_}) ]'))
    else:
        f.mix(f.load("i64", address, space))


@statement(weight=5)
def use_local(f):
    if not f.locals:
        return
    local = f.pick(*f.locals)
    word = f.random.randrange(len(local.layout))
    kind = local.layout[word]
    rest = len(local.layout[word:]) - len(local.layout[word:].lstrip(kind))
    address = f.offset(local.space, local.start, 8 * word)
    if rest > 1 and f.chance(0.3):
        address, rest = f.offset(local.space, address, f.index(rest), "i64"), 1
    if kind == "b":
        _use_local_bits(f, local, address, rest)
    elif f.chance(0.5):
        f.assign(f.load(REF, address))
    else:
        child = f.new_node() if f.chance(0.5) else f.node()
        if f.chance(0.7):
            f.store(REF, child, address)
        else:
            f.assign(f.let(f"atomicrmw xchg {DERIVED} {address}, {REF} {child} seq_cst, align 8"))
        f.barrier(local.object_, (address, child))


def write_body(f):
    """Each function has only some kinds of statement, so that those meet often."""
    host, share = f.dialect.on_host, f.pick(0.25, 0.5, 1)
    possible = [s for s in STATEMENTS if s.since <= f.minor and (host or not s.host)]
    statements = [s for s in possible if s.weight >= 4 or f.chance(share)]
    regions = [emit for emit, needs_host in REGIONS if host or not needs_host]
    fuel = f.random.randint(10, 45)

    def body(depth):
        nonlocal fuel
        for _ in range(f.random.randint(1, 4)):
            fuel -= 1
            if depth < 4 and fuel > 0 and f.chance(0.3):
                f.pick(*regions)(f, lambda: body(depth + 1))
            else:
                allowed = [s for s in statements if not (s.writes and f.handlers)]
                f.random.choices(allowed, [s.weight for s in allowed])[0].emit(f)

    for name in f.nodes:
        if f.chance(0.6):
            f[name] = f.new_node()
    while fuel > 0:
        body(0)
    finish(f)
