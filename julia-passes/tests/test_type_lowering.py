"""Compares the type lowering with what real Julias answer."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from support import BUILDS, attempt, output_of

from forklib.julia import VERSIONS, find_julia, named_julias, version_of

SCRIPT = Path(__file__).with_name("type_answers.jl")
CHECKER = "TypeLowering.AgreesWithJulia"


class TypeLowering(unittest.TestCase):
    def check(self, julia):
        answers = output_of(julia, "--startup-file=no", "--compile=min", "-O0", SCRIPT)
        self.assertGreaterEqual(len(json.loads(answers)["types"]), 300)
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "answers.json")
            path.write_text(answers)
            for build in BUILDS:
                done = attempt(
                    build.unit_tests,
                    f"--gtest_filter={CHECKER}",
                    env={**os.environ, "JULIA_TYPE_ANSWERS": str(path)},
                )
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertIn(f"OK ] {CHECKER}", done.stdout)

    def test_agrees_with_julia(self):
        julias = {version: find_julia(version) for version in VERSIONS}
        for julia in named_julias():
            julias.setdefault(version_of(julia), julia)
        for version, julia in julias.items():
            with self.subTest(julia=version):
                if not julia:
                    self.skipTest(f"Julia {version} is not to be had")
                self.check(julia)
