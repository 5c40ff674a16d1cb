"""Builds the manual by itself, without the rest of LLVM's."""

from pathlib import Path

from .packages import find_program, install_debian
from .system import PROJECT, ROOT, locked, run


def build_manual(root: Path = ROOT, output: Path = ROOT / "build/docs") -> Path:
    """Builds the pages below `root`. A warning is an error. Returns the first page."""
    install_debian(["python3-myst-parser", "python3-sphinx"])
    strict = ["-W", "--keep-going", "-E", "-q"]
    with locked(output):
        run([find_program("sphinx-build"), *strict, "-c", PROJECT / "sphinx", root, output])
    return output / "llvm/docs/Julia/index.html"
