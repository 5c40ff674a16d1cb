"""The series holds the whole fork, and each commit needs only those before it."""

import dataclasses
import difflib
import functools
import re
import unittest
from pathlib import Path

from support import BUILDS, output_of

from forklib import series, slices, upstream
from forklib.system import ROOT, ForkError


def pristine():
    return upstream.source(BUILDS[0].source)


@functools.cache
def commits():
    return list(series.commits(series.read_manifest(), series.added_files(), pristine()))


def is_test(path):
    return path.split("/")[1] in ("test", "unittests")


def changed_lines(before, after):
    diff = difflib.unified_diff(*(text.decode().splitlines() for text in (before, after)), n=0)
    return sum(line[0] in "+-" for line in list(diff)[2:])


def has_stand_in(path):
    """Whether another source, which this build leaves out, defines the same."""
    listing = (ROOT / path).with_name("CMakeLists.txt")
    pattern = rf"LLVM_OPTIONAL_SOURCES .*\b{Path(path).name}"
    return listing.exists() and re.search(pattern, listing.read_text())


def original(path):
    return (pristine() / path).read_bytes() if (pristine() / path).exists() else b""


class Manifest(unittest.TestCase):
    def test_the_last_commit_has_the_repository(self):
        files = series.added_files()
        state = {path: text for commit in commits() for path, text in commit.changes.items()}
        patched = upstream.patched_files(pristine(), upstream.patches())
        self.assertEqual([p for p, text in state.items() if text != (files | patched)[p]], [])
        self.assertLessEqual(set(patched), set(state))
        self.assertGreater(len(state), 0.9 * len(files))
        self.assertTrue(all(series.read_manifest().omitted.values()))

    def test_a_file_in_no_commit_is_refused(self):
        for name in ("llvm/lib/Transforms/Julia/GC/Stray.cpp", "llvm/docs/Julia/Stray.md"):
            files = series.added_files() | {name: b"\n"}
            with self.assertRaisesRegex(ForkError, f"in no commit: {name}$"):
                list(series.commits(series.read_manifest(), files, pristine()))

    def test_a_stale_entry_is_refused(self):
        manifest = series.read_manifest()
        faults = {
            "no file is left that matches llvm/Gone.h": {"files": ["llvm/Gone.h"]},
            "each patch that exists once: gone.patch": {"patches": ["gone.patch"]},
            "nothing in .* matches 'gone'": {"edits": [series.Edit(slices.REGISTRY, "gone")]},
        }
        for message, fields in faults.items():
            steps = [*manifest.steps, series.Step("julia", "title", "message", **fields)]
            faulty = dataclasses.replace(manifest, steps=steps)
            with self.subTest(message), self.assertRaisesRegex(ForkError, message):
                list(series.commits(faulty, series.added_files(), pristine()))


class Commits(unittest.TestCase):
    maxDiff = None

    def test_messages(self):
        for step in (commit.step for commit in commits()):
            self.assertRegex(step.title, r"^(\[\w+\])+ [A-Z].*[^.]$")
            self.assertGreater(len(step.message.split()), 15, step.title)
            for line in (step.title, *step.message.splitlines()):
                self.assertLessEqual(len(line), 72, line)

    def test_sizes(self):
        state, large = {}, {}
        for commit in commits():
            size = sum(
                changed_lines(state.get(path) or original(path), text)
                for path, text in commit.changes.items()
                if not is_test(path)
            )
            state |= commit.changes
            if not commit.changes or size > 2000:
                large[commit.step.title] = size
        self.assertEqual(large, {})

    def test_edits_to_upstream_stay_small(self):
        patched = upstream.patched_files(pristine(), upstream.patches())
        sizes = [changed_lines(original(p), text) for p, text in patched.items() if not is_test(p)]
        self.assertTrue(0 < sum(sizes) < 100, sum(sizes))

    def test_no_header_comes_later(self):
        early = [
            (commit.step.title, path, name)
            for commit in commits()
            for path, text in commit.changes.items()
            if path.endswith((".cpp", ".h", ".def", ".c"))
            for name in re.findall(r'^#include "(.+?)"', text.decode(), re.M)
            if commit.stage.header_comes_later(path, name)
        ]
        self.assertEqual(early, [])

    def test_no_test_runs_a_later_pass(self):
        early = [
            (commit.step.title, path, name)
            for commit in commits()
            for path, text in commit.changes.items()
            if path.startswith("llvm/test/")
            for line in re.findall(r"(?:RUN|DEFINE):.*", text.decode(errors="replace"))
            for name in set(re.findall(slices.PASS_NAME, line)) & commit.stage.later_passes
        ]
        self.assertEqual(early, [])

    def test_no_test_runs_a_later_back_end(self):
        """llc takes Julia IR only once the target calls the hook."""
        hooks = {"NVPTX": "%nvptx|nvptx64|sm_", "AMDGPU": "%amdgpu|amdgcn"}
        early = []
        for commit in commits():
            hooks = {
                target: flags
                for target, flags in hooks.items()
                if f"llvm/lib/Target/{target}/{target}TargetMachine.cpp" not in commit.changes
            }
            early += [
                (commit.step.title, path)
                for path, text in commit.changes.items()
                for flags in hooks.values()
                if re.search(rf"RUN:.*\bllc [^|\n]*({flags})".encode(), text)
            ]
        self.assertEqual((early, hooks), ([], {}))

    def test_no_symbol_is_defined_later(self):
        """Goes by the finished objects, so it leaves out the sources that the series changes."""
        build = BUILDS[0]
        objects = {}
        for entry in build.compile_commands():
            path = entry.source.as_posix()
            if "/llvm/" in path and entry.output.exists():
                objects[path[path.rindex("/llvm/") + 1 :]] = entry.output

        versions = [path for commit in commits() for path in commit.changes]
        position, defined, used = {}, {}, []
        for index, commit in enumerate(commits()):
            for path in commit.changes:
                if path in objects and (ROOT / path).exists() and not has_stand_in(path):
                    position.setdefault(path, index)
        self.assertGreater(len(position), 100)
        for path, index in position.items():
            listing = output_of("nm", "--extern-only", "--portability", objects[path])
            for symbol, kind in (line.split()[:2] for line in listing.splitlines()):
                if kind in "TDBR":
                    defined[symbol] = index
                elif kind == "U" and versions.count(path) == 1:
                    used.append((path, index, symbol))
        late = [(path, symbol) for path, index, symbol in used if defined.get(symbol, 0) > index]
        self.assertEqual(late, [])
