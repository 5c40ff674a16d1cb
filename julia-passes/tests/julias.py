"""Real Julias: their methods, the facts of their runtimes, and their own passes."""

import hashlib
import os
import platform
import re
import unittest
from dataclasses import dataclass
from pathlib import Path

from support import BUILDS, output_of

from forklib.julia import VERSIONS, find_julia, named_julias, version_of
from forklib.packages import find_program, install_conda
from forklib.system import CACHE, made_once

SCRIPTS = Path(__file__).with_name("julia")
METHODS = int(os.environ.get("JULIA_PASSES_TEST_METHODS") or 150)
SEED = int(os.environ.get("JULIA_PASSES_TEST_SEED") or 1)
LEVELS = (0, 2)
# That of the stock executable. Code that is not run may have any.
TLS_OFFSET = -8


@dataclass(frozen=True)
class Julia:
    version: str
    executable: Path

    def script(self, name, *arguments, flags=()):
        """The command that runs one of the scripts."""
        return [self.executable, "--startup-file=no", "-O0", *flags, SCRIPTS / name, *arguments]

    def cache(self, name, sources, *parameters):
        """The place for something that is made from this Julia, files and parameters."""
        key = repr((self.executable.resolve(), [path.read_text() for path in sources], parameters))
        return CACHE / f"{name}-{self.version}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"

    def methods(self):
        """Files of bitcode that hold the unoptimized IR of METHODS methods."""
        sources = [SCRIPTS / "dump_methods.jl", SCRIPTS / "unoptimized.jl"]
        directory = self.cache("methods", sources, METHODS, SEED)
        with made_once(directory) as missing:
            if missing:
                directory.mkdir()
                output_of(*self.script("dump_methods.jl", directory, METHODS, SEED), timeout=3600)
        return sorted(directory.glob("*.bc"))

    def cases(self):
        """A file of bitcode with the functions of julia/cases.jl, for reading only."""
        sources = [SCRIPTS / name for name in ("cases.jl", "execute.jl", "unoptimized.jl")]
        directory = self.cache("cases", sources)
        with made_once(directory) as missing:
            if missing:
                directory.mkdir()
                output_of(*self.script("execute.jl", directory / "cases.bc"), input="")
        return directory / "cases.bc"

    def options(self, tls_offset=TLS_OFFSET):
        """The options of `julia<...>` that describe this Julia."""
        options = [f"julia={self.version}", f"tls-offset={tls_offset}"]
        if self.version not in VERSIONS:
            options += self.measured_facts()
        return ";".join(options)

    def measured_facts(self):
        return output_of(*self.script("facts.jl")).split()

    def builds(self):
        """Those of the builds under test that can read this Julia's IR."""
        if self.version in VERSIONS:
            return BUILDS
        if not re.match(r"1\.1[0-3]\.", self.version):
            raise unittest.SkipTest(f"the facts of Julia {self.version} cannot be measured")
        llvm = self._ask("Base.libllvm_version.major")
        builds = [build for build in BUILDS if build.llvm >= int(llvm)]
        if not builds:
            raise unittest.SkipTest(f"Julia {self.version} needs LLVM {llvm} or later")
        return builds

    def _ask(self, expression):
        flags = ["--startup-file=no", "--compile=min"]
        return output_of(self.executable, *flags, "-e", f"print({expression})")

    def oracle(self):
        """The command of an opt that has this Julia's own passes."""
        source = Path(__file__).with_name("JuliaOpt.cpp")
        directory = self.cache("julia-opt", [source])
        with made_once(directory) as missing:
            if missing:
                directory.mkdir()
                self._compile(source, directory / "julia-opt")
        flags = ["--opaque-pointers=1"] if self.version.startswith("1.10.") else []
        return [directory / "julia-opt", f"--tls-offset={TLS_OFFSET}", *flags]

    def _compile(self, source, program):
        llvm = self._ask("Base.thispatch(Base.libllvm_version)")
        # Only for the headers: the code comes from Julia's patched libLLVM.
        headers = install_conda(f"llvmdev-{llvm}", "--no-deps", f"llvmdev={llvm}")
        if not headers:
            raise unittest.SkipTest(f"the headers of LLVM {llvm} are not to be had without conda")
        lib = Path(self._ask("Sys.BINDIR")).parent / "lib"
        output_of(
            find_program("g++", "c++"),
            *("-std=c++17", "-DNDEBUG", "-fno-rtti", "-isystem", headers / "include", source),
            *(f"-L{lib}/julia", "-lLLVM", "-Wl,--allow-shlib-undefined", "-o", program),
            # Unlike DT_RUNPATH, DT_RPATH also serves libLLVM's dlopen of the plugin.
            f"-Wl,--disable-new-dtags,-rpath,{lib}:{lib}/julia",
            timeout=1800,
        )


def _require_host():
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise unittest.SkipTest("real Julias are only tested on x86-64 Linux")


def pinned(version):
    """One of VERSIONS. Skips the test if it is missing."""
    _require_host()
    executable = find_julia(version)
    if not executable:
        raise unittest.SkipTest(f"Julia {version} is not to be had")
    return Julia(version, executable)


def check_named(test, check):
    """Calls `check` with each Julia that the user has named, but for those of VERSIONS."""
    for version, path in {version_of(path): path for path in named_julias()}.items():
        if version not in VERSIONS:
            with test.subTest(julia=version):
                _require_host()
                check(Julia(version, path))
