"""What the tests in this directory share."""

import json
import os
import subprocess
from pathlib import Path

from forklib.build import Build
from forklib.in_tree import InTreeBuild

_MODES = {mode.__name__: mode for mode in (Build, InTreeBuild)}

# `fork test` says which builds are under test.
BUILDS = [
    _MODES[mode](llvm, source and Path(source), prebuilt and Path(prebuilt))
    for mode, llvm, source, prebuilt in json.loads(os.environ["JULIA_PASSES_TEST_BUILDS"])
]


def attempt(*command, timeout=300, **options):
    """Runs a command that may fail, and captures its output as text."""
    return subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
        **options,
    )


def output_of(*command, **options):
    """Runs a command that must succeed, and returns its standard output."""
    done = attempt(*command, **options)
    if done.returncode:
        raise AssertionError(f"{' '.join(done.args)}: status {done.returncode}\n{done.stderr}")
    return done.stdout
