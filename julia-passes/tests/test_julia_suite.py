"""Runs Julia's own tests of its passes, from its installation, with jlopt as `opt`."""

import json
import os
import platform
import re
import shutil
import tempfile
import tomllib
import unittest
from pathlib import Path

from support import BUILDS, attempt, output_of

from forklib.julia import VERSIONS, find_julia, named_julias, version_of

ADAPTATIONS = tomllib.loads(Path(__file__).with_name("julia_suite.toml").read_text())["adapt"]
# The RUN lines that use opt with opaque pointers, and for 1.10 that of parsing.ll.
LINE_COUNTS = {"1.10.4": 77 + 1, "1.12.5": 56}
HAS_BUILTIN_FACTS = platform.machine() == "x86_64" and platform.libc_ver()[0] == "glibc"
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("JULIA_PASSES_VERSION", "JULIA_PASSES_JULIA", "JULIAIR_MAP_PASSES")
}
RUN_LINE = re.compile(r"\s*[;#]\s*RUN:(.*)")


def minor_of(version):
    return ".".join(version.split(".")[:2])


def uses_opt(command):
    return re.search(r"(^|\||&&|\bnot( --crash)?)\s*opt\s", command) is not None


def run_lines(path):
    """Yields the number and the command of each RUN line of a test that can run here."""
    text = path.read_text()
    if re.search(r"REQUIRES:.*x86_64", text) and platform.machine() != "x86_64":
        return
    pending = ""
    for number, line in enumerate(text.splitlines(), 1):
        if found := RUN_LINE.match(line):
            pending += found[1].strip()
            if pending.endswith("\\"):
                pending = pending[:-1] + " "
            else:
                yield number, pending
                pending = ""


def opt_lines(path):
    """Yields each line that uses opt with opaque pointers, and the commands that prepare for it."""
    preparation = []
    for number, command in run_lines(path):
        if not uses_opt(command):
            if "FileCheck" not in command:
                preparation.append(command)
        elif "--opaque-pointers=0" not in command:
            yield number, preparation, command
            preparation = []


def adapt(tests, version, llvm):
    """Edits the copy of the tests as julia_suite.toml says."""
    for entry in ADAPTATIONS:
        if minor_of(version) not in entry["julia"] or llvm not in entry["llvm"]:
            continue
        path = tests / entry["file"]
        lines = path.read_text().splitlines(keepends=True) if path.exists() else []
        edited = [
            re.sub(entry["find"], entry["replace"], line)
            if entry.get("edits-input") or line.lstrip().startswith((";", "#"))
            else line
            for line in lines
        ]
        if edited != lines:
            path.write_text("".join(edited))
        elif version in VERSIONS:
            raise AssertionError(f"this adaptation changes nothing in Julia {version}: {entry}")


def expand(command, path):
    """Applies lit's substitutions."""
    places = {"s": path, "S": path.parent, "t": f"{path}.tmp", "%": "%"}
    command = re.sub(r"%shlibext|%\{shlibext\}", ".so", command)
    return re.sub(r"%([sSt%])", lambda found: str(places[found[1]]), command)


class JuliaSuite(unittest.TestCase):
    def check_build(self, build, julia, version, installed, setting):
        with tempfile.TemporaryDirectory() as scratch:
            tests, tools = Path(scratch, "llvmpasses"), Path(scratch, "bin")
            shutil.copytree(installed / "llvmpasses", tests, copy_function=shutil.copyfile)
            Path(scratch, "testhelpers").symlink_to(installed / "testhelpers")
            adapt(tests, version, build.llvm)
            tools.mkdir()
            (tools / "opt").symlink_to(Path(__file__).with_name("opt-for-julia.sh"))
            (tools / "julia").symlink_to(julia)
            search = os.pathsep.join([str(tools), str(build.stock / "bin"), os.environ["PATH"]])
            env = {
                **ENVIRONMENT,
                **setting,
                "JLOPT": str(build.tool("jlopt")),
                "PATH": search,
                "JULIA_DEPOT_PATH": f"{scratch}/depot:",
            }

            count = 0
            for path in sorted([*tests.glob("*.ll"), *tests.glob("*.jl")]):
                for number, preparation, command in opt_lines(path):
                    count += 1
                    with self.subTest(julia=version, llvm=build.llvm, line=f"{path.name}:{number}"):
                        for step in (*preparation, command):
                            script = expand(step, path)
                            done = attempt("bash", "-o", "pipefail", "-c", script, env=env)
                            self.assertEqual(done.returncode, 0, f"{step}\n{done.stderr[:4000]}")
        self.assertGreater(count, 0)
        if version in LINE_COUNTS and platform.machine() == "x86_64":
            self.assertEqual(count, LINE_COUNTS[version])

    def check(self, julia, version):
        if not julia:
            self.skipTest(f"Julia {version} is not to be had")
        directory = output_of(julia, "--startup-file=no", "-e", "print(Sys.BINDIR)")
        installed = Path(directory).parent / "share/julia/test"
        if not (installed / "llvmpasses").is_dir():
            self.skipTest(f"Julia {version} was installed without its tests")
        for index, build in enumerate(BUILDS):
            # Either variable must be enough, so the builds take turns.
            if index == 0 and version in VERSIONS and HAS_BUILTIN_FACTS:
                setting = {"JULIA_PASSES_VERSION": version}
            else:
                setting = {"JULIA_PASSES_JULIA": str(julia)}
            self.check_build(build, julia, version, installed, setting)

    def test_julia_1_10(self):
        self.check(find_julia("1.10.4"), "1.10.4")

    def test_julia_1_12(self):
        self.check(find_julia("1.12.5"), "1.12.5")

    def test_named_julias(self):
        others = {version_of(julia): julia for julia in named_julias()}
        others = {version: julia for version, julia in others.items() if version not in VERSIONS}
        if not others:
            self.skipTest("JULIA_PASSES_TEST_JULIAS names no further Julia")
        for version, julia in others.items():
            with self.subTest(julia=version):
                self.check(julia, version)


class RuntimeFacts(unittest.TestCase):
    def test_builtin_facts_are_what_julia_answers(self):
        for version in VERSIONS:
            with self.subTest(julia=version), tempfile.TemporaryDirectory() as cache:
                julia = find_julia(version)
                if not julia:
                    self.skipTest(f"Julia {version} is not to be had")
                if not HAS_BUILTIN_FACTS:
                    self.skipTest("no facts are built in for this host")
                env = {**ENVIRONMENT, "JULIA_PASSES_CACHE": cache}
                for build in BUILDS:
                    measured, builtin = (
                        json.loads(output_of(build.tool("jlopt"), flag, "--print-facts", env=env))
                        for flag in (f"--julia={julia}", f"-julia-version={version}")
                    )
                    # This one belongs to the executable, not to the release.
                    self.assertIsInstance(measured.pop("tls-offset"), int)
                    self.assertEqual(measured, builtin)
