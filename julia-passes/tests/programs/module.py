"""Makes a module with one program for each seed. A program does not depend on its neighbours."""

import re

from .dialect import CALLEE, DATA, DERIVED, REF, TARGETS
from .function import DATA_PAIR, DERIVED_PAIR, NUMBER, PAIR, RECORD, Function
from .regions import write_body

_ALLOC = 'nounwind willreturn allockind("alloc") memory(argmem: read, inaccessiblemem: readwrite)'
_PURE = "norecurse nosync nounwind speculatable willreturn memory(none)"
_BARRIER = "norecurse nounwind memory(argmem: read, inaccessiblemem: readwrite)"
_WIDE = f"<4 x {REF}>"


def _declarations(minor):
    """A module gets those that it uses."""
    task = "ptr, " if minor >= 11 else ""
    alloc = _ALLOC if minor >= 11 else 'allockind("alloc,uninitialized,aligned")'
    enter = "{ i32, ptr }" if minor == 12 else "i32"
    generic = "".join(f"declare {REF} @generic{n}({REF}, ptr, i32)\n" for n in (0, 1, 3))
    return f"""\
declare ptr @julia.get_pgcstack()
declare noalias nonnull {REF} @julia.gc_alloc_obj(ptr, i64, {REF}) {alloc} allocsize(1)
declare noalias nonnull {REF} @julia.gc_alloc_memory(ptr, i64, {REF}, i64, i1) {_ALLOC}
declare nonnull {REF} @julia.typeof({REF}) norecurse nounwind memory(none)
declare nonnull {REF} @julia.blackbox({REF}) norecurse nosync nounwind willreturn memory(none)
declare void @julia.write_barrier({REF}, ...) norecurse nounwind memory(inaccessiblemem: readwrite)
declare void @julia.object_write_barrier({REF} readonly, ...) {_BARRIER}
declare void @julia.field_write_barrier.p11({REF} readonly, {DERIVED}, {REF}, ...) {_BARRIER}
declare void @julia.field_write_barrier.p13({REF} readonly, {DATA}, {REF}, ...) {_BARRIER}
declare nonnull ptr @julia.pointer_from_objref({DERIVED}) {_PURE}
declare nonnull {DATA} @julia.gc_loaded({REF} nocapture readnone, ptr readnone) {_PURE}
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @julia.safepoint(ptr) memory(argmem: readwrite, inaccessiblemem: readwrite)
declare nonnull {REF} @julia.call(ptr, {REF}, ...)
declare nonnull {REF} @julia.call2(ptr, {REF}, {REF}, ...)
declare nonnull {REF} @julia.call3(ptr, {DERIVED}, ...)
declare {enter} @julia.except_enter({task[:3]}) returns_twice
declare {{ i64, i64 }} @julia.atomicmodify.i64.p11({DERIVED}, ptr, i8, i8, ...)
declare i32 @julia.cancellation_point() returns_twice
declare i1 @julia.cpu.have_fma.f32()
declare i1 @julia.cpu.have_fma.f64()
declare void @ijl_enter_handler(ptr, ptr)
declare i32 @__sigsetjmp(ptr, i32) returns_twice
declare void @ijl_pop_handler({task}i32)
declare void @ijl_pop_handler_noexcept(ptr, i32)
declare void @ijl_throw({CALLEE}) noreturn
declare void @llvm.memmove.p11.p11.i64({DERIVED}, {DERIVED}, i64, i1)
declare void @llvm.memset.p11.i64({DERIVED}, i8, i64, i1)
declare void @llvm.memset.p13.i64({DATA}, i8, i64, i1)
declare {PAIR} @llvm.masked.load.v2p10.p13({DATA}, i32, <2 x i1>, {PAIR})
declare {PAIR} @llvm.masked.gather.v2p10.v2p11({DERIVED_PAIR}, i32, <2 x i1>, {PAIR})
declare {DATA_PAIR} @llvm.masked.gather.v2p13.v2p11({DERIVED_PAIR}, i32, <2 x i1>, {DATA_PAIR})
declare <2 x i64> @llvm.masked.gather.v2i64.v2p11({DERIVED_PAIR}, i32, <2 x i1>, <2 x i64>)
declare {_WIDE} @llvm.vector.insert.v4p10.v2p10({_WIDE}, {PAIR}, i64)
declare {PAIR} @llvm.vector.extract.v2p10.v4p10({_WIDE}, i64)
declare void @note(i64)
declare i64 @twice(i64) "julia.safepoint" nounwind willreturn memory(none)
declare void @throw_if_odd(i64)
declare {REF} @make_node({REF}, {REF})
declare {REF} @make_memory({REF})
declare void @make_two(ptr sret([2 x {REF}]), {REF})
declare void @make_three(ptr sret({{ {REF}, {REF}, i64 }}), ptr, {REF})
declare i64 @root_and_read({CALLEE})
declare i64 @read_derived({DERIVED})
declare i64 @read_raw(ptr)
{generic}\
@binding = external global {REF}
@permanent = external global ptr, !julia.constgv !0
define internal i64 @plus(i64 %x, i64 %y) nosync {{ %z = add i64 %x, %y  ret i64 %z }}
define internal i64 @times(i64 %x, i64 %y) nosync {{ %z = mul i64 %x, %y  ret i64 %z }}
define internal {RECORD} @rotate({RECORD} %old) noinline {{ \
%first = extractvalue {RECORD} %old, 0  %last = extractvalue {RECORD} %old, 2, 1 \
%half = insertvalue {RECORD} %old, {REF} %last, 0 \
%new = insertvalue {RECORD} %half, {REF} %first, 2, 1  ret {RECORD} %new }}""".split("\n")


class _Module:
    def __init__(self, dialect):
        self.dialect = dialect
        self.types = {}
        self.metadata = ["!{}"]
        self.immutable = self._tag("immut")
        if dialect.minor >= 14:
            domain = self.node('!{!"jnoalias"}')
            scope = self.node(f'!{{!"jnoalias_immutdata", {domain}}}')
            self.immutable = f", !alias.scope {self.node(f'!{{{scope}}}')}"
        self.data_pointer = self._tag("memoryptr")
        self.file = self.node('!DIFile(filename: "program.jl", directory: ".")')
        self.unit = self.node(
            f"distinct !DICompileUnit(language: DW_LANG_Julia, file: {self.file}, "
            "emissionKind: LineTablesOnly)"
        )

    def node(self, text):
        self.metadata.append(text.replace("SELF", f"!{len(self.metadata)}"))
        return f"!{len(self.metadata) - 1}"

    def _tag(self, name):
        top = self.node('!{!"jtbaa", !{!"jtbaa"}, i64 0}')
        type_ = self.node(f'!{{!"jtbaa_{name}", {top}, i64 0}}')
        return f", !tbaa {self.node(f'!{{{type_}, {type_}, i64 0}}')}"

    def simd_loop(self):
        return self.node('distinct !{SELF, !"julia.simdloop"}')

    def type_(self, layout, dirty):
        """The name of a `struct type` of runtime.c. On a GPU, an address in the host's process."""
        memory = {"bits": 1, "references": 2}.get(layout, 0)
        words = 2 if memory else len(layout)
        mask = 0 if memory else sum(1 << word for word, kind in enumerate(layout) if kind == "r")
        if not self.dialect.on_host:
            return (1 << 40) + (words << 16) + (mask << 8)
        name = f"type.{layout}{'.dirty' * dirty}"
        self.types[name] = (
            f"@{name} = internal constant [4 x i64] "
            f"[i64 {words}, i64 {mask}, i64 {memory}, i64 {dirty:d}], align 16\n"
            f"@{name}.slot = global ptr @{name}, !julia.constgv !0"
        )
        return name

    def _locations(self, f):
        """What follows the function's signature, and each of its instructions."""
        if f.chance(0.5):
            return "", lambda: ""
        scope = self.node(
            f'distinct !DISubprogram(name: "{f.name}", file: {self.file}, unit: {self.unit}, '
            "type: !DISubroutineType(types: !0), spFlags: DISPFlagDefinition)"
        )
        lines = [self.node(f"!DILocation(line: {line}, scope: {scope})") for line in (1, 2, 3)]
        return f" !dbg {scope}", lambda: f", !dbg {f.pick(*lines)}"

    def program(self, seed):
        f = Function(self.dialect, seed, self)
        return self._host_program(f, seed) if self.dialect.on_host else self._kernel(f)

    def _host_program(self, f, seed):
        write_body(f)
        scope, suffix = self._locations(f)
        parameters = f"{REF} %a, {REF} %b, {REF} %m, ptr %roots, i64 %n"
        stack = "ptr swiftself " + '"gcstack" ' * (self.dialect.minor >= 13) + "%stack, "
        signature = f"i64 @{f.name}({stack * f.takes_stack}{parameters})"
        return (
            f"define swiftcc {signature} noinline{scope} {{\n{f.finish(suffix)}\n}}\n"
            f"define i64 @run_{seed}(ptr %stack, {parameters}) {{\n"
            f"  %result = call swiftcc {signature}\n  ret i64 %result\n}}"
        )

    def _kernel(self, f):
        # A kernel takes no objects, so it starts by making two.
        def make_arguments():
            for name in ("%a", "%b"):
                node = f.allocate("rrrb")
                for offset in range(0, NUMBER, 8):
                    f.store(REF, node, f.field(node, offset))
                f.store("i64", "%n", f.field(node, NUMBER))
                f.do(f"{name} = bitcast {REF} {node} to {REF}")

        f.once("arguments", make_arguments)
        write_body(f)
        scope, suffix = self._locations(f)
        signature = f"void @{f.name}(ptr addrspace(1) %result, i64 %n)"
        return f"define {signature}{scope} {{\n{f.finish(suffix)}\n}}"


def generate(dialect, seeds):
    module = _Module(dialect)
    code = "\n".join(module.program(seed) for seed in seeds)
    used = set(re.findall(r"@[\w.]+", code))
    declared = [
        line for line in _declarations(dialect.minor) if re.search(r"@[\w.]+", line)[0] in used
    ]
    flags = [
        f'!{{i32 1, !"julia.version", !"{dialect.julia}"}}',
        '!{i32 2, !"Debug Info Version", i32 3}',
    ]
    named = {"llvm.module.flags": flags}
    if not dialect.on_host:
        named["julia.kernel"] = [f"!{{ptr @julia_program_{seed}}}" for seed in seeds]
    lists = [
        f"!{name} = !{{{', '.join(map(module.node, nodes))}}}" for name, nodes in named.items()
    ]
    triple, layout, _ = TARGETS[dialect.target]
    return "\n".join(
        [
            f'target datalayout = "{layout}-ni:10:11:12:13"\ntarget triple = "{triple}"',
            *module.types.values(),
            *declared,
            code,
            *lists,
            f"!llvm.dbg.cu = !{{{module.unit}}}",
            *(f"!{number} = {text}" for number, text in enumerate(module.metadata)),
            "",
        ]
    )


def as_image(module):
    """Adds what jl-multiversioning needs to clone all programs for a second CPU."""
    entries = [f"ptr {name}" for name in re.findall(r"^define i64 (@run_\d+)", module, re.M)]
    # Bit 0 means a full target from Julia 1.14 on, and bit 1 before.
    specs = '!{!"x86-64", !"", i32 0, i32 0}, !{!"haswell", !"+fma", i32 0, i32 3}'
    return (
        f"{module}@jl_fvars = constant [{len(entries)} x ptr] [{', '.join(entries)}]\n"
        "@variable = global ptr null\n@jl_gvars = constant [1 x ptr] [ptr @variable]\n"
        f"@jl_fvar_idxs = constant [{len(entries)} x i32] zeroinitializer\n"
        "@jl_gvar_idxs = constant [1 x i32] zeroinitializer\n"
        "!llvm.module.flags = !{!1000000, !1000001}\n"
        '!1000000 = !{i32 1, !"julia.mv.enable", i32 1}\n'
        f'!1000001 = !{{i32 1, !"julia.mv.specs", !{{{specs}}}}}\n'
    )
