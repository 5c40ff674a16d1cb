"""`fork export`, on a tree that holds just the files of LLVM that the series changes."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support import BUILDS, attempt, output_of

from forklib import series, upstream
from forklib.export import BASE, git
from forklib.system import PROJECT


def apply(tree, patches):
    """Applies patches strictly, on a new branch from the unpatched LLVM. Returns their tree."""
    git(tree, "checkout", "--quiet", "--detach", BASE)
    commits = [patch for patch in patches if not patch.name.startswith("0000-")]
    git(tree, "am", "--quiet", "--keep-non-patch", "--whitespace=error-all", *commits)
    return git(tree, "rev-parse", "HEAD^{tree}")


class Export(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source, self.tree = self.scratch / "source", self.scratch / "a tree"
        for name in upstream.patched_names(upstream.patches()):
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(upstream.source(BUILDS[0].source) / name, self.source / name)
        self.command = [PROJECT / "fork", "export", "--source", self.source, self.tree]

    def assert_refused(self, message):
        done = attempt(*self.command)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, f"fork: error: .*{message}")

    def test_the_patches_give_the_exported_tree(self):
        output_of(*self.command)
        self.assertEqual(git(self.tree, "status", "--porcelain"), "")
        exported = git(self.tree, "rev-parse", "HEAD^{tree}")
        julia = sorted(self.tree.glob("series/*.patch"))
        downgrader = sorted(self.tree.glob("series/downgrader/*.patch"))
        self.assertEqual(len(julia + downgrader), len(series.read_manifest().steps) + 2)
        for cover in (julia[0], downgrader[0]):
            self.assertRegex(cover.read_text(), r"Subject: \[PATCH 0+/\d+\] \[RFC\]")
            self.assertNotIn("HERE ***", cover.read_text())
        self.assertEqual(apply(self.tree, julia + downgrader), exported)

        # All but the last commit of the downgrader need only two utilities of the other series.
        added = re.compile(r"^\+  (ExplicitLayout|ReplaceFile)\.cpp$", re.M)
        utilities = [patch for patch in julia if added.search(patch.read_text())]
        self.assertEqual(len(utilities), 2)
        apply(self.tree, [*utilities, *downgrader[:-1]])
        self.assertTrue((self.tree / "llvm/tools/llvm-downgrade/CMakeLists.txt").exists())
        self.assertEqual(
            [path for path in git(self.tree, "ls-files").split() if "Julia" in path], []
        )

    def test_a_users_checkout(self):
        shutil.copytree(self.source, self.tree)
        git(self.tree, "init", "--quiet", "--initial-branch=mine")
        git(self.tree, "add", "--all")
        git(self.tree, "commit", "--quiet", "--message=Mine")
        mine = git(self.tree, "rev-parse", "mine")
        header = self.tree / "llvm/include/llvm/Transforms/Julia/Dialect.h"
        count = str(len(series.read_manifest().steps))
        stamps = set()
        for _ in range(2):
            output_of(*self.command)
            self.assertEqual(git(self.tree, "rev-parse", "mine"), mine)
            self.assertEqual(git(self.tree, "rev-list", "--count", "mine..julia-passes"), count)
            stamps.add(header.stat().st_mtime_ns)
        self.assertEqual(len(stamps), 1)

        header.write_text("changed\n")
        self.assert_refused("has uncommitted changes")
        git(self.tree, "commit", "--quiet", "--all", "--message=Changed")
        self.assert_refused("has commits of your own")
        self.assertEqual(header.read_text(), "changed\n")

    def test_failure_leaves_nothing(self):
        (self.source / "llvm/lib/Passes/PassRegistry.def").write_text("Another LLVM.\n")
        self.assert_refused("source is not an unpatched LLVM 19.1.7")
        self.assertEqual(list(self.scratch.iterdir()), [self.source])

        self.tree.mkdir()
        (self.tree / "notes").write_text("mine")
        self.assert_refused("neither empty nor a git checkout")
        self.assertEqual(list(self.tree.iterdir()), [self.tree / "notes"])
