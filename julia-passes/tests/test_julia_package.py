"""JuliaPasses.jl, in real Julias. Each pair of a Julia and an LLVM takes a share of the work."""

import os
import re
import shutil
import unittest

from gpu_tools import PTXAS, GpuTestCase
from julias import pinned
from launch.cuda import driver_environment
from support import BUILDS, attempt, output_of

from forklib import corpus
from forklib.julia import VERSIONS
from forklib.library import library_path
from forklib.system import CACHE, PROJECT

PACKAGE = PROJECT / "JuliaPasses.jl"
# An empty entry stands for Julia's own depots, which have the standard libraries compiled.
DEPOT = {"JULIA_DEPOT_PATH": f"{CACHE / 'julia-depot'}:"}
FLAGS = ("--startup-file=no", "-O0")


def run_julia(version, build, *arguments, runner=output_of):
    settings = {**driver_environment(), **DEPOT, "JULIA_PASSES_LIBRARY": str(library_path(build))}
    return runner(
        pinned(version).executable, *FLAGS, f"--project={PACKAGE}", *arguments, env=settings
    )


class JuliaPackage(GpuTestCase):
    def test_interface(self):
        for version, build in zip(VERSIONS, (BUILDS[-1], BUILDS[0]), strict=True):
            with self.subTest(julia=version, llvm=build.llvm):
                done = run_julia(version, build, PACKAGE / "test/runtests.jl", runner=attempt)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def compile_corpus(self, version, build, processor):
        """Returns the outputs, having checked that just the refuse_* kernels throw."""
        out = self.scratch / version
        out.mkdir()
        run_julia(version, build, PROJECT / "tests/julia/compile_corpus.jl", processor, out)
        for suffix, refused in ((".out", False), (".error", True)):
            expected = [path.stem for path in corpus.modules("1.12/ptx/*", refused=refused)]
            self.assertEqual(sorted(path.stem for path in out.glob(f"*{suffix}")), expected)
        for path in out.glob("*.error"):
            self.assertRegex(path.read_text(), rf"\] {path.stem}!\n +@ .*kernels.jl:\d+\n")
        return sorted(out.glob("*.out"))

    def test_corpus_for_nvidia(self):
        outputs = self.compile_corpus("1.10.4", BUILDS[0], "sm_90")
        for ptx in outputs:
            self.assertIn(f".entry {ptx.stem}_(", ptx.read_text())
        if not PTXAS:
            self.skipTest("ptxas is not installed")
        for ptx in outputs:
            output_of(PTXAS, "-arch=sm_90", "-O0", ptx, "-o", os.devnull)

    def test_corpus_for_amd(self):
        outputs = self.compile_corpus("1.12.5", BUILDS[-1], "gfx90a")
        symbols = output_of(BUILDS[-1].stock / "bin/llvm-nm", "--dynamic", *outputs)
        self.assertEqual(re.findall(r" (\w+)_\.kd\n", symbols), [path.stem for path in outputs])

    def run_on_device(self, version):
        for build in BUILDS:
            with self.subTest(llvm=build.llvm):
                script = PROJECT / "tests/julia/on_device.jl"
                done = run_julia(version, build, script, runner=attempt)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_language_on_julia_1_10(self):
        self.run_on_device("1.10.4")

    def test_language_on_julia_1_12(self):
        self.run_on_device("1.12.5")

    def test_launch(self):
        for version in VERSIONS:
            done = run_julia(version, BUILDS[0], PROJECT / "examples/launch.jl", runner=attempt)
            self.assertEqual(done.stdout.count("10000 of 10000 values"), 2, done.stderr)

    @unittest.skipUnless(shutil.which("git"), "git is not installed")
    def test_readme_after_pkg_add(self):
        repository, depot = self.scratch / "repository", self.scratch / "depot"
        shutil.copytree(PACKAGE, repository / "julia-passes/JuliaPasses.jl")
        git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the package"]):
            output_of(*git, *command)
        # With any registry at hand, Pkg does not download one.
        (registry := depot / "registries/Empty").mkdir(parents=True)
        uuid = "00000000-0000-0000-0000-000000000001"
        (registry / "Registry.toml").write_text(f'name = "Empty"\nuuid = "{uuid}"\n[packages]\n')

        blocks = re.findall(r"```julia\n(.*?)```", (PACKAGE / "README.md").read_text(), re.S)
        script = "".join(blocks).replace('"URL"', f'"{repository.as_uri()}"')
        script = script.replace("CHECKOUT/build/llvm-22", str(BUILDS[0].directory))
        settings = {"JULIA_DEPOT_PATH": f"{depot}:", "JULIA_PKG_OFFLINE": "true"}
        julia = [pinned("1.10.4").executable, *FLAGS, f"--project={self.scratch / 'project'}"]
        printed = output_of(*julia, "-e", script, env={**os.environ, **settings}, cwd=self.scratch)
        self.assertIn(".entry double_(", printed)
