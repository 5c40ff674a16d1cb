"""Upstream's tests of the GPU back ends, as examples of modules that are not Julia's."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from . import upstream
from .build import Build


def llc_commands(build: Build, target: str) -> Iterator[tuple[Path, list[str]]]:
    """Upstream's smaller tests of a target, each with the options of its first plain llc line."""
    directory = upstream.source(build.source) / "llvm/test/CodeGen" / target
    for path in sorted(directory.glob("*.ll")):
        if path.stat().st_size > 100_000:
            continue
        line = re.search(r"RUN: +llc ([^|\\\n]*)\| *FileCheck", path.read_text(errors="replace"))
        options = [
            word for word in shlex.split(line[1] if line else "%") if word not in ("<", "%s")
        ]
        if not any(re.search(r"%|>|^-o$|-debug|-print|-stats", word) for word in options):
            yield path, options
