"""What a process costs."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from forklib.packages import find_program
from forklib.system import Command, ForkError, run


@dataclass(frozen=True)
class Cost:
    """CPU time, user and system, and the largest resident set."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{1000 * self.seconds:7.1f} ms {self.megabytes:5.0f} MB"


def measure_with_output(command: Command) -> tuple[Cost, str]:
    """Runs a command that must succeed. Also returns its standard output."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        words = shlex.join(map(str, command))
        raise ForkError(f"`{words}` failed with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024), output


def measure(command: Command) -> Cost:
    return measure_with_output(command)[0]


def count_instructions(command: Command) -> int:
    """Those of the last program that the process becomes. A launcher's shell is left out."""
    with tempfile.TemporaryDirectory() as scratch:
        counts = Path(scratch, "counts")
        valgrind = [str(find_program("valgrind")), "--tool=cachegrind", "--cache-sim=no"]
        options = ["--trace-children=yes", f"--cachegrind-out-file={counts}"]
        run([*valgrind, *options, *command])
        # Line by line: a child's peak resident set starts from that of this process.
        with counts.open(errors="replace") as lines:
            return next(int(line.split()[1]) for line in lines if line.startswith("summary:"))


def with_stack(kilobytes: int, command: Command) -> Command:
    return ["sh", "-c", f'ulimit -s {kilobytes} && exec "$@"', "sh", *command]


def compare(commands: Sequence[Command], runs: int) -> list[Cost]:
    """The least time and the most memory of each command. They take turns, to share any load."""
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    return [
        Cost(min(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]
