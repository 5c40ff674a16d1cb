"""What only LLVM's own build can show. These run under `fork test --in-tree`."""

import dataclasses
import os
import re
import shutil
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from support import BUILDS, attempt, output_of

from forklib.export import BASE, BRANCH, git
from forklib.in_tree import SOURCE, InTreeBuild
from forklib.system import JOBS, PROJECT

BUILD = BUILDS[0]


@unittest.skipUnless(isinstance(BUILD, InTreeBuild), "needs the hours of `fork test --in-tree`")
class InTree(unittest.TestCase):
    def test_each_commit_compiles(self):
        """Parses the sources that a commit touches, with the headers of that commit."""
        commands = {entry.source: entry for entry in BUILD.compile_commands()}
        tree = Path(self.enterContext(tempfile.TemporaryDirectory()), "llvm-project")
        git(SOURCE, "clone", "--quiet", "--shared", "--no-checkout", ".", tree)
        parts = ["llvm/include", "llvm/lib", "llvm/tools", "llvm/unittests", "third-party"]
        git(tree, "sparse-checkout", "set", *parts)

        def parse(name):
            entry = commands[SOURCE / name]
            words = [word.replace(str(SOURCE), str(tree)) for word in entry.words]
            words[words.index("-o") + 1] = os.devnull
            done = attempt(*words, "-fsyntax-only", cwd=BUILD.directory, timeout=None)
            return done.stderr if done.returncode else ""

        for commit in git(SOURCE, "rev-list", "--reverse", f"{BASE}..{BRANCH}").split():
            git(tree, "checkout", "--quiet", commit)
            touched = git(tree, "diff-tree", "-r", "--name-only", "--no-commit-id", commit).split()
            if "llvm/include/llvm/Passes/JuliaPassRegistry.def" in touched:
                touched.append("llvm/lib/Passes/PassBuilder.cpp")
            sources = sorted({name for name in touched if SOURCE / name in commands})
            title = git(tree, "log", "-1", "--format=%s")
            with self.subTest(title), ThreadPoolExecutor(JOBS) as pool:
                self.assertEqual("".join(pool.map(parse, sources)), "")

    def test_shared_libraries_and_the_option(self):
        """Links the finished objects again, as shared libraries, with and without Julia."""
        self.enterContext(mock.patch.dict(os.environ, FINISHED_BUILD=str(BUILD.directory)))
        launcher = str(PROJECT / "tests/reuse-object.sh")
        shared = (("BUILD_SHARED_LIBS", "ON"), ("CMAKE_CXX_COMPILER_LAUNCHER", launcher))
        build = dataclasses.replace(BUILD, name="in-tree-shared", variables=shared)
        shutil.rmtree(build.directory, ignore_errors=True)
        self.addCleanup(shutil.rmtree, build.directory, ignore_errors=True)
        saxpy = ["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_90", PROJECT / "examples/saxpy.ll"]

        build.make(["llc", "opt", "jlopt", "llvm-downgrade", "LLVMJuliaCompiler"])
        self.assertIn("libLLVMJuliaTransforms.so", output_of("ldd", build.tool("llc")))
        self.assertIn("jl-alloc-opt", output_of(build.tool("opt"), "--print-passes"))
        self.assertEqual(*(output_of(one.tool("llc"), *saxpy, "-o", "-") for one in (build, BUILD)))

        build = dataclasses.replace(build, variables=(*shared, ("LLVM_ENABLE_JULIA", "OFF")))
        build.make(["llc", "opt", "llvm-downgrade"])
        self.assertNotIn("Julia", output_of("ldd", build.tool("llc"), build.tool("opt")))
        self.assertNotIn("jl-", output_of(build.tool("opt"), "--print-passes"))
        self.assertNotIn("-julia", output_of(build.tool("llc"), "--help-hidden"))
        targets = output_of("ninja", "-t", "targets", "all", cwd=build.directory)
        self.assertEqual(re.findall(r"^(?:\w*Julia\w*|jlopt|LLVMGPU):", targets, re.M), [])
