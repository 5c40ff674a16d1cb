"""Modules of Julia 1.12's dialect that grow in one dimension.

The text of a shape grows linearly with N, so any faster growth belongs to the passes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from . import _passes as passes
from ._passes import Pass

OBJECT = "ptr addrspace(10)"
INTERIOR = "ptr addrspace(11)"

_PRELUDE = f"""\
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"
declare ptr @julia.get_pgcstack()
declare noalias nonnull {OBJECT} @julia.gc_alloc_obj(ptr, i64, {OBJECT}) nounwind willreturn
    allockind("alloc") allocsize(1) memory(argmem: read, inaccessiblemem: readwrite)
declare void @julia.write_barrier({OBJECT}, ...) nounwind memory(inaccessiblemem: readwrite)
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare {{ i32, ptr }} @julia.except_enter(ptr) returns_twice
declare void @ijl_pop_handler(ptr, i32)
declare void @ijl_pop_handler_noexcept(ptr, i32)
declare {OBJECT} @new()
declare void @keep({OBJECT})
declare void @show(i64)
declare i1 @coin()
declare void @collect()
"""


class Writer:
    """Writes IR, and makes up the names of values and blocks."""

    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._count = 0
        self.block = "%top"

    def name(self) -> str:
        self._count += 1
        return f"%v{self._count}"

    def do(self, text: str) -> None:
        print(text, file=self._output)

    def value(self, instruction: str) -> str:
        name = self.name()
        self.do(f"{name} = {instruction}")
        return name

    def start(self, block: str) -> None:
        self.block = block
        self.do(f"{block[1:]}:")

    def fall_into(self, block: str) -> None:
        self.do(f"br label {block}")
        self.start(block)

    @contextmanager
    def function(self, name: str) -> Iterator[None]:
        self.do(f"define void @{name}({OBJECT} %x, i64 %n) {{")
        self.start("%top")
        self.do("%stack = call ptr @julia.get_pgcstack()")
        self.do("%task = getelementptr inbounds i8, ptr %stack, i64 -152")
        yield
        self.do("ret void\n}")

    @contextmanager
    def sometimes(self) -> Iterator[tuple[str, str]]:
        """Yields the two blocks from which control goes on afterwards."""
        skipping, taken, join = self.block, self.name(), self.name()
        self.do(f"br i1 {self.value('call i1 @coin()')}, label {taken}, label {join}")
        self.start(taken)
        yield skipping, taken
        self.fall_into(join)

    def open_loop(self) -> str:
        self.fall_into(self.name())
        self.fall_into(self.name())
        return self.block

    def close_loop(self, header: str) -> None:
        after = self.name()
        self.do(f"br i1 {self.value('call i1 @coin()')}, label {header}, label {after}")
        self.start(after)

    def open_try(self) -> str:
        """Also writes the handler, which uses a new root. Returns the block after both."""
        root, body, handler, after = self.new(), self.name(), self.name(), self.name()
        entered = self.value("call { i32, ptr } @julia.except_enter(ptr %task)")
        thrown = self.value(f"extractvalue {{ i32, ptr }} {entered}, 0")
        self.do(f"switch i32 {thrown}, label {handler} [i32 0, label {body}]")
        self.start(handler)
        self.do("call void @ijl_pop_handler(ptr %task, i32 1)")
        self.keep(root)
        self.do(f"br label {after}")
        self.start(body)
        self.collect()
        return after

    def close_try(self, after: str) -> None:
        self.do("call void @ijl_pop_handler_noexcept(ptr %task, i32 1)")
        self.fall_into(after)

    @contextmanager
    def preserving(self, root: str) -> Iterator[None]:
        token = self.value(f"call token (...) @llvm.julia.gc_preserve_begin({OBJECT} {root})")
        yield
        self.do(f"call void @llvm.julia.gc_preserve_end(token {token})")

    def new(self) -> str:
        return self.value(f"call {OBJECT} @new()")

    def allocate(self, size: int) -> str:
        return self.value(f"call {OBJECT} @julia.gc_alloc_obj(ptr %task, i64 {size}, {OBJECT} %x)")

    def interior(self, root: str) -> str:
        return self.value(f"addrspacecast {OBJECT} {root} to {INTERIOR}")

    def field(self, base: str, offset: str | int) -> str:
        return self.value(f"getelementptr inbounds i8, {INTERIOR} {base}, i64 {offset}")

    def write(self, address: str) -> None:
        self.do(f"store i64 %n, {INTERIOR} {address}")

    def read(self, address: str) -> None:
        self.do(f"call void @show(i64 {self.value(f'load i64, {INTERIOR} {address}')})")

    def keep(self, root: str) -> None:
        self.do(f"call void @keep({OBJECT} {root})")

    def collect(self) -> None:
        self.do("call void @collect()")


Body = Callable[[Writer, int], None]


@dataclass(frozen=True)
class Shape:
    body: Body
    passes: Sequence[Pass]
    is_one_function: bool = True

    def write(self, path: Path, n: int) -> Path:
        with path.open("w") as output:
            writer = Writer(output)
            writer.do(_PRELUDE)
            if self.is_one_function:
                with writer.function("stress"):
                    self.body(writer, n)
            else:
                self.body(writer, n)
        return path


SHAPES: dict[str, Shape] = {}
ROOTS = (passes.LATE, passes.FINAL)


def _shape(*aimed_at: Pass, is_one_function: bool = True) -> Callable[[Body], None]:
    def register(body: Body) -> None:
        SHAPES[body.__name__.replace("_", "-")] = Shape(body, aimed_at, is_one_function)

    return register


@_shape(*ROOTS)
def live_roots(w: Writer, n: int) -> None:
    """N roots that all live across N safepoints."""
    roots = [w.new() for _ in range(n)]
    for _ in roots:
        w.collect()
    for root in roots:
        w.keep(root)


@_shape(*ROOTS)
def live_roots_cfg(w: Writer, n: int) -> None:
    """The same, with each safepoint behind a branch."""
    roots = [w.new() for _ in range(n)]
    for _ in roots:
        with w.sometimes():
            w.collect()
    for root in roots:
        w.keep(root)


def _short_root(w: Writer) -> None:
    root = w.new()
    w.collect()
    w.keep(root)


@_shape(*ROOTS)
def short_roots(w: Writer, n: int) -> None:
    """N roots that can share one slot."""
    for _ in range(n):
        _short_root(w)


@_shape(*ROOTS)
def short_roots_cfg(w: Writer, n: int) -> None:
    """The same, with each behind a branch."""
    for _ in range(n):
        with w.sometimes():
            _short_root(w)


def _chain_of_phis(w: Writer, n: int, kind: str, make: Callable[[], str]) -> str:
    last = make()
    for _ in range(n):
        with w.sometimes() as (skipping, taken):
            other = make()
        last = w.value(f"phi {kind} [{last}, {skipping}], [{other}, {taken}]")
    w.collect()
    return last


@_shape(*ROOTS)
def phi_chain(w: Writer, n: int) -> None:
    """N phis of objects, each an input of the next."""
    w.keep(_chain_of_phis(w, n, OBJECT, w.new))


@_shape(*ROOTS)
def derived_phi_chain(w: Writer, n: int) -> None:
    """The same with interior pointers, so that each phi needs another for its object."""
    w.read(_chain_of_phis(w, n, INTERIOR, lambda: w.interior(w.new())))


@_shape(*ROOTS)
def select_chain(w: Writer, n: int) -> None:
    """The same with selects."""
    last = w.interior(w.new())
    for _ in range(n):
        choice, other = w.value("call i1 @coin()"), w.interior(w.new())
        last = w.value(f"select i1 {choice}, {INTERIOR} {last}, {INTERIOR} {other}")
    w.collect()
    w.read(last)


@_shape(passes.PROPAGATE)
def gep_chain(w: Writer, n: int) -> None:
    """N addresses that are read, each computed from the one before."""
    address = w.interior("%x")
    for _ in range(n):
        address = w.field(address, "%n")
        w.read(address)


@_shape(passes.ALLOC_OPT)
def allocs(w: Writer, n: int) -> None:
    """N objects that can be split into their fields."""
    for _ in range(n):
        address = w.interior(w.allocate(8))
        w.write(address)
        w.read(address)


@_shape(passes.ALLOC_OPT)
def stack_allocs(w: Writer, n: int) -> None:
    """N preserved objects with a variable index, which can move to the stack."""
    for _ in range(n):
        root = w.allocate(32)
        with w.preserving(root):
            address = w.interior(root)
            w.write(w.field(address, "%n"))
            with w.sometimes():
                w.read(address)


@_shape(passes.ALLOC_OPT)
def long_allocs(w: Writer, n: int) -> None:
    """N objects that can be split, and that all live across N branches."""
    addresses = [w.interior(w.allocate(8)) for _ in range(n)]
    for address in addresses:
        with w.sometimes():
            w.write(address)
    for address in addresses:
        w.read(address)


@_shape(passes.ALLOC_OPT, *ROOTS)
def escaping_allocs(w: Writer, n: int) -> None:
    """A list of N objects on the heap, with a write barrier for each link."""
    parent = "%x"
    for _ in range(n):
        child = w.allocate(8)
        w.do(f"store {OBJECT} null, {INTERIOR} {w.interior(child)}")
        w.do(f"store {OBJECT} {child}, {INTERIOR} {w.interior(parent)}")
        w.do(f"call void ({OBJECT}, ...) @julia.write_barrier({OBJECT} {parent}, {OBJECT} {child})")
        parent = child


@_shape(passes.ALLOC_OPT)
def wide_alloc(w: Writer, n: int) -> None:
    """One object that can be split into N references."""
    base = w.interior(w.allocate(8 * n))
    fields = [w.field(base, 8 * index) for index in range(n)]
    for address in fields:
        w.do(f"store {OBJECT} %x, {INTERIOR} {address}")
    for address in fields:
        w.keep(w.value(f"load {OBJECT}, {INTERIOR} {address}"))


@_shape(passes.LICM, *ROOTS)
def deep_loops(w: Writer, n: int) -> None:
    """N nested loops, each with a preserve region that can leave them all."""
    root, headers = w.new(), []
    for _ in range(n):
        headers.append(w.open_loop())
        with w.preserving(root):
            w.collect()
    for header in reversed(headers):
        w.close_loop(header)


@_shape(passes.LICM)
def loop_allocs(w: Writer, n: int) -> None:
    """One loop with N objects that all iterations can share."""
    header = w.open_loop()
    SHAPES["allocs"].body(w, n)
    w.close_loop(header)


@_shape(passes.HANDLERS, *ROOTS)
def handlers(w: Writer, n: int) -> None:
    """N try blocks in a row, each with a root that its handler needs."""
    for _ in range(n):
        w.close_try(w.open_try())


@_shape(passes.HANDLERS, *ROOTS)
def nested_handlers(w: Writer, n: int) -> None:
    """The same, each inside the one before."""
    for after in reversed([w.open_try() for _ in range(n)]):
        w.close_try(after)


@_shape(passes.ADDRSPACES, is_one_function=False)
def functions(w: Writer, n: int) -> None:
    """N functions that call each other, and N variables, all of which change their types."""
    for index in range(n):
        w.do(f"@g{index} = global {OBJECT} null")
        with w.function(f"f{index}"):
            root = w.new()
            w.read(w.interior(root))
            w.do(f"store {OBJECT} {root}, ptr @g{index}")
            w.do(f"call void @f{(index + 1) % n}({OBJECT} {root}, i64 %n)")
