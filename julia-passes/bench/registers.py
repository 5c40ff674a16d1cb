"""Registers and local memory of eight kernels, from ptxas -v, beside CUDA C under nvcc -O3."""

from forklib.build import Build

from . import _kernels

PROCESSORS = ("sm_80", "sm_90")


def report(build: Build) -> None:
    if not _kernels.has_toolkit():
        return
    print(f"LLVM {build.llvm}; registers, their ratio, and bytes of local memory")
    print(f"{'':18} {'CUDA C':>6}", *(f"{f'Julia {julia}':>14}" for julia in _kernels.JULIAS))
    for processor in PROCESSORS:
        peers = _kernels.from_cuda(processor)
        ours = [_kernels.from_julia(build, julia, processor) for julia in _kernels.JULIAS]
        for name in _kernels.NAMES:
            peer = peers[name]
            cells = (
                f"{k.registers:6} {k.registers / peer.registers:4.2f} {k.local_bytes:2}"
                for k in (kernels[name] for kernels in ours)
            )
            print(f"{processor} {name:12} {peer.registers:3} {peer.local_bytes:2}", *cells)
