"""Builds the exported tree with LLVM's own CMake, with assertions."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .build import BUILD_PACKAGES, RELINKED, Build, compiler_settings
from .export import export
from .packages import find_program, install_debian
from .system import ROOT, locked

SOURCE = ROOT / "build/in-tree-source"
DEFAULT_TARGETS = ("llc", "opt", "jlopt", "llvm-downgrade", "LLVMGPU")

UPSTREAM_SUITES = ("Other", "CodeGen/NVPTX", "CodeGen/AMDGPU")
# What those suites and ours run.
_TEST_TOOLS = (
    *("FileCheck", "count", "not", "split-file", "verify-uselistorder", "llvm-as", "llvm-config"),
    *("llvm-bcanalyzer", "llvm-dis", "llvm-dwarfdump", "llvm-link", "llvm-lto", "llvm-lto2"),
    *("llvm-mc", "llvm-nm", "llvm-objdump", "llvm-profdata", "llvm-readelf", "llvm-readobj"),
)

_SETTINGS = {
    "CMAKE_BUILD_TYPE": "Release",
    # Much quicker to compile than -O3, and quick enough for the tests.
    "CMAKE_C_FLAGS_RELEASE": "-O1",
    "CMAKE_CXX_FLAGS_RELEASE": "-O1",
    # These objects can then be linked as shared libraries too.
    "CMAKE_CXX_VISIBILITY_PRESET": "default",
    "LLVM_APPEND_VC_REV": "OFF",
    "LLVM_ENABLE_ASSERTIONS": "ON",
    "LLVM_ENABLE_BINDINGS": "OFF",
    "LLVM_ENABLE_LIBEDIT": "OFF",
    "LLVM_ENABLE_LIBPFM": "OFF",
    "LLVM_ENABLE_LIBXML2": "OFF",
    "LLVM_ENABLE_ZSTD": "OFF",
    "LLVM_INCLUDE_BENCHMARKS": "OFF",
    "LLVM_INCLUDE_EXAMPLES": "OFF",
    "LLVM_TARGETS_TO_BUILD": "AMDGPU;NVPTX;X86",
}


@dataclass(frozen=True)
class InTreeBuild(Build):
    """The stock LLVM serves only as the peer of some tests, and for its TableGen."""

    llvm: int = RELINKED
    name: str = "in-tree"
    #: Further CMake variables.
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def directory(self) -> Path:
        return ROOT / "build" / self.name

    @property
    def unit_tests(self) -> Path:
        return self.directory / "unittests/Transforms/Julia/JuliaTests"

    def lit(self) -> Path:
        return self.directory / "bin/llvm-lit"

    def lit_suites(self) -> list[Path]:
        """Ours, the unit tests that are built, and upstream's for what the series changes."""
        ours = [path.relative_to(ROOT / "llvm/test") for path in (ROOT / "llvm/test").glob("*/*")]
        # lit would run a suite that is named twice in two processes, which share their files.
        suites = {*ours, *map(Path, ("Unit", *UPSTREAM_SUITES))}
        return [self.directory / "test" / suite for suite in sorted(suites)]

    def _install(self) -> None:
        stock = [] if self.prebuilt else [f"llvm-{self.llvm}-dev", f"llvm-{self.llvm}-tools"]
        install_debian([*BUILD_PACKAGES, *stock, "git", "patch", "xz-utils", "zlib1g-dev"])

    def _cmake_arguments(self) -> list[str]:
        with locked(SOURCE):
            export(SOURCE, self.source)
        settings: dict[str, object] = {
            **compiler_settings(),
            "CMAKE_C_COMPILER": os.environ.get("CC") or find_program("clang-22", "cc"),
            **_SETTINGS,
            **dict(self.variables),
        }
        if "clang" in str(settings["CMAKE_CXX_COMPILER"]) and Path("/usr/bin/ld.lld-22").exists():
            settings["LLVM_USE_LINKER"] = "lld-22"
        if (tablegen := self.stock / "bin/llvm-tblgen").exists():
            settings["LLVM_TABLEGEN"] = settings["LLVM_HEADERS_TABLEGEN"] = tablegen
        places = ["-S", str(SOURCE / "llvm"), "-B", str(self.directory)]
        return ["-GNinja", *places, *(f"-D{name}={value}" for name, value in settings.items())]

    def make(self, targets: Sequence[str] = ()) -> None:
        super().make(targets or DEFAULT_TARGETS)

    def make_simulator(self) -> Path:
        """It is no part of LLVM's tree."""
        return Build(self.llvm, self.source, self.prebuilt).make_simulator()

    def make_for_tests(self) -> None:
        lists = (ROOT / "llvm/unittests").rglob("CMakeLists.txt")
        text = "".join(path.read_text() for path in lists)
        self.make([*DEFAULT_TARGETS, *_TEST_TOOLS, *re.findall(r"add_llvm_unittest\((\w+)", text)])
