"""The state of a function that is being generated, and the operations that statements share.

Every reference in a variable is a *node*, so that any statement can take any of them:

    offset 0, 8    mutable references to nodes
    offset 16      a constant reference to a node
    offset 24      a mutable integer

All that a function reads goes into the variable `sum`, which steers its branches and is its result.
"""

import random

from .builder import Builder
from .dialect import DATA, DERIVED, FACTS, REF

NODE, CONSTANT, NUMBER = "rrrb", 16, 24
PAIR, DERIVED_PAIR, DATA_PAIR = (f"<2 x {type_}>" for type_ in (REF, DERIVED, DATA))
RECORD = f"{{ {REF}, i64, [2 x {REF}] }}"
MIXED = f"{{ {DERIVED}, {PAIR} }}"
MEMORY_LENGTH = 4


class Function(Builder):
    def __init__(self, dialect, seed, module):
        self.dialect, self.minor, self.module = dialect, dialect.minor, module
        self.name = f"julia_program_{seed}"
        self.random = random.Random(seed)
        self.nodes = [f"r{number}" for number in range(self.random.randint(2, 5))]
        self.takes_stack = dialect.on_host and self.chance(0.5)
        # How many handlers are active, and the objects that statements may use but not leak.
        self.handlers = 0
        self.locals = []
        super().__init__(
            {
                **{name: (REF, lambda: self.pick("%a", "%b")) for name in self.nodes},
                "sum": ("i64", lambda: "%n"),
                # Each points to an integer.
                "d0": (DERIVED, lambda: self.field("%a", NUMBER)),
                "d1": (DERIVED, lambda: self.field("%b", NUMBER)),
                "pair": (PAIR, lambda: self.vector(REF, "%a", "%b")),
                # Both point to the start of a node.
                "starts": (DERIVED_PAIR, lambda: self.vector(DERIVED, *[self.field("%b", 0)] * 2)),
                "record": (RECORD, lambda: self.record("%a", "%n", "%b", "%a")),
                "mixed": (MIXED, lambda: self.mixed(self.field("%a", NUMBER), "%b", "%b")),
                # A Memory of nodes, and the data of any such.
                "memory": (REF, lambda: "%m"),
                "data": (DATA, lambda: self.data("%m")),
            }
        )
        self.task = self.once("task", self._get_task)

    def _get_task(self):
        # Up to 1.12, the GC passes know only the getter.
        getter = not self.takes_stack or self.minor < 13 or self.chance(0.3)
        stack = self.let("call ptr @julia.get_pgcstack()") if getter else "%stack"
        return self.offset("ptr", stack, -FACTS["task-gcstack"])

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def node(self):
        return self[self.pick(*self.nodes)]

    def assign(self, node):
        self[self.pick(*self.nodes)] = node

    def mix(self, number):
        product = self.let(f"mul i64 {self['sum']}, 6364136223846793005")
        self["sum"] = self.let(f"add i64 {product}, {number}")

    def index(self, bound):
        """A value from 0 to `bound` - 1 that is known only at run time."""
        bits = self.let(f"lshr i64 {self['sum']}, {self.random.randrange(20, 56)}")
        return self.let(f"urem i64 {bits}, {bound}")

    def condition(self, one_in=2):
        return self.let(f"icmp eq i64 {self.index(one_in)}, 0")

    def mask(self):
        if self.chance(0.2):
            return "<i1 true, i1 false>"
        return self.vector("i1", self.condition(), self.condition())

    def select(self, type_, first, second):
        return self.let(f"select i1 {self.condition()}, {type_} {first}, {type_} {second}")

    def cast(self, type_, value, to):
        return value if type_ == to else self.let(f"addrspacecast {type_} {value} to {to}")

    def offset(self, type_, pointer, offset, unit="i8"):
        return self.let(f"getelementptr inbounds {unit}, {type_} {pointer}, i64 {offset}")

    def field(self, object_, offset):
        start = self.cast(REF, object_, DERIVED)
        return self.offset(DERIVED, start, offset) if offset else start

    def load(self, type_, address, space=DERIVED, suffix=""):
        if type_ in (REF, "i64") and self.chance(0.3):
            return self.let(f"load atomic {type_}, {space} {address} unordered, align 8{suffix}")
        return self.let(f"load {type_}, {space} {address}, align 8{suffix}")

    def store(self, type_, value, address, space=DERIVED, suffix=""):
        if type_ in (REF, "i64") and self.chance(0.3):
            self.do(f"store atomic {type_} {value}, {space} {address} release, align 8{suffix}")
        else:
            self.do(f"store {type_} {value}, {space} {address}, align 8{suffix}")

    def observe(self, node):
        self.mix(self.load("i64", self.field(node, NUMBER)))

    def barrier(self, parent, *writes, space=DERIVED):
        """Each write is an address and the reference stored there."""
        if self.minor >= 14 and self.chance(0.7):
            name, fixed = f"field_write_barrier.p{space[-3:-1]}", f"{REF}, {space}, {REF}"
            rest = [f"{space} {address}, {REF} {child}" for address, child in writes]
        else:
            name, fixed = "object_write_barrier" if self.minor >= 14 else "write_barrier", REF
            rest = [f"{REF} {child}" for _, child in writes]
        self.do(f"call void ({fixed}, ...) @julia.{name}({REF} {parent}, {', '.join(rest)})")

    def type_tag(self, layout, dirty=False):
        """A layout has `r` for each reference and `b` for each other word, or is a Memory's."""
        name = self.module.type_(layout, dirty)
        if not self.dialect.on_host:
            return f"addrspacecast (ptr inttoptr (i64 {name} to ptr) to {REF})"
        if self.chance(0.5):
            return f"addrspacecast (ptr @{name} to {REF})"
        return self.cast("ptr", self.let(f"load ptr, ptr @{name}.slot, align 8"), REF)

    def allocate(self, layout, size=None):
        """An object whose references the caller must set before the next safepoint."""
        offsets = [f"i64 {8 * word}" for word, kind in enumerate(layout) if kind == "r"]
        zeroes = self.minor >= 14 and offsets and self.chance(0.6)
        bundle = f' [ "julia.gc_alloc_ptr_offsets"({", ".join(offsets)}) ]' if zeroes else ""
        tag = self.type_tag(layout, dirty=bool(zeroes))
        arguments = f"ptr {self.task}, i64 {size or 8 * len(layout)}, {REF} {tag}"
        return self.let(f"call noalias nonnull {REF} @julia.gc_alloc_obj({arguments}){bundle}")

    def new_node(self, children=None):
        children = children or [self.node() for _ in range(3)]
        size = self.pick(*[32] * 8, 40, 4000, None)
        if size is None:
            size = self.let(f"add i64 {self.index(64)}, 32")
        node = self.allocate(NODE, size)
        for offset, child in zip((0, 8, CONSTANT), children, strict=True):
            suffix = self.module.immutable if offset == CONSTANT else ""
            self.store(REF, child, self.field(node, offset), suffix=suffix)
        self.store("i64", self["sum"], self.field(node, NUMBER))
        return node

    def data(self, memory):
        header = self.field(memory, 8)
        if self.minor == 10:
            return self.let(f"load {DATA}, {DERIVED} {header}, align 8")
        raw = self.let(f"load ptr, {DERIVED} {header}, align 8{self.module.data_pointer}")
        return self.let(f"call {DATA} @julia.gc_loaded({REF} {memory}, ptr {raw})")

    def raw_pointer(self, object_):
        return self.let(f"call ptr @julia.pointer_from_objref({DERIVED} {self.field(object_, 0)})")

    def alloca(self, type_):
        """New stack memory, as an ordinary pointer."""
        space = self.dialect.stack_space
        slot = self.once(object(), lambda: self.let(f"alloca {type_}, align 8, addrspace({space})"))
        return self.once(
            slot, lambda: self.cast(f"ptr addrspace({space})", slot, "ptr") if space else slot
        )

    def vector(self, type_, first, second):
        half = self.let(f"insertelement <2 x {type_}> poison, {type_} {first}, i32 0")
        return self.let(f"insertelement <2 x {type_}> {half}, {type_} {second}, i32 1")

    def aggregate(self, type_, members):
        value = self.pick("undef", "poison", "zeroinitializer")
        for path, member in members.items():
            value = self.let(f"insertvalue {type_} {value}, {member}, {path}")
        return value

    def record(self, first, number, second, third):
        members = (f"{REF} {first}", f"i64 {number}", f"{REF} {second}", f"{REF} {third}")
        return self.aggregate(RECORD, dict(zip(("0", "1", "2, 0", "2, 1"), members, strict=True)))

    def mixed(self, pointer, first, second):
        pair = self.vector(REF, first, second)
        return self.aggregate(MIXED, {"0": f"{DERIVED} {pointer}", "1": f"{PAIR} {pair}"})
