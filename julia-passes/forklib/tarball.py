"""Packs the tools, the library, its headers and the Julia package into a relocatable tarball."""

import gzip
import io
import platform
import re
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, cast

from .build import RELINKED, Build
from .library import TARGET, library_path
from .system import PROJECT, ROOT, locked, progress, replacing, run

# A file to copy, or the content of one.
Member = Path | bytes

_GPU_TARGETS = ("AMDGPU", "NVPTX", "SPIRV")
_TARGET_LISTS = ("Targets", "AsmPrinters", "AsmParsers", "Disassemblers")
_TEMPLATES = {
    "README.md": "README.md",
    "lib/cmake/LLVMGPU/LLVMGPUConfig.cmake": "LLVMGPUConfig.cmake",
    "lib/cmake/LLVMGPU/LLVMGPUConfigVersion.cmake": "LLVMGPUConfigVersion.cmake",
    "lib/pkgconfig/LLVMGPU.pc": "LLVMGPU.pc",
}


def _tools() -> list[str]:
    ours = [path.name for path in (ROOT / "llvm/tools").iterdir()]
    return ["llc", "opt", *sorted(name for name in ours if name != "llvm-gpu-shlib")]


def _tree(directory: Path, place: str) -> Iterator[tuple[str, Path]]:
    for path in directory.resolve().rglob("*"):
        # Julia leaves a manifest in a project that it has resolved.
        if path.is_file() and path.name != "Manifest.toml":
            yield f"{place}/{path.relative_to(directory.resolve())}", path


def _only_gpu_targets(listing: Path) -> bytes:
    """So that LLVMInitializeAllTargets and its like call only what the library has."""
    lines = listing.read_text().splitlines(keepends=True)
    rows = [(line, re.fullmatch(r"LLVM_\w+\((\w+)\)\s*", line)) for line in lines]
    return "".join(line for line, row in rows if not row or row[1] in _GPU_TARGETS).encode()


def _headers(build: Build) -> dict[str, Member]:
    stock = Path(run([build.stock / "bin/llvm-config", "--includedir"]).strip())
    headers: dict[str, Member] = dict(_tree(stock / "llvm-c", "include/llvm-c"))
    headers.update(_tree(ROOT / "llvm/include/llvm-c", "include/llvm-c"))
    # The library has no CPU target, so Target.h must not call the host's.
    config = (stock / "llvm/Config/llvm-config.h").read_bytes()
    native = rb"#define LLVM_NATIVE_\w+ LLVMInitialize\w+"
    headers["include/llvm/Config/llvm-config.h"] = re.sub(native, b"", config)
    for name in (f"llvm/Config/{listing}.def" for listing in _TARGET_LISTS):
        headers[f"include/{name}"] = _only_gpu_targets(stock / name)
    return headers


def _version(build: Build) -> str:
    return run([build.stock / "bin/llvm-config", "--version"]).strip()


def tarball_members(build: Build) -> dict[str, Member]:
    """Builds what the tarball holds, and gives each member by its place."""
    build.make([*_tools(), TARGET, *([] if build.llvm == RELINKED else ["PortableLLVM"])])
    members = _headers(build)
    members.update((f"bin/{name}", build.tool(name)) for name in _tools())
    members["lib/libLLVMGPU.so"] = library_path(build)
    if (plugin := build.directory / "lib/JuliaPasses.so").exists():
        members["lib/JuliaPasses.so"] = plugin
        members.update(_tree(build.directory / "libexec", "libexec"))
        members.update(_tree(build.directory / "portable", "lib"))
    for place, name in _TEMPLATES.items():
        template = (PROJECT / "packaging" / name).read_text()
        members[place] = template.replace("@VERSION@", _version(build)).encode()
    members["LICENSE.TXT"] = ROOT / "LICENSE.TXT"
    members.update(_tree(PROJECT / "JuliaPasses.jl", "share/julia/JuliaPasses.jl"))
    members.update(_tree(PROJECT / "examples", "share/julia/examples"))
    members.update(_tree(ROOT / "llvm/docs", "share/doc"))
    return dict(sorted(members.items()))


def write_tarball(path: Path, top: str, members: Mapping[str, Member]) -> None:
    """The same members give the same bytes."""
    with (
        replacing(path) as file,
        # The next levels take much longer, for a tenth of the size.
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as compressed,
        tarfile.open(fileobj=cast(BinaryIO, compressed), mode="w") as archive,
    ):
        for name, member in members.items():
            content = member if isinstance(member, bytes) else member.read_bytes()
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size = len(content)
            entry.mode = 0o755 if name.startswith(("bin/", "libexec/")) or ".so" in name else 0o644
            # The start of 2000, since tar warns about a time of zero.
            entry.mtime = 946684800
            archive.addfile(entry, io.BytesIO(content))


def _stamp(member: Member) -> object:
    if isinstance(member, bytes):
        return member
    return member.stat().st_size, member.stat().st_mtime_ns


def make_tarball(build: Build) -> Path:
    """Builds what it needs, and does nothing if the tarball is up to date."""
    members = tarball_members(build)
    version = _version(build)
    mode = "-in-tree" if build.directory.name == "in-tree" else ""
    top = f"llvm-gpu-{version}{mode}-{platform.machine()}-{platform.system().lower()}"
    path = ROOT / "build" / f"{top}.tar.gz"
    record = build.directory / "tarball.txt"
    # No other fork may relink a tool meanwhile.
    with locked(build.directory):

        def state() -> str:
            return repr([_stamp(path), *((name, _stamp(item)) for name, item in members.items())])

        if not (path.exists() and record.exists() and record.read_text() == state()):
            progress(f"packing {path}")
            write_tarball(path, top, members)
            record.write_text(state())
    return path
