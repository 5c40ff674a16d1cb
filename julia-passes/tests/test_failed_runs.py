"""A run that fails or is interrupted leaves no partial output, and two runs do not collide."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from functools import partial
from pathlib import Path

from support import BUILDS, attempt
from test_julia_package import run_julia

from forklib.system import PROJECT

SAXPY = PROJECT / "examples/saxpy.ll"


def _fill_the_disk():
    """A write past 100 bytes then fails, as it does when no space is left."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


class FailedRuns(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.old = self.scratch / "old"
        self.old.write_text("precious")

    def assert_unharmed(self):
        left = {path.name: path.read_text() for path in self.scratch.iterdir()}
        self.assertEqual(left, {"old": "precious"})

    def python(self, script):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        prelude = "import os, sys; from pathlib import Path; place = Path(sys.argv[1])\n"
        command = [sys.executable, "-c", prelude + script, self.old]
        return self.enterContext(subprocess.Popen(command, cwd=PROJECT, text=True, **pipes))

    def test_jlopt_on_a_full_disk(self):
        for build in BUILDS:
            for output in (self.old, self.scratch / "new", "/dev/full"):
                jlopt = [build.tool("jlopt"), "-passes=dce", SAXPY, "-o", output]
                done = attempt(*jlopt, preexec_fn=_fill_the_disk)
                self.assertEqual(done.returncode, 1, done.stderr)
                self.assertRegex(done.stderr, f"^jlopt: error: cannot write '{output}': .+\n$")
                self.assert_unharmed()

    def test_interrupted_jlopt(self):
        for build in BUILDS:
            command = [build.tool("jlopt"), "-passes=dce", "-o", self.old]
            with subprocess.Popen(command, stdin=subprocess.PIPE) as jlopt:
                # This is more than a pipe holds, so jlopt is at work when it returns.
                jlopt.stdin.write(b"; comment\n" * 100_000)
                jlopt.terminate()
            self.assertEqual(jlopt.returncode, -signal.SIGTERM)
            self.assert_unharmed()

    def test_package_on_a_full_disk(self):
        script = f"""import JuliaPasses
            JuliaPasses.runtime_facts()
            @ccall signal({signal.SIGXFSZ:d}::Cint, 1::Int)::Int
            @ccall setrlimit({resource.RLIMIT_FSIZE}::Cint, [100, 100]::Ptr{{Int}})::Cint
            JuliaPasses.write_facts(ARGS[1])"""
        run = partial(run_julia, "1.10.4", BUILDS[0], runner=attempt)
        self.assertRegex(run("-e", script, self.old).stderr, "cannot write|File too large")
        self.assert_unharmed()

    def test_tarball(self):
        endings = {
            "File too large": "setrlimit(RLIMIT_FSIZE, (100, 100))",
            "KeyboardInterrupt": f"os.kill(os.getpid(), {signal.SIGTERM:d})",
        }
        for message, ending in endings.items():
            process = self.python(f"""if True:
                from resource import RLIMIT_FSIZE, setrlimit
                from forklib.tarball import write_tarball
                class Members:
                    def items(self):
                        yield "first", os.urandom(100_000)
                        {ending}
                        yield "second", os.urandom(100_000)
                write_tarball(place, "top", Members())""")
            self.assertIn(message, process.communicate()[1])
            self.assert_unharmed()

    def test_second_fork_waits_for_what_a_killed_one_started(self):
        os.mkfifo(gate := self.scratch / "gate")
        first = self.python(f"""if True:
            from forklib.system import locked, run
            with locked(place) as lock:
                script = "echo begun; cat '{gate}' > '{self.old}'"
                run(["sh", "-c", script], show=True, locks=[lock])""")
        self.assertEqual(first.stderr.readline(), "begun\n")
        first.kill()
        first.wait()
        second = self.python("""if True:
            from forklib.system import locked
            with locked(place):
                print(place.read_text())""")
        said = second.stderr.readline()
        gate.write_text("finished")
        self.assertIn("waiting for another fork", said)
        self.assertEqual(second.communicate()[0], "finished\n")
