"""Builds the fork against a prebuilt LLVM: relinked for 19, as a plugin for 22."""

import json
import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import upstream
from .packages import find_program, has_apt, install_debian
from .system import CACHE, JOBS, PROJECT, ROOT, ForkError, locked, progress, run

LLVM_VERSIONS = (19, 22)
RELINKED = 19

BUILD_PACKAGES = ("ccache", "clang-22", "cmake", "g++", "libgtest-dev", "lld-22", "ninja-build")
_RELINK_PACKAGES = (
    "libpolly-19-dev",
    "libxml2-dev",
    "libz3-dev",
    "libzstd-dev",
    "patch",
    "xz-utils",
    "zlib1g-dev",
)

CCACHE = {
    "CCACHE_DIR": os.environ.get("CCACHE_DIR") or str(CACHE / "ccache"),
    "CCACHE_BASEDIR": str(ROOT),
    "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime",
}


def compiler_settings() -> dict[str, object]:
    return {
        "CMAKE_CXX_COMPILER": os.environ.get("CXX") or find_program("clang++-22", "c++"),
        "CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache") or "",
    }


@dataclass(frozen=True)
class CompileCommand:
    source: Path
    output: Path
    words: Sequence[str]


@dataclass(frozen=True)
class Build:
    """One build directory, and the LLVM behind it."""

    llvm: int
    source: Path | None = None
    prebuilt: Path | None = None

    @property
    def directory(self) -> Path:
        return ROOT / f"build/llvm-{self.llvm}"

    @property
    def stock(self) -> Path:
        """The prefix of the unchanged LLVM."""
        return self.prebuilt.resolve() if self.prebuilt else Path(f"/usr/lib/llvm-{self.llvm}")

    @property
    def unit_tests(self) -> Path:
        return self.directory / "unittests/JuliaTests"

    def tool(self, name: str) -> Path:
        """Ours if we build one of this name, else LLVM's."""
        for prefix in (self.directory, self.stock):
            if (path := prefix / "bin" / name).exists():
                return path
        raise ForkError(f"there is no tool {name} in {self.directory} or {self.stock}")

    def compile_commands(self) -> list[CompileCommand]:
        """How the configured build compiles each source."""
        commands = []
        for entry in json.loads((self.directory / "compile_commands.json").read_text()):
            words = shlex.split(entry["command"])
            output = self.directory / words[words.index("-o") + 1]
            commands.append(CompileCommand(Path(entry["file"]).resolve(), output, words))
        return commands

    def lit(self) -> Path:
        for place in ("build/utils/lit/lit.py", "utils/lit/lit.py", "bin/llvm-lit", "bin/lit"):
            if (path := self.stock / place).exists():
                return path
        raise ForkError(f"there is no lit in {self.stock}")

    def lit_suites(self) -> list[Path]:
        consumers = () if self.llvm == RELINKED else ("clang/test", "mlir/test")
        return [self.directory / suite for suite in ("test", "unittests", *consumers)]

    def _has_mlir(self) -> bool:
        """Whether it is there, or will be once it is needed."""
        installable = has_apt() and not self.prebuilt
        return self.llvm != RELINKED and (installable or (self.stock / "include/mlir").is_dir())

    def _install_mlir(self) -> None:
        """It is large, so the other targets do without."""
        if self._has_mlir() and not self.prebuilt:
            install_debian([f"libmlir-{self.llvm}-dev", f"mlir-{self.llvm}-tools"])

    def _install(self) -> None:
        if not self.prebuilt:
            llvm = [f"llvm-{self.llvm}-dev", f"llvm-{self.llvm}-tools"]
            relink = _RELINK_PACKAGES if self.llvm == RELINKED else ()
            install_debian([*BUILD_PACKAGES, *llvm, *relink])
        if not (self.stock / "bin/llvm-config").exists():
            raise ForkError(f"there is no LLVM {self.llvm} in {self.stock}; see --prebuilt")

    def _cmake_arguments(self) -> list[str]:
        settings: dict[str, object] = {
            **compiler_settings(),
            "LLVM_PREFIX": self.stock,
            "LLVM_MAJOR": self.llvm,
            "WITH_MLIR": self._has_mlir(),
        }
        if self.llvm == RELINKED:
            tree = upstream.source(self.source)
            patched = upstream.apply_patches(tree, self.directory / "patched")
            settings["UPSTREAM_SOURCE"] = tree
            settings["UPSTREAM_PATCHED"] = self.directory / "patched"
            settings["UPSTREAM_PATCHED_FILES"] = ";".join(map(str, patched))
            settings["UPSTREAM_TABLES"] = upstream.tables(tree, self.stock / "bin/llvm-tblgen")
        places = ["-S", str(PROJECT / "prebuilt"), "-B", str(self.directory)]
        return ["-GNinja", *places, *(f"-D{name}={value}" for name, value in settings.items())]

    def _configure(self) -> None:
        self._install()
        arguments = self._cmake_arguments()
        record = self.directory / "cmake-arguments.txt"
        wanted = "\n".join(arguments)
        if not record.exists() or record.read_text() != wanted:
            progress(f"configuring {self.directory}")
            record.unlink(missing_ok=True)
            run([find_program("cmake"), "--fresh", *arguments])
            record.write_text(wanted)

    def configure(self) -> None:
        self._install_mlir()
        with locked(self.directory):
            self._configure()

    def make(self, targets: Sequence[str] = ()) -> None:
        """Builds `targets`, or everything. Says nothing when they are up to date."""
        if not targets or "JuliaMLIR" in targets:
            self._install_mlir()
        with locked(self.directory) as lock:
            self._configure()
            ninja = [str(find_program("ninja")), f"-j{JOBS}"]
            if "no work to do" not in run([*ninja, "-n", *targets], cwd=self.directory):
                progress(f"building {' '.join(targets) or 'everything'} in {self.directory}")
                run([*ninja, *targets], cwd=self.directory, env=CCACHE, show=True, locks=[lock])

    def make_for_tests(self) -> None:
        self.make()

    def make_simulator(self) -> Path:
        """Builds the libcuda.so.1 that executes PTX on the CPU, and returns its directory."""
        self.make(["simulator"])
        return self.directory / "simulator"

    def make_tool(self, name: str) -> Path:
        """Builds the tool `name` if it is one of ours."""
        if name in ("llc", "opt") or (ROOT / "llvm/tools" / name).is_dir():
            self.make([name])
        else:
            self._install()
        return self.tool(name)


class ReleaseBuild(Build):
    """The same without our assertions, and without those of LLVM's headers."""

    @property
    def directory(self) -> Path:
        return ROOT / f"build/llvm-{self.llvm}-release"

    def _cmake_arguments(self) -> list[str]:
        return [*super()._cmake_arguments(), "-DCMAKE_CXX_FLAGS=-DNDEBUG"]
