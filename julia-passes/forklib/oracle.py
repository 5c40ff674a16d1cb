"""What the tests and the benchmarks take from a real Julia: its methods and its own passes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .packages import find_program, install_conda
from .system import CACHE, PROJECT, Command, made_once, progress, run

SCRIPTS = PROJECT / "tests/julia"
# That of the stock executable. Code that is not run may have any.
TLS_OFFSET = -8


@dataclass(frozen=True)
class Installation:
    version: str
    executable: Path

    def script(self, name: str, *arguments: object, flags: Sequence[str] = ()) -> Command:
        """The command that runs one of the scripts."""
        julia: Command = [self.executable, "--startup-file=no", "-O0", *flags]
        return [*julia, SCRIPTS / name, *map(str, arguments)]

    def ask(self, expression: str) -> str:
        flags = ["--startup-file=no", "--compile=min"]
        return run([self.executable, *flags, "-e", f"print({expression})"])

    def cache(self, name: str, sources: Sequence[Path], *parameters: object) -> Path:
        """The place for something that is made from this Julia, files and parameters."""
        key = repr((self.executable.resolve(), [path.read_text() for path in sources], parameters))
        return CACHE / f"{name}-{self.version}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"

    def dump_methods(self, count: int, seed: int, batch: int) -> list[Path]:
        """Files of bitcode with the unoptimized IR of `count` methods, `batch` in each."""
        sources = [SCRIPTS / "dump_methods.jl", SCRIPTS / "unoptimized.jl"]
        directory = self.cache("methods", sources, count, seed, batch)
        with made_once(directory) as missing:
            if missing:
                progress(f"dumping {count} methods of Julia {self.version}")
                directory.mkdir()
                run(self.script("dump_methods.jl", directory, count, seed, batch))
        return sorted(directory.glob("*.bc"))

    def make_opt(self) -> Command | None:
        """The command of an opt with this Julia's own passes. None if it takes a missing conda."""
        source = PROJECT / "tests/JuliaOpt.cpp"
        directory = self.cache("julia-opt", [source])
        if not (directory / ".complete").exists():
            llvm = self.ask("Base.thispatch(Base.libllvm_version)")
            # Only for the headers: the code comes from Julia's patched libLLVM.
            headers = install_conda(f"llvmdev-{llvm}", "--no-deps", f"llvmdev={llvm}")
            if not headers:
                return None
            with made_once(directory) as missing:
                if missing:
                    directory.mkdir()
                    self._compile(source, headers, directory / "julia-opt")
        flags = ["--opaque-pointers=1"] if self.version.startswith("1.10.") else []
        return [directory / "julia-opt", f"--tls-offset={TLS_OFFSET}", *flags]

    def _compile(self, source: Path, headers: Path, program: Path) -> None:
        lib = Path(self.ask("Sys.BINDIR")).parent / "lib"
        flags = ["-std=c++17", "-O2", "-DNDEBUG", "-fno-rtti", "-isystem", f"{headers}/include"]
        link = [f"-L{lib}/julia", "-lLLVM", "-Wl,--allow-shlib-undefined"]
        # Unlike DT_RUNPATH, DT_RPATH also serves libLLVM's dlopen of the plugin.
        link.append(f"-Wl,--disable-new-dtags,-rpath,{lib}:{lib}/julia")
        run([find_program("g++", "c++"), *flags, source, *link, "-o", program])
