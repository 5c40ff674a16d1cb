"""The machine code of the kernels that are written both in Julia and in kernels.cu."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from forklib import corpus
from forklib.build import Build
from forklib.cuda import entries, find_libdevice, find_tool
from forklib.julia import VERSIONS, find_julia
from forklib.system import PROJECT, ForkError, run

IN_CORPUS = ("saxpy", "stencil", "reduce", "matmul", "mandelbrot")
NAMES = (*IN_CORPUS, "blackscholes", "nbody", "shuffle")
JULIAS = {version.rpartition(".")[0]: version for version in VERSIONS}


@dataclass(frozen=True)
class Kernel:
    cubin: bytes
    entry: str
    registers: int
    local_bytes: int


def has_toolkit() -> bool:
    """Says so if the answer is no."""
    missing = [name for name in ("nvcc", "ptxas") if not find_tool(name)]
    if missing:
        print(f"not measured: {missing[0]} is not installed")
    return not missing


def _assemble(ptx: str, processor: str) -> dict[str, Kernel]:
    """Both languages go through this one command."""
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "kernels.ptx"), Path(scratch, "kernels.cubin")
        source.write_text(ptx)
        command = [str(find_tool("ptxas")), "-v", f"-arch={processor}", f"-o={output}", str(source)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise ForkError(f"ptxas failed: {done.stderr}")
        cubin = output.read_bytes()
    usage = r"properties for (\S+)\s+(\d+) bytes stack frame.*\n.*Used (\d+) registers"
    return {
        entry: Kernel(cubin, entry, int(registers), int(stack))
        for entry, stack, registers in re.findall(usage, done.stderr)
    }


def from_cuda(processor: str, *options: str) -> dict[str, Kernel]:
    source = Path(__file__).with_name("kernels.cu")
    with tempfile.TemporaryDirectory() as scratch:
        ptx = Path(scratch, "kernels.ptx")
        nvcc = [str(find_tool("nvcc")), "-O3", f"-arch={processor}", *options]
        run([*nvcc, "-ptx", source, "-o", ptx])
        return _assemble(ptx.read_text(), processor)


def from_julia(build: Build, julia: str, processor: str) -> dict[str, Kernel]:
    build.make(["llc"])
    if not (executable := find_julia(JULIAS[julia])):
        raise ForkError(f"Julia {JULIAS[julia]} is not to be had")
    llc = [
        str(build.tool("llc")),
        *corpus.target_flags(processor),
        f"-julia-link={find_libdevice()}",
    ]
    kernels = {}
    with tempfile.TemporaryDirectory() as scratch:
        capture = ["--startup-file=no", str(PROJECT / "examples/capture.jl"), "ptx", "native"]
        run([executable, *capture, scratch, Path(__file__).with_name("kernels.jl")])
        for name in NAMES:
            folder = corpus.CORPUS / julia / "ptx" if name in IN_CORPUS else Path(scratch)
            ptx = run([*llc, folder / f"{name}.ll", "-o", "-"])
            kernels[name] = _assemble(ptx, processor)[entries(ptx)[0]]
    return kernels
