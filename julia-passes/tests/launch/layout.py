"""Spells LLVM types so that the host lays them out as a GPU's data layout does.

The layout of a struct or array follows from the size and alignment of its scalars. GPUs and 64-bit
hosts agree on those, except for wide integers and 32-bit pointers. So it is enough to replace each
of these by a stand-in with the GPU's size and alignment; field indices stay what they were.
"""

import re

_TOKEN = re.compile(r"ptr addrspace\(\d+\)|\w+|\S")
_SCALAR = re.compile(r"\bptr addrspace\((\d+)\)|\bi(\d+)\b")
_OPENING, _CLOSING = set("{[<("), set("}]>)")


def type_at(text, start=0):
    """The type that begins at `start`."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        if not depth:
            return text[start : token.end()]
    raise ValueError(f"no type in {text[start:]}")


def split_list(text):
    """Splits at the commas that are outside brackets and quotes."""
    items, depth, start = [], 0, 0
    for token in re.finditer(r'"[^"]*"|[][{}<>(),]', text):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        if token[0] == "," and not depth:
            items.append(text[start : token.start()].strip())
            start = token.end()
    return [*items, text[start:].strip()] if text.strip() else []


def fields(aggregate):
    """The members of a struct or array type. None for other types."""
    if array := re.fullmatch(r"\[(\d+) x (.*)\]", aggregate):
        return [array[2]] * int(array[1])
    struct = re.fullmatch(r"<?\{(.*)\}>?", aggregate)
    return struct and split_list(struct[1])


class Layout:
    def __init__(self, description):
        self.narrow_spaces = set(re.findall(r"-p(\d+):32\b", description))
        self._alignments = {
            int(w): int(a) // 8 for w, a in re.findall(r"-i(\d+):(\d+)", description)
        }

    def is_narrow(self, scalar):
        """Whether this is a pointer of 32 bits."""
        pointer = re.fullmatch(r"ptr addrspace\((\d+)\)", scalar)
        return bool(pointer) and pointer[1] in self.narrow_spaces

    def _integer(self, bits):
        """Size and alignment: those of the next listed width, or else of the widest."""
        width = min((w for w in self._alignments if w >= bits), default=max(self._alignments))
        alignment = self._alignments[width]
        return -(-bits // (8 * alignment)) * alignment, alignment

    def _stand_in(self, scalar):
        if scalar[1]:
            return "i32" if scalar[1] in self.narrow_spaces else scalar[0]
        if int(scalar[2]) <= 64:
            return scalar[0]
        size, alignment = self._integer(int(scalar[2]))
        return f"[{size // alignment} x <{alignment} x i8>]"

    def in_memory(self, gpu_type):
        """A host type with the size, alignment and field offsets of `gpu_type`."""
        host_type = _SCALAR.sub(self._stand_in, gpu_type)
        if "%" in host_type or re.search(r"<\d+ x \[", host_type):
            raise NotImplementedError(f"the layout of {gpu_type}")
        return host_type

    def constant(self, text):
        """The same for a type followed by a constant of that type."""
        gpu_type = type_at(text)
        host_type, value = self.in_memory(gpu_type), text[len(gpu_type) :].strip()
        if host_type == gpu_type or value in ("zeroinitializer", "undef", "poison"):
            return f"{host_type} {value}"
        if fields(gpu_type):
            opening, members, closing = re.fullmatch(r"(<?[{[])(.*)([]}]>?)", value).groups()
            members = ", ".join(map(self.constant, split_list(members)))
            return f"{host_type} {opening}{members}{closing}"
        if self.is_narrow(gpu_type):
            raise NotImplementedError(f"the constant {text}")
        size, alignment = self._integer(int(gpu_type[1:]))
        data = [f"i8 {byte}" for byte in (int(value) % 256**size).to_bytes(size, "little")]
        rows = (", ".join(data[k : k + alignment]) for k in range(0, size, alignment))
        return f"{host_type} [{', '.join(f'<{alignment} x i8> <{row}>' for row in rows)}]"
