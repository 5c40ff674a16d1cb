"""The manual builds, and agrees with the tables in the code."""

import re
import tempfile
import unittest
from pathlib import Path

from forklib.manual import build_manual
from forklib.system import ROOT, ForkError

HEADERS = ROOT / "llvm/include/llvm/Transforms/Julia"
MANUAL = ROOT / "llvm/docs/Julia"


def _releases(expression):
    """The manual's words for an expression of Features.def."""
    name, arguments = re.fullmatch(r"(\w+)\((.*)\)", expression).groups()
    numbers = arguments.split(", ")
    version = ".".join(["1", *numbers])
    return {
        "all": "all",
        "since": f"from {version}",
        "upTo": f"up to {version}",
        "before": f"before {version}",
        "only": version,
        "between": f"1.{numbers[0]} to 1.{numbers[-1]}",
    }[name]


def feature_rows():
    text = (HEADERS / "Features.def").read_text()
    rows = re.findall(r'^JULIA_FEATURE\((\w+), (.*), "(.*)"\)$', text, re.M)
    assert len(rows) == text.count("\nJULIA_FEATURE(")
    return [f"| `{name}` | {_releases(when)} | {what} |" for name, when, what in rows]


class Manual(unittest.TestCase):
    maxDiff = None

    def test_sphinx_has_no_warning(self):
        with tempfile.TemporaryDirectory() as scratch:
            self.assertIn("Julia support", build_manual(output=Path(scratch, "html")).read_text())

    def test_a_broken_link_fails_the_manual(self):
        with tempfile.TemporaryDirectory() as scratch:
            page = Path(scratch, "llvm/docs/Julia/index.md")
            page.parent.mkdir(parents=True)
            page.write_text("# Title\n\n[Gone](Gone.md)\n")
            with self.assertRaisesRegex(ForkError, "index.md:3.*Gone.md"):
                build_manual(Path(scratch), Path(scratch, "build/html"))

    def test_features(self):
        table = (MANUAL / "Dialect.md").read_text().split("| Feature | Julia |")[1].split("\n\n")[0]
        self.assertEqual(table.splitlines()[2:], feature_rows())

    def test_every_intrinsic_is_described(self):
        text = (HEADERS / "Intrinsics.def").read_text()
        names = re.findall(r'^JULIA_INTRINSIC\(\w+, "(.*?)"', text, re.M)
        page = (MANUAL / "Dialect.md").read_text()
        self.assertGreater(len(names), 20)
        self.assertEqual([name for name in names if f"`{name}" not in page], [])

    def test_every_pass_is_described(self):
        registry = (ROOT / "llvm/lib/Passes/JuliaPassRegistry.def").read_text()
        names = set(re.findall(r'"(jl-[\w-]+)"', registry))
        pages = "".join(page.read_text() for page in MANUAL.glob("*.md"))
        self.assertGreater(len(names), 20)
        self.assertEqual([name for name in sorted(names) if name not in pages], [])

    def test_only_the_dialect_knows_versions(self):
        passes = ROOT / "llvm/lib/Transforms/Julia"
        sources = [path for path in passes.glob("*/*") if path.parent.name != "Dialect"]
        self.assertTrue(sources)
        pattern = re.compile(r"ReleaseSet::|\b(Minor|Patch)\b")
        self.assertEqual([path.name for path in sources if pattern.search(path.read_text())], [])
