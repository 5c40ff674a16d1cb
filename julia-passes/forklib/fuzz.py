"""Builds the fuzzers of julia-passes/fuzz with ASan and UBSan, and runs them."""

import hashlib
import re
import resource
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from .build import Build
from .packages import install_debian
from .system import PROJECT, ROOT, progress, write_if_changed

FUZZERS = ("parsers", "ir")

_SANITIZERS = "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
_LIMITS = {"parsers": ["-max_len=1024", "-timeout=10"], "ir": ["-max_len=65536", "-timeout=120"]}

# The first letter chooses the parser.
_PARSER_SEEDS = (
    "ojulia=1.12.5;fp16=keep;bf16=demote;gc-barrier=snapshot;no-strong;setjmp-savemask=yes",
    "olevel=3;no_lower_intrinsics;no_remove_ni;tls-offset=-8;pgcstack-key=0x10;handler-align=16",
    "olevel=1;heap=4096;kernel=f;link=a.bc;lower=marked;pre-link;no-warn-of-heap",
    "vv1.14.0-beta1+0",
    "vLLVM18.1.7jl",
    'f{"format": 1, "julia": "1.12.5", "task-ptls": 168, "setjmp": "s\\u00e9", "tls-offset": -8,'
    ' "tls-elf-support": true, "pgcstack-getter": "0x10", "handler-align": 16}',
    "sversion 1.12\nenable 1\nspecs ((a +b 0 0) (c -d 0 2) (e +f 1 1820))\nsuffix _1",
    "sversion 1.10\nenable 1\nannotated 1\nclones 2\nspecs ((a +b 0:64 0) (c +d 0 2))\nveccall @f",
    "sversion 1.14\nenable 1\nskipcloning 1\nspecs ((a +b 0 0) (c -d 0 127))",
    "mversion 1.12\ndebug_level 2\nruntime.task-ptls 168:64\nruntime.handler-align 0x10\n"
    "runtime.setjmp f\nruntime.tls-elf-support 0:1\nruntime.tls-offset -8\n"
    "runtime.pgcstack-getter 7:128\nruntime.handler-size (null)\nruntime.tls-gc-pools 8",
)


class _FuzzBuild(Build):
    @property
    def directory(self) -> Path:
        return ROOT / "build/fuzz"

    def _cmake_arguments(self) -> list[str]:
        # Most of the time goes to LLVM itself, and optimizing would triple that of the build.
        flags = f"-DCMAKE_CXX_FLAGS={_SANITIZERS} -gline-tables-only"
        return [*super()._cmake_arguments(), flags, "-DOPTIMIZATION=-O0"]


def _commands(test: str) -> Iterator[str]:
    """How the fuzzer should run the modules of a lit test: as the test does."""
    if "-mtriple=nvptx" in test or "%nvptx" in test:
        yield "nvptx julia-device<level=0;julia=1.12>"
        yield "amdgpu julia-device<level=2;julia=1.14>"
        return
    versions = sorted(set(re.findall(r"julia(?:-version)?=(1\.1\d)", test))) or ["1.12"]
    name = re.search(r"jl-[a-z0-9-]+", test)
    for version in sorted({versions[0], versions[-1]}):
        one = f"{name[0] if name else 'julia'}<julia={version}>"
        yield f"cpu loop-mssa({one})" if one.startswith("jl-licm") else f"cpu {one}"


def _ir_seeds() -> Iterator[str]:
    for path in sorted((ROOT / "llvm/test/Transforms/Julia").rglob("*.ll")):
        test = path.read_text(errors="replace")
        for part in re.split(r"^;--- .*$", test, flags=re.M):
            module = re.sub(r"^\s*;.*\n", "", part, flags=re.M)
            if "define " in module:
                yield from (f"; {command}\n{module}" for command in _commands(test))
    commands = {"ptx": "nvptx julia-device", "gcn": "amdgpu julia-device", "code_llvm": "cpu julia"}
    for path in sorted((PROJECT / "tests/corpus").glob("*/*/*.ll")):
        julia, kind = path.parts[-3:-1]
        if kind in commands:
            yield f"; {commands[kind]}<level=2;julia={julia}>\n{path.read_text()}"


def run_fuzzer(prebuilt: Path | None, name: str, seconds: int, arguments: Sequence[str]) -> bool:
    """Returns whether the fuzzer found nothing. Files among `arguments` are run once instead."""
    build = _FuzzBuild(22, prebuilt=prebuilt)
    if not prebuilt:
        install_debian(["libclang-rt-22-dev", "llvm-22"])
    build.make([f"fuzz-{name}"])
    command = [str(build.tool(f"fuzz-{name}")), *_LIMITS[name]]
    if any(not argument.startswith("-") for argument in arguments):
        return subprocess.run([*command, *arguments], check=False).returncode == 0

    corpus, findings = (build.directory / kind / name for kind in ("corpus", "findings"))
    findings.mkdir(parents=True, exist_ok=True)
    for seed in map(str.encode, _ir_seeds() if name == "ir" else _PARSER_SEEDS):
        write_if_changed(corpus / hashlib.sha1(seed).hexdigest(), seed)
    command += [f"-max_total_time={seconds}", f"-artifact_prefix={findings}/"]
    command += ["-entropic_scale_per_exec_time=1", "-mutate_depth=3"]
    command += ["-print_final_stats=1", "-print_funcs=0", "-len_control=0", *arguments, str(corpus)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    progress(f"fuzzed for {spent:.0f} CPU-seconds; findings go to {findings}")
    return done.returncode == 0
