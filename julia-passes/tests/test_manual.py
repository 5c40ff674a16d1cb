"""The manual builds, its examples work, and it agrees with the tables in the code."""

import os
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from gpu_tools import LIBDEVICE, LLD
from julias import pinned
from manual_examples import Example, Page, run_julia
from support import BUILDS, attempt

from forklib.library import library_path
from forklib.manual import build_manual
from forklib.packages import install_debian
from forklib.system import CACHE, PROJECT, ROOT, ForkError

HEADERS = ROOT / "llvm/include/llvm/Transforms/Julia"
MANUAL = ROOT / "llvm/docs/Julia"
# The pages whose Julia code needs CUDA.jl.
CLIENT_PAGES = [ROOT / "README.md"] + [
    MANUAL / f"{name}.md" for name in ("Clients", "Errors", "SlowKernels", "Language")
]
# CUDACore.jl alone lacks this name for GPUCompiler.jl's macro.
REFLECTION = """
    using CUDA
    import GPUCompiler
    if !isdefined(CUDA, Symbol("@device_code_ptx"))
        @eval const var"@device_code_ptx" = GPUCompiler.var"@device_code_native"
    end
"""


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
        registry = (ROOT / "llvm/include/llvm/Passes/JuliaPassRegistry.def").read_text()
        names = set(re.findall(r'"(jl-[\w-]+)"', registry))
        pages = "".join(page.read_text() for page in MANUAL.glob("*.md"))
        self.assertGreater(len(names), 20)
        self.assertEqual([name for name in sorted(names) if name not in pages], [])

    def test_only_the_dialect_knows_versions(self):
        passes = ROOT / "llvm/lib/Transforms/Julia"
        sources = [
            path
            for pattern in ("*.cpp", "*.h")
            for path in passes.rglob(pattern)
            if path.parent.name != "Dialect"
        ]
        self.assertTrue(sources)
        pattern = re.compile(r"ReleaseSet::|\b(Minor|Patch)\b")
        self.assertEqual([path.name for path in sources if pattern.search(path.read_text())], [])


def julia_examples(paths):
    return [example for path in paths for example in Page(path.read_text()).julia]


class Examples(unittest.TestCase):
    """On the newest LLVM under test, with Julia 1.12."""

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # The commands of these two repeat long measurements.
        measured = {MANUAL / "Performance.md", MANUAL / "Validation.md"}
        self.pages = sorted({*MANUAL.glob("*.md"), *CLIENT_PAGES} - measured)
        self.build = BUILDS[-1]
        self.settings = {**os.environ, "JULIA_PASSES_LIBRARY": str(library_path(self.build))}

    def run_page(self, path):
        page = Page(path.read_text())
        script = "\n".join(example.code for example in page.commands)
        needs = {
            "spirv-val": self.build.llvm >= 22 and shutil.which("spirv-val"),
            "$LIBDEVICE": LIBDEVICE,
            "ld.lld": LLD,
        }
        for word, found in needs.items():
            if word in script and not found:
                self.skipTest(f"{path.name} needs {word}")
        tools = {name: self.build.tool(name) for name in ("llc", "opt", "jlopt")} | {"ld.lld": LLD}
        if re.search(r"^julia |--julia=", script, re.M):
            tools["julia"] = pinned("1.12.5").executable
        directory = self.scratch / path.stem
        (programs := directory / "bin").mkdir(parents=True)
        # `fork` stays out of reach: it would start a build, or these tests.
        (project := directory / "julia-passes").mkdir()
        for name in ("examples", "tests", "JuliaPasses.jl"):
            (project / name).symlink_to(PROJECT / name)
        for name, tool in tools.items():
            if tool:
                (programs / name).symlink_to(tool)
        settings = {"PATH": f"{programs}:{os.environ['PATH']}", "LIBDEVICE": str(LIBDEVICE)}
        page.run_commands(directory, self.settings | settings)

    def test_commands(self):
        install_debian(["spirv-tools"])
        for path in self.pages:
            with self.subTest(path.name):
                self.run_page(path)

    def test_package(self):
        examples = julia_examples(path for path in self.pages if path not in CLIENT_PAGES)
        self.assertTrue(examples)
        julia = [pinned("1.12.5").executable, "--startup-file=no", "-O0"]
        julia.append(f"--project={PROJECT / 'JuliaPasses.jl'}")
        depot = {"JULIA_DEPOT_PATH": f"{CACHE / 'julia-depot'}:"}
        run_julia(examples, julia, self.scratch, self.settings | depot)

    def test_cuda(self):
        julia = shlex.split(os.environ.get("JULIA_PASSES_CLIENTS", ""))
        if not julia or attempt(*julia, "-e", "using CUDA; exit(!CUDA.functional())").returncode:
            self.skipTest("JULIA_PASSES_CLIENTS names no Julia in which CUDA.jl can launch")
        examples = [Example(REFLECTION, ""), *julia_examples(CLIENT_PAGES)]
        run_julia(examples, julia, self.scratch, self.settings)

    def test_a_wrong_example_fails(self):
        for wrong in ("$ echo a\nb", "$ echo a; echo b\nb\na", "$ false", "$ echo error:\nerror:"):
            with self.subTest(wrong), self.assertRaises(AssertionError):
                Page(f"```console\n{wrong}\n```\n").run_commands(self.scratch, self.settings)
