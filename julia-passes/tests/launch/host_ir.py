"""Turns the lowered IR of a GPU module into IR for the host that means the same.

- Memory keeps the GPU's layout (layout.py). A 32-bit pointer is 64 bits wide in a register, and
  is narrowed where it is stored or becomes an integer.
- Each load, store and memory intrinsic is checked for the alignment and address space it claims.
- The GPU's intrinsics become calls of runtime.c.
- Each kernel K gets a function `launch.K`, which takes the address of the packed arguments.

The input is what `opt -S` prints: one instruction to a line.
"""

import re
from dataclasses import dataclass

from .layout import Layout, fields, split_list, type_at

_DROPPED_LINE = re.compile(r"!|;|attributes |target |source_filename|\s+#dbg_|$")
_DROPPED_TEXT = re.compile(r'(c"[^"]*")|,? ![a-z][\w.]* !\d+| #\d+(?=,| |$)| syncscope\("[^"]*"\)')
_GPU_INTRINSIC = re.compile(r"@(?:llvm\.|(?=vprintf))((?:nvvm|amdgcn)\.[\w.]+|trap\b|vprintf\b)")
_KERNEL = re.compile(r"\b(?:ptx|amdgpu)_kernel ")
_LAID_OUT = re.compile(
    r"\bgetelementptr (?:(?:inbounds|nuw|nusw) )*\(?|= alloca |\b(?:byval|byref|sret)\("
)
_GLOBAL = re.compile(r'(@(?:"[^"]*"|\S+) = .*?\b(?:global|constant) )(.*)')
_RESULT = r'\s+(?P<result>%(?:"[^"]*"|\S+) = )?'
_ACCESS = re.compile(_RESULT + r"(?P<opcode>load|store) (?:atomic )?(?:volatile )?(?P<rest>.*)")
_CAST = re.compile(_RESULT + r"(?P<opcode>ptrtoint|inttoptr) (?P<value>.*) to (?P<type>.*)")
_TRANSFER = re.compile(r"\s+(?:tail )?call void @llvm\.mem(?:cpy|move|set)[\w.]*\((.*)\)")
_ORDERING = re.compile(r" (unordered|monotonic|acquire|release|seq_cst)$")
_SIZES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "ptr": 8}

_RUNTIME = """
declare void @check_access(ptr, i32, i32)
declare ptr @widen_pointer(i32)
"""


@dataclass(frozen=True)
class Parameter:
    """The place of one argument among the packed ones."""

    offset: int
    size: int


class HostModule:
    """`text` is the host's IR, and `kernels` maps each kernel's name to its parameters."""

    def __init__(self, lowered):
        self._layout = Layout(re.search(r'target datalayout = "(.*)"', lowered)[1])
        self._lines, self._launchers, self._temporaries = [], [], 0
        self.kernels = {}
        for line in lowered.splitlines():
            if not _DROPPED_LINE.match(line):
                self._translate(_DROPPED_TEXT.sub(r"\1", line))
        self.text = "\n".join([*self._lines, *self._launchers, _RUNTIME])

    def _translate(self, line):
        if variable := _GLOBAL.match(line):
            first, *rest = split_list(variable[2])
            line = variable[1] + ", ".join([self._layout.constant(first), *rest])
        elif _GPU_INTRINSIC.search(line):
            line = _GPU_INTRINSIC.sub(lambda name: "@gpu_" + name[1].replace(".", "_"), line)
            line = line.replace(" immarg", "")
        line = _LAID_OUT.sub(lambda before: before[0] + "\0", line)
        head, *typed = line.split("\0")
        line = head + "".join(map(self._with_host_type, typed))

        if line.startswith("define") and _KERNEL.search(line):
            line = _KERNEL.sub("", line)
            self._add_launcher(line)
        if transfer := _TRANSFER.match(line):
            for argument in split_list(transfer[1]):
                if claim := re.search(r" align (\d+)", argument):
                    self._check(argument, claim[1])
        if (access := _ACCESS.match(line)) and self._access(access):
            return
        if (cast := _CAST.match(line)) and self._narrow_cast(cast):
            return
        self._lines.append(line)

    def _with_host_type(self, text):
        gpu_type = type_at(text)
        return self._layout.in_memory(gpu_type) + text[len(gpu_type) :]

    def _emit(self, instruction):
        self._temporaries += 1
        name = f"%host.{self._temporaries}"
        self._lines.append(f"  {name} = {instruction}")
        return name

    def _define(self, result, value_type, value):
        self._lines.append(f"  {result}select i1 true, {value_type} {value}, {value_type} poison")

    def _widen(self, bits, pointer_type):
        generic = self._emit(f"call ptr @widen_pointer(i32 {bits})")
        return self._emit(f"addrspacecast ptr {generic} to {pointer_type}")

    def _narrow_cast(self, cast):
        """Replaces a cast between an integer and a 32-bit pointer. Returns whether it is one."""
        source, target = type_at(cast["value"]), cast["type"]
        if self._layout.is_narrow(source):
            address = self._emit(f"ptrtoint {cast['value']} to i64")
            low = self._emit(f"and i64 {address}, {2**32 - 1}")
            self._define(cast["result"], target, self._resize(f"i64 {low}", target))
        elif self._layout.is_narrow(target):
            bits = self._resize(cast["value"], "i32")
            self._define(cast["result"], target, self._widen(bits, target))
        else:
            return False
        return True

    def _resize(self, integer, target):
        return self._emit(f"ptrtoint ptr {self._emit(f'inttoptr {integer} to ptr')} to {target}")

    def _check(self, address, alignment):
        space = re.match(r"ptr(?: addrspace\((\d+)\))?", address)[1] or 0
        self._lines.append(f"  call void @check_access({address}, i32 {alignment}, i32 {space})")

    def _access(self, access):
        """Checks a load or store, and replaces it if its layout differs. Returns whether it did."""
        value, address, alignment = split_list(access["rest"])
        address = _ORDERING.sub("", address)
        self._check(address, alignment.removeprefix("align "))
        gpu_type = type_at(value)
        if not (fields(gpu_type) or self._layout.is_narrow(gpu_type)):
            return False
        if self._layout.in_memory(gpu_type) == gpu_type:
            return False
        if access["opcode"] == "load":
            self._define(access["result"], gpu_type, self._load(gpu_type, address))
        else:
            self._store(gpu_type, value[len(gpu_type) :], address)
        return True

    def _members(self, gpu_type, address):
        host_type = self._layout.in_memory(gpu_type)
        for k, member in enumerate(fields(gpu_type)):
            pointer = self._emit(f"getelementptr {host_type}, {address}, i32 0, i32 {k}")
            yield k, member, f"{type_at(address)} {pointer}"

    def _load(self, gpu_type, address):
        if self._layout.is_narrow(gpu_type):
            return self._widen(self._emit(f"load i32, {address}, align 1"), gpu_type)
        if not fields(gpu_type):
            return self._emit(f"load {gpu_type}, {address}, align 1")
        whole = "poison"
        for k, member, place in self._members(gpu_type, address):
            part = self._load(member, place)
            whole = self._emit(f"insertvalue {gpu_type} {whole}, {member} {part}, {k}")
        return whole

    def _store(self, gpu_type, value, address):
        if self._layout.is_narrow(gpu_type):
            gpu_type, value = "i32", self._emit(f"ptrtoint {gpu_type} {value} to i32")
        if not fields(gpu_type):
            self._lines.append(f"  store {gpu_type} {value}, {address}, align 1")
            return
        for k, member, place in self._members(gpu_type, address):
            self._store(member, self._emit(f"extractvalue {gpu_type} {value}, {k}"), place)

    def _add_launcher(self, header):
        name, declared = re.search(r"@([\w$.]+)\((.*)\)[^)]*\{$", header).groups()
        body, arguments, parameters, end = [], [], [], 0
        for k, parameter in enumerate(split_list(declared)):
            gpu_type = type_at(parameter)
            if by_value := re.search(r"\bby(?:val|ref)\(\[(\d+) x i8\]\) align (\d+)", parameter):
                size, alignment = int(by_value[1]), int(by_value[2])
                cast = "bitcast" if gpu_type == "ptr" else "addrspacecast"
                value = f"{cast} ptr %at{k} to {gpu_type}"
                arguments.append(f"{gpu_type} {by_value[0]} %value{k}")
            else:
                size = alignment = _SIZES.get(gpu_type.split()[0]) or (int(gpu_type[1:]) + 7) // 8
                value = f"load {gpu_type}, ptr %at{k}"
                extension = "".join(re.findall(r" (?:sign|zero)ext\b", parameter))
                arguments.append(f"{gpu_type}{extension} %value{k}")
            offset = end + -end % alignment
            end = offset + size
            parameters.append(Parameter(offset, size))
            body += [
                f"%at{k} = getelementptr i8, ptr %packed, i64 {offset}",
                f"%value{k} = {value}",
            ]
        body += [f"call void @{name}({', '.join(arguments)})", "ret void"]
        self._launchers += [f"define void @launch.{name}(ptr %packed) {{", *body, "}"]
        self.kernels[name] = parameters
