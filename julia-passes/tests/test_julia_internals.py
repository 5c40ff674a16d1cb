"""On a Julia whose internals are not known, nothing crashes and nothing is guessed."""

import unittest

import julias
from support import attempt

from forklib.system import PROJECT, ROOT


class JuliaInternals(unittest.TestCase):
    def test_other_julias(self) -> None:
        sources = (
            PROJECT / "JuliaPasses.jl/src/internals.jl",
            ROOT / "llvm/lib/JuliaCompiler/runtime_facts.jl",
        )
        done = attempt(*julias.pinned("1.10.4").script("internals.jl", *sources))
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
