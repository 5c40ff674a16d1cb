"""Runs the three kinds of test and counts the results."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .build import Build
from .system import JOBS, PROJECT, locked, progress

Tally = Counter[str]

_TESTS = PROJECT / "tests"
_LIT_OUTCOMES = {"PASS": "passed", "UNSUPPORTED": "skipped", "XFAIL": "skipped"}


def run_lit(build: Build, pattern: str) -> dict[str, str]:
    """The outcome of each test of llvm/test and llvm/unittests."""
    progress(f"running lit and the unit tests on LLVM {build.llvm}")
    # lit keeps the files of a test in the build directory.
    with locked(build.directory / "lit"), tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        suites = [str(suite) for suite in build.lit_suites()]
        options = ["-sv", "--no-progress-bar", "--show-unsupported", "--allow-empty-runs"]
        options += [f"-j{JOBS}", f"--filter={pattern}", f"--output={report}"]
        command = [sys.executable, str(build.lit()), *options, *suites]
        done = subprocess.run(command, stdout=sys.stderr, check=False)
        if not report.exists():
            return {"lit": "failed"} if done.returncode else {}
        tests = json.loads(report.read_text())["tests"]
    return {
        test["name"].partition(" :: ")[2]: _LIT_OUTCOMES.get(test["code"], "failed")
        for test in tests
        if test["code"] != "EXCLUDED"
    }


def _run_one(name: str) -> Tally:
    """A test counts once, however many cases it has: as failed or skipped if one of them is."""
    result = unittest.TestResult()
    start = time.monotonic()
    unittest.TestSuite([unittest.defaultTestLoader.loadTestsFromName(name)]).run(result)
    for test, trace in (*result.failures, *result.errors):
        print(f"FAIL: {test}\n{trace}", file=sys.stderr)
    for reason, count in Counter(reason for _, reason in result.skipped).items():
        print(f"SKIP: {count} in {name}: {reason}", file=sys.stderr)
    outcome = "failed" if not result.wasSuccessful() else "skipped" if result.skipped else "passed"
    progress(f"{name}: {outcome} in {time.monotonic() - start:.0f} s")
    return Tally([outcome])


def _cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from _cases(item)
        else:
            yield item


def run_python(builds: Sequence[Build], pattern: str) -> Tally:
    """The tests of julia-passes/tests, one test method to a worker at a time."""
    os.environ["JULIA_PASSES_TEST_BUILDS"] = json.dumps(
        [[type(build).__name__, build.llvm, build.source, build.prebuilt] for build in builds],
        default=str,
    )
    loader = unittest.TestLoader()
    found = loader.discover(str(_TESTS))
    if loader.errors:
        print(*loader.errors, sep="\n", file=sys.stderr)
        return Tally(failed=len(loader.errors))
    names = [case.id() for case in _cases(found) if re.search(pattern, case.id())]
    with ProcessPoolExecutor(JOBS) as pool:
        return sum(pool.map(_run_one, names), Tally())


def summary(tally: Tally) -> str:
    return ", ".join(f"{tally[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped"))


def run_tests(builds: Sequence[Build], pattern: str) -> bool:
    """Runs the tests whose names match `pattern`. Returns whether some ran and none failed."""
    for build in builds:
        build.make_for_tests()
    # A test counts once for all builds: as failed if it fails on one, and else as passed if it ran.
    outcomes = [item for build in builds for item in run_lit(build, pattern).items()]
    outcomes.sort(key=lambda item: ("skipped", "passed", "failed").index(item[1]))
    tally = Tally(dict(outcomes).values()) + run_python(builds, pattern)
    print(summary(tally))
    return tally.total() > 0 and not tally["failed"]
