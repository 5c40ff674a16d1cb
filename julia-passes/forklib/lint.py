"""Runs the linters over everything that the fork adds."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .build import Build
from .packages import find_program, install_conda, install_debian
from .system import CACHE, JOBS, PROJECT, ROOT, Command, ForkError, progress, run

_INCLUDE_ROOTS = (ROOT / "llvm/include", ROOT / "llvm/lib/Passes", ROOT / "mlir/include")


def _files(*patterns: str) -> list[Path]:
    listing = run(["git", "ls-files", "-z", "-co", "--exclude-standard", *patterns], cwd=ROOT)
    return [ROOT / name for name in listing.split("\0") if (ROOT / name).is_file()]


def _passes(command: Command) -> bool:
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout + done.stderr, file=sys.stderr)
    return done.returncode == 0


def _with_own_headers(source: Path) -> list[Path]:
    """`source`, and the files of this repository that it includes."""
    found = [source]
    for path in found:
        for name in re.findall(r'^#include "(.+?)"', path.read_text(), re.M):
            places = [(root / name).resolve() for root in (path.parent, *_INCLUDE_ROOTS)]
            found.extend(place for place in places if place.exists() and place not in found)
    return found


def _flags(command: Sequence[str]) -> list[str]:
    """Without the precompiled header, so that a missing #include is found."""
    words = iter(command[1:])
    return [word for word in words if word not in ("-include-pch", "-o", "-c") or not next(words)]


def _clang_tidy(build: Build, wanted: Sequence[Path]) -> bool:
    """Remembers the clean files by content: checking all of them takes minutes."""
    build.configure()
    tidy = find_program("clang-tidy-22", "clang-tidy")
    setup = run([tidy, "--version"]) + (ROOT / ".clang-tidy").read_text()
    flags = {entry.source: _flags(entry.words) for entry in build.compile_commands()}
    # A source that this build does not compile.
    standalone = ["-std=c++17", f"-I{ROOT}/llvm/include", "-isystem", str(build.stock / "include")]
    clean = CACHE / "clang-tidy"
    clean.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> bool:
        own_flags = flags.get(source, standalone)
        content = [path.read_text() for path in _with_own_headers(source)]
        key = repr((setup, own_flags, content)).replace(str(ROOT), "")
        record = clean / hashlib.sha256(key.encode()).hexdigest()
        if not record.exists() and _passes([tidy, "--quiet", source, "--", *own_flags]):
            record.touch()
        return record.exists()

    with ThreadPoolExecutor(JOBS) as pool:
        return all(list(pool.map(check, [path for path in wanted if path.suffix == ".cpp"])))


def _find_in_conda(name: str) -> Path:
    if found := shutil.which(name):
        return Path(found)
    if prefix := install_conda(name, name):
        return prefix / "bin" / name
    raise ForkError(f"cannot find {name}; please install it, or micromamba")


def run_linters(build: Build, only: Sequence[Path]) -> bool:
    """Checks the files below `only`, or all. Returns whether they are clean."""
    install_debian(["clang-format-22", "clang-tidy-22", "git", "mypy", "shellcheck"])

    def select(*patterns: str) -> list[Path]:
        roots = [path.resolve() for path in only] or [ROOT]
        return [path for path in _files(*patterns) if any(map(path.is_relative_to, roots))]

    cpp = select("*.cpp", "*.h", "*.c")
    python = select("*.py", "julia-passes/fork")
    typed = [
        path
        for path in python
        if path.relative_to(ROOT).parts[1] not in ("tests", "prebuilt", "sphinx")
    ]
    ruff: list[str | Path] = [_find_in_conda("ruff"), "--config", PROJECT / "ruff.toml"]
    mypy_cache = f"--cache-dir={CACHE / 'mypy' if not only else os.devnull}"
    checks: list[tuple[str, Command, list[Path]]] = [
        ("clang-format", [find_program("clang-format-22", "clang-format"), "-n", "-Werror"], cpp),
        ("ruff check", [*ruff, "check", "--no-cache"], python),
        ("ruff format", [*ruff, "format", "--no-cache", "--diff"], python),
        ("mypy", [find_program("mypy"), "--strict", "--scripts-are-modules", mypy_cache], typed),
        ("shellcheck", [find_program("shellcheck")], select("*.sh", "*.sh.in", ".ci/run")),
        ("actionlint", [_find_in_conda("actionlint")], select(".github/workflows/*.yml")),
    ]
    failed = [name for name, command, files in checks if files and not _passes([*command, *files])]
    progress("running clang-tidy")
    if not _clang_tidy(build, cpp):
        failed.append("clang-tidy")
    progress(f"findings from {', '.join(failed)}" if failed else "the linters found nothing")
    return not failed
