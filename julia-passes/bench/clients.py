"""Compile time, registers, stack and code size behind CUDA.jl, as ratios to its own compiler."""

import os
import re
import resource
import shlex
import statistics
import struct
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from forklib.build import Build
from forklib.cuda import find_tool
from forklib.library import library_path
from forklib.system import ForkError, run

SIDES = ("theirs", "ours")
# Up to here, registers do not limit how many threads run.
FREE_REGISTERS = 32
INSTRUCTION_BYTES = 16


@dataclass(frozen=True)
class Code:
    registers: int
    stack: int
    instructions: int
    ptxas_seconds: float


def _count_instructions(cubin: bytes) -> int:
    """From the sizes of the executable sections, which are padded to 8 instructions."""
    (start,) = struct.unpack_from("<Q", cubin, 0x28)
    size, count = struct.unpack_from("<HH", cubin, 0x3A)
    sections = (struct.unpack_from("<8xQ16xQ", cubin, start + size * n) for n in range(count))
    return int(sum(length for flags, length in sections if flags & 4)) // INSTRUCTION_BYTES


def assemble(ptx: Path) -> Code:
    text = ptx.read_text()
    target = re.findall(r"\.target (\w+)", text)[0]
    cubin = ptx.with_suffix(".cubin")
    command = [str(find_tool("ptxas")), "-v", f"-arch={target}", f"-o={cubin}", str(ptx)]
    # CUDA.jl links a kernel that launches another.
    command += ["--compile-only"] if re.search(r"\.extern \.func.* (__)?cuda", text) else []
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise ForkError(f"ptxas failed: {done.stderr}")

    def most(pattern: str) -> int:
        return max(map(int, re.findall(pattern, done.stderr)), default=0)

    return Code(
        most(r"Used (\d+) registers"),
        most(r"(\d+) bytes (?:stack frame|cumulative stack)"),
        _count_instructions(cubin.read_bytes()),
        after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
    )


def print_code(pairs: Sequence[Sequence[Code]]) -> None:
    def ratio(measure: Callable[[Code], float]) -> float:
        return statistics.geometric_mean(measure(ours) / measure(theirs) for theirs, ours in pairs)

    more = sum(ours.registers > max(theirs.registers, FREE_REGISTERS) for theirs, ours in pairs)
    print(f"registers {ratio(lambda code: code.registers):.2f}; above theirs and 32 in {more}")
    deeper = sum(ours.stack > theirs.stack for theirs, ours in pairs)
    users = [sum(code.stack > 0 for code in side) for side in zip(*pairs, strict=True)]
    print(f"stack: more in {deeper}; used by {users[0]} of theirs and {users[1]} of ours")
    print(f"SASS instructions {ratio(lambda code: code.instructions):.2f}")


def report(build: Build) -> None:
    julia = shlex.split(os.environ.get("JULIA_PASSES_CLIENTS", ""))
    if not julia or not find_tool("ptxas"):
        print("not measured: this needs ptxas, and a Julia with CUDA.jl in JULIA_PASSES_CLIENTS")
        return
    build.make(["LLVMGPU"])
    os.environ["JULIA_PASSES_LIBRARY"] = str(library_path(build))
    with tempfile.TemporaryDirectory() as scratch:
        run([*julia, Path(__file__).with_suffix(".jl"), scratch])
        rows = [line.split("\t") for line in Path(scratch, "times.tsv").read_text().splitlines()]
        pairs = [[assemble(Path(scratch, f"{r[0]}.{side}.ptx")) for side in SIDES] for r in rows]
    shared, start, *whole = (sum(float(row[n]) for row in rows) for n in range(2, 6))
    own = (whole[0] - shared - start, whole[1] - shared)
    ptxas = [sum(code.ptxas_seconds for code in side) for side in zip(*pairs, strict=True)]
    print(f"{len(rows)} kernels; milliseconds for each: CUDA.jl's, ours, and their ratio")
    for name, (theirs, ours) in {
        "from Julia's IR to PTX": own,
        "ptxas": tuple(ptxas),
        "the whole warm compilation": (whole[0] + ptxas[0], whole[1] + ptxas[1]),
    }.items():
        each = 1000 / len(rows)
        print(f"{name:28} {theirs * each:6.1f} {ours * each:6.1f} {ours / theirs:5.2f}")
    print_code(pairs)
