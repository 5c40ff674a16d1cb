"""The grammar of LLVM 3.2, for which no reader is to be had.

`upgrade` accepts only the words of LLVM 3.2, and only its form of each construct that has changed
since. It returns the same module in the syntax of LLVM 7, which can then verify and run it.
"""

import re

_WORDS = """
    target datalayout triple module asm sideeffect alignstack inteldialect type opaque define
    declare global constant alias external private internal linkonce linkonce_odr weak weak_odr
    appending common extern_weak available_externally hidden protected thread_local localdynamic
    initialexec localexec unnamed_addr addrspace section align fastcc coldcc ptx_kernel ptx_device
    zeroext signext inreg byval sret noalias nocapture nest alwaysinline inlinehint naked noinline
    noimplicitfloat nonlazybind noredzone noreturn nounwind optsize readnone readonly returns_twice
    ssp sspreq uwtable void float double x86_fp80 fp128 label metadata x c null undef true false
    zeroinitializer blockaddress ret br switch indirectbr invoke to unwind resume unreachable add
    fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor nuw nsw exact
    extractelement insertelement shufflevector extractvalue insertvalue alloca load store fence
    cmpxchg atomicrmw getelementptr inbounds volatile atomic singlethread unordered monotonic
    acquire release acq_rel seq_cst xchg nand max min umax umin trunc zext sext fptrunc fpext fptoui
    fptosi uitofp sitofp ptrtoint inttoptr bitcast icmp fcmp eq ne ugt uge ult ule sgt sge slt sle
    oeq ogt oge olt ole one ord ueq une uno phi select tail call va_arg landingpad personality
    cleanup catch filter
"""
_INTRINSICS = """
    memcpy memmove memset lifetime va_start va_end va_copy stacksave stackrestore prefetch trap
    debugtrap expect sqrt powi sin cos pow exp exp2 log log2 log10 fma fmuladd fabs floor bswap
    ctpop ctlz cttz sadd uadd ssub usub smul umul convert eh frameaddress returnaddress
    readcyclecounter nvvm used compiler global_ctors global_dtors
"""
_STRING = r'"[^"]*"'
_NOT_WORDS = re.compile(
    rf"(?m)^(?:{_STRING}|[\w.]+):$|[%@!]?{_STRING}|[%@!][-\w.$]+|\b0x\w+|\bi\d+\b|\b\d[\d.]*(?:e[-+]\d+)?"
)
_ORDERING = r"(monotonic|acquire|release|acq_rel|seq_cst)"


def _type_at(text, start):
    """The type of the pointer operand that begins at `start`."""
    depth = 0
    for at in range(start, len(text)):
        depth += (text[at] in "([{<") - (text[at] in ")]}>")
        if not depth and text[at] == "," or depth < 0:
            break
        if (
            not depth
            and text.startswith("* ", at)
            and not re.match(r"\* (addrspace)?\(", text[at:])
        ):
            return text[start : at + 1]
    raise AssertionError(f"no pointer operand at {text[start : start + 80]}")


def _pointee(pointer):
    return re.sub(r"( addrspace\(\d+\))?\*$", "", pointer)


def _upgrade_cmpxchg(match):
    name, operands, value_type, ordering = match.groups()
    failure = {"release": "monotonic", "acq_rel": "acquire"}.get(ordering, ordering)
    pair = f'%"pair {name.strip(chr(34))}"'
    return (
        f"  {pair} = cmpxchg {operands} {ordering} {failure}\n"
        f"  %{name} = extractvalue {{ {value_type}, i1 }} {pair}, 0"
    )


def upgrade(text):
    bare = _NOT_WORDS.sub(" ", text)
    if unknown := set(re.findall(r"[A-Za-z_#$]\w*", bare)) - set(_WORDS.split()):
        raise AssertionError(f"LLVM 3.2 does not have {sorted(unknown)}")
    if unknown := set(re.findall(r"@llvm\.(\w+)", text)) - set(_INTRINSICS.split()):
        raise AssertionError(f"LLVM 3.2 does not have the intrinsics {sorted(unknown)}")
    for pattern in (
        r"(?m)^!\d+ = (?!metadata !\{)",
        r'(?m)^!\d+ = .*(\{|, )!["\d]',
        r'(?m)^target datalayout = "(.*-)?(m:|ni:|[AGPF])',
        r"(?m)^(define|declare) .*\) .*(personality|\"=\")",
        rf"{_ORDERING} {_ORDERING}|cmpxchg weak",
        r"(?m)^@.* unnamed_addr addrspace|^@\S+ = (internal|private|weak\w*) alias",
        r"@llvm\.lifetime\.\w+\.|@llvm\.mem\w+\.[\w.]+\([^,]*,[^,]*,[^,]*,[^,]*\)",
    ):
        if found := re.search(pattern, text):
            raise AssertionError(f"LLVM 3.2 does not have '{found[0]}'")

    text = re.sub(
        r"(?:= load (?:atomic )?(?:volatile )?|\bgetelementptr (?:inbounds )?\(?)",
        lambda m: f"{m[0]}{_pointee(_type_at(m.string, m.end()))}, ",
        text,
    )
    text = re.sub(rf"(?m)^  %(.*) = cmpxchg (.*, (i\d+) .*) {_ORDERING}$", _upgrade_cmpxchg, text)
    text = re.sub(r"(?m)^(  .*\b(?:call|invoke) [^@]*\.\.\.\))\* ", r"\1 ", text)
    text = text.replace(" singlethread ", ' syncscope("singlethread") ').replace("metadata !", "!")
    text = re.sub(r"(?m)^(@.*)( addrspace\(\d+\)) unnamed_addr", r"\1 unnamed_addr\2", text)
    text = re.sub(
        r"(?m)^(@\S+ =(?: hidden)?) alias( internal| private| weak\w*)? ",
        lambda m: f"{m[1]}{m[2] or ''} alias {_pointee(_type_at(m.string, m.end()))}, ",
        text,
    )
    return re.sub(r"(?ms)^(define [^\n]*) \{\n(.*?^\})", _move_personality, text)


def _move_personality(function):
    header, body = function.groups()
    found = re.search(r" personality .*?(?= cleanup| catch| filter)", body)
    if not found:
        if "landingpad" in body:
            raise AssertionError("a landingpad has no personality")
        return function[0]
    return f"{header}{found[0]} {{\n{body.replace(found[0], '')}"
