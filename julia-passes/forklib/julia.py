"""Finds the Julias to test against."""

import os
import shutil
from pathlib import Path

from .packages import install_conda
from .system import run

VERSIONS = ("1.10.4", "1.12.5")


def version_of(julia: Path) -> str:
    return run([julia, "--version"]).split()[-1]


def named_julias() -> list[Path]:
    """The executables in JULIA_PASSES_TEST_JULIAS, then the one on the PATH."""
    names = [*os.environ.get("JULIA_PASSES_TEST_JULIAS", "").split(os.pathsep), "julia"]
    return [Path(found) for name in names if name and (found := shutil.which(name))]


def find_julia(version: str) -> Path | None:
    """The executable of exactly this Julia, installed if need be. None if it cannot be had."""
    for julia in named_julias():
        if version_of(julia) == version:
            return julia
    prefix = install_conda(f"julia-{version}", f"julia={version}")
    return prefix / "bin/julia" if prefix else None
