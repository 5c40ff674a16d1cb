"""The lowering passes, and what it means for one to agree with Julia's.

Two results agree if they have the same data layout, global variables, declarations and functions,
with all attributes, metadata and debug locations, up to:

- the names of values and blocks, the numbers of metadata, and the order of globals;
- the contents of compile units, and the module's named metadata;
- what the pass's `erase` functions take out of both results;
- what its `amend` functions then change in Julia's result alone.
"""

import difflib
import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import ir
from julias import TLS_OFFSET

FRAME = re.compile(r"call .*@julia\.new_gc_frame\(i32 (\d+)\)")
SLOT = re.compile(rf"^  (%{ir.NAME}) = call ptr @julia\.get_gc_frame_slot\(.*, i32 (\d+)\)\n", re.M)
_SRET = re.compile(r"\(ptr [a-z ]*sret\(([^%\n]*?)\) (?:captures\(none\) )?(slot\d+)x(\d+)")
_FRAME_MEMSET = r"(@llvm\.memset\.p0\.i64\(ptr align 16 %gcframe\d*, i8 0, i64 \d+, i1 )"


def rename_slots(function):
    """Spells each slot address as `slot<K>x<N>`: the Kth slot to be used, with N words to itself.

    That allows a permutation of the frame, and nothing else.
    """
    frame = FRAME.search(function)
    if not frame:
        return function
    indices = {name: int(index) for name, index in SLOT.findall(function)}
    bounds = itertools.pairwise([*sorted(set(indices.values())), int(frame[1])])
    extents = {start: end - start for start, end in bounds}
    ranks = {}

    def rename(found):
        index = indices.get(found[0])
        if index is None:
            return found[0]
        return f"slot{ranks.setdefault(index, len(ranks))}x{extents[index]}"

    return re.sub(f"%{ir.NAME}", rename, SLOT.sub("", function))


def hoist_constants(function):
    """LLVM 15 has constant expressions that a newer reader expands, right before their user."""
    stores, constants = (
        r"(?:  store ptr addrspace\(10\) .*, ptr slot.*\n)+",
        r"(?:  %constexpr.*\n)+",
    )
    return re.sub(f"({stores})({constants})", r"\2\1", function)


def _count_references(type_text):
    innermost_array = re.compile(r"\[(\d+) x ([^\[\]]*)\]")
    while innermost_array.search(type_text):
        type_text = innermost_array.sub(lambda array: int(array[1]) * array[2], type_text)
    return type_text.count("addrspace(10)")


def shrink_buffers(function):
    """For `alloca ptr addrspace(10), i32 n` as an sret buffer, Julia 1.12 takes n * n slots."""
    spare = 0
    for type_text, slot, extent in set(_SRET.findall(function)):
        needed = _count_references(type_text)
        if int(extent) == needed * needed:
            function = function.replace(f"{slot}x{extent}", f"{slot}x{needed}")
            spare += int(extent) - needed
    return re.sub(
        rf"(@julia\.(?:new|push)_gc_frame\((?:ptr %{ir.NAME}, )?i32 )(\d+)",
        lambda size: f"{size[1]}{int(size[2]) - spare}",
        function,
    )


def align_gc_state(function):
    """Julia claims an alignment of 8 for the byte at offset 25 of the thread state."""
    for address in re.findall(rf"(%{ir.NAME}) = getelementptr inbounds i8, .*, i32 25\b", function):
        store = rf"(store atomic i8 \S+, ptr {re.escape(address)} release, align )8"
        function = re.sub(store, r"\g<1>1", function)
    return function


def invert_entry_poll(function):
    """Julia 1.12 skips the poll just when a thread enters from the GC-safe state."""
    return re.sub(
        r"(store atomic i8 0, .*\n  %\S+ = icmp )eq( i8 .*\n  br .* label %safepoint)",
        r"\1ne\2",
        function,
    )


def untag_memset(function):
    """Only our memset of the frame has a TBAA tag."""
    return re.sub(rf"({_FRAME_MEMSET}.*), !tbaa !\w+", r"\1", function)


def relax_memset(function):
    """Only Julia's is volatile."""
    return re.sub(rf"{_FRAME_MEMSET}true", r"\1false", function)


def forget_object_sizes(function):
    """Julia 1.10 calls all of a pool's cell dereferenceable. Only 1.10 has this allocator."""
    return re.sub(r" dereferenceable\(\d+\)( [^@\n]*@ijl_gc_pool_alloc\()", r"\1", function)


def forget_poison(function):
    """Julia makes undef of a poison pointer when it changes its type."""
    return re.sub(
        r"= phi ptr .*|ptr poison", lambda use: use[0].replace("poison", "undef"), function
    )


def fold_null_comparisons(function: str) -> str:
    """LLVM 15 folds this as a constant expression, which a newer reader has made an instruction."""
    for line, name in re.findall(
        r"^(  (%constexpr\d*) = icmp ne ptr null, null\n)", function, re.M
    ):
        function = re.sub(rf"{name}\b", "false", function.replace(line, ""))
    return function


def retype_constant_geps(function):
    """Julia leaves address spaces in the element type of a constant getelementptr."""
    return re.sub(
        r"getelementptr (?:inbounds )?\(.*?, ptr (?=inttoptr|@)",
        lambda gep: gep[0].replace(" addrspace(10)", ""),
        function,
    )


@dataclass(frozen=True)
class Pass:
    theirs: str
    ours: str
    options: str = ""
    erase: Sequence[Callable[[str], str]] = ()
    amend: Sequence[Callable[[str], str]] = ()
    # Its result is for jl-verify-roots to check.
    has_frames: bool = False
    # Whether a documented difference explains Julia's version of a function, and ours.
    excuse: Callable[[str, str], bool] | None = None


LATE = Pass(
    "LateLowerGCFrame",
    "jl-late-lower-gc-frame",
    erase=[rename_slots, hoist_constants],
    amend=[shrink_buffers, align_gc_state],
    has_frames=True,
)
LOWERINGS = (
    Pass("LowerExcHandlers", "jl-lower-exc-handlers"),
    Pass("RemoveNI", "jl-remove-ni"),
    LATE,
    Pass(
        "FinalLowerGC",
        "jl-final-lower-gc",
        erase=[untag_memset, forget_object_sizes],
        amend=[relax_memset],
        has_frames=True,
    ),
    Pass(
        "LowerPTLSPass",
        "jl-lower-ptls",
        f"tls-offset={TLS_OFFSET}",
        amend=[align_gc_state, invert_entry_poll],
        has_frames=True,
    ),
    Pass(
        "RemoveJuliaAddrspaces",
        "jl-remove-addrspaces",
        erase=[forget_poison, fold_null_comparisons],
        amend=[retype_constant_geps],
    ),
)


def _normalize(function, steps):
    for step in steps:
        function = step(function)
    return ir.number_values(function).split("\n")


def differences(lowering, theirs, ours):
    """Yields a description of each difference between two printed modules."""
    if theirs == ours:
        return
    left, right = ir.Module(theirs), ir.Module(ours)
    if left.layout != right.layout:
        yield f"-{left.layout}\n+{right.layout}"
    for name in sorted({*left.globals, *right.globals}):
        # With other instructions come other intrinsics.
        is_excused = lowering.excuse and name.startswith("llvm.")
        if left.globals.get(name) != right.globals.get(name) and not is_excused:
            yield f"-{left.globals.get(name)}\n+{right.globals.get(name)}"
    for name in sorted({*left.functions, *right.functions}):
        texts = [module.functions.get(name, "") for module in (left, right)]
        if texts[0] != texts[1]:
            steps = ([*lowering.erase, *lowering.amend], lowering.erase)
            lines = list(map(_normalize, texts, steps))
            if lines[0] != lines[1] and not (lowering.excuse and lowering.excuse(*texts)):
                diff = difflib.unified_diff(*lines, name, name, n=1, lineterm="")
                yield "\n".join(itertools.islice(diff, 30))
