"""Runs Julia's passes and ours on the same files."""

import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from julias import Julia
from support import attempt, output_of

from forklib.build import Build


class Comparison(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_theirs(
        self, julia: Julia, passes: str, inputs: Sequence[Path], *flags: str
    ) -> list[Path]:
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        command = [*julia.oracle(), *flags, f"-passes={passes}", "--out-dir", directory, *inputs]
        output_of(*command, timeout=3600)
        return [directory / path.name for path in inputs]

    def run_ours(self, build: Build, module: Path, passes: str = "verify") -> str:
        done = attempt(build.tool("opt"), "-S", f"-passes={passes}", module)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        # Without the line that names the file.
        return done.stdout.partition("\n")[2]
