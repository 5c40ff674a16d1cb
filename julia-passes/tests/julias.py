"""Real Julias: their methods, the facts of their runtimes, and their own passes."""

import os
import platform
import re
import unittest
from pathlib import Path

from support import BUILDS, output_of

from forklib.julia import VERSIONS, find_julia, named_julias, version_of
from forklib.oracle import SCRIPTS, TLS_OFFSET, Installation
from forklib.system import made_once

METHODS = int(os.environ.get("JULIA_PASSES_TEST_METHODS") or 150)
# Whether the tests that have chosen methods to go by take the random sample as well.
IS_LONG_RUN = bool(os.environ.get("JULIA_PASSES_TEST_METHODS"))
SEED = int(os.environ.get("JULIA_PASSES_TEST_SEED") or 1)
BATCH = 150
LEVELS = tuple(map(int, os.environ.get("JULIA_PASSES_TEST_LEVELS") or "02"))


class Julia(Installation):
    def methods(self):
        """Files of bitcode that hold the unoptimized IR of METHODS methods."""
        return self.dump_methods(METHODS, SEED, BATCH)

    def cases(self):
        """A file of bitcode with the functions of julia/cases.jl, for reading only."""
        sources = [SCRIPTS / name for name in ("cases.jl", "execute.jl", "unoptimized.jl")]
        directory = self.cache("cases", sources)
        with made_once(directory) as missing:
            if missing:
                directory.mkdir()
                output_of(*self.script("execute.jl", directory / "cases.bc"), input="")
        return directory / "cases.bc"

    def chosen(self, name: str = "chosen.bc") -> Path:
        """One of the files that julia/dump_chosen.jl writes."""
        sources = [SCRIPTS / "dump_chosen.jl", SCRIPTS / "unoptimized.jl"]
        directory = self.cache("chosen", sources)
        with made_once(directory) as missing:
            if missing:
                directory.mkdir()
                output_of(*self.script("dump_chosen.jl", directory))
        return directory / name

    def options(self, tls_offset=TLS_OFFSET):
        """The options of `julia<...>` that describe this Julia."""
        options = [f"julia={self.version}", f"tls-offset={tls_offset}"]
        if self.version not in VERSIONS:
            options += self.measured_facts()
        return ";".join(options)

    def measured_facts(self):
        return output_of(*self.script("facts.jl")).split()

    def builds(self):
        """Those of the builds under test that can read this Julia's IR."""
        if self.version in VERSIONS:
            return BUILDS
        if not re.match(r"1\.1[0-3]\.", self.version):
            raise unittest.SkipTest(f"the facts of Julia {self.version} cannot be measured")
        llvm = self.ask("Base.libllvm_version.major")
        builds = [build for build in BUILDS if build.llvm >= int(llvm)]
        if not builds:
            raise unittest.SkipTest(f"Julia {self.version} needs LLVM {llvm} or later")
        return builds

    def oracle(self):
        """The command of an opt that has this Julia's own passes."""
        command = self.make_opt()
        if not command:
            raise unittest.SkipTest("the headers of Julia's LLVM are not to be had without conda")
        return command


def _require_host():
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise unittest.SkipTest("real Julias are only tested on x86-64 Linux")


def pinned(version):
    """One of VERSIONS. Skips the test if it is missing."""
    _require_host()
    executable = find_julia(version)
    if not executable:
        raise unittest.SkipTest(f"Julia {version} is not to be had")
    return Julia(version, executable)


def check_named(test, check):
    """Calls `check` with each Julia that the user has named, but for those of VERSIONS."""
    for version, path in {version_of(path): path for path in named_julias()}.items():
        if version not in VERSIONS:
            with test.subTest(julia=version):
                _require_host()
                check(Julia(version, path))
