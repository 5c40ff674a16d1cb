"""Lets a CPU run what llvm-downgrade writes for libNVVM, on one thread."""

import re

_SAME_AS = {"fmin": "minnum", "fmax": "maxnum", "round": "roundeven"}
_UPDATES = {"add": "fadd", "inc": "uinc_wrap", "dec": "udec_wrap"}


def _define(declaration):
    """What PTX's instruction does."""
    result, name, parameters = declaration.groups()
    arguments = ", ".join(f"{ty} %x{k}" for k, ty in enumerate(parameters.split(", ")) if ty)
    match name.split("."):
        case ["membar", _]:
            return f"define void @nvvm.{name}() {{ ret void }}"
        case ["mul", "rn", _]:
            body = f"fmul {result} %x0, %x1"
        case ["atomic", "load", update, *_]:
            body = f"atomicrmw {_UPDATES[update]} {arguments} monotonic"
        case [function, precision]:
            suffix = {"f": "f32", "d": "f64"}[precision]
            body = f"call {result} @llvm.{_SAME_AS.get(function, function)}.{suffix}({arguments})"
    return f"define {result} @nvvm.{name}({arguments}) {{ %r = {body} ret {result} %r }}"


def translate(text):
    """Returns IR for today's LLVM on x86-64."""
    text = re.sub(r"(?m)^target .*", "", text)
    text = re.sub(r"(?m)^declare (\w+) @llvm\.nvvm\.([\w.]+)\((.*)\)$", _define, text)
    text = re.sub(r'asm "mov\.b\d+ \$0, \$1;", "[^"]*"', 'asm "", "=r,0"', text)
    return text.replace("@llvm.nvvm.", "@nvvm.").replace("@__nv_", "@")
