"""What llc takes for each corpus kernel, beside stock llc on the module already lowered."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from forklib import corpus
from forklib.build import Build
from forklib.system import Command, ForkError, run

RUNS = 5


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.milliseconds:7.1f} ms {self.megabytes:5.0f} MB"


def _measure_once(command: Command) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise ForkError(f"{command[0]} failed with status {process.returncode}")
    return Cost(1000 * (time.perf_counter() - start), usage.ru_maxrss / 1024)


def _measure(command: Command) -> Cost:
    """The least wall time and the largest resident set of a few runs."""
    costs = [_measure_once(command) for _ in range(RUNS)]
    return Cost(min(c.milliseconds for c in costs), max(c.megabytes for c in costs))


def report(build: Build) -> None:
    build.make(["llc", "opt"])
    print(f"LLVM {build.llvm}, -O2, best of {RUNS}")
    print(f"{'kernel':28} {'llc on Julia IR':>19} {'stock llc, lowered':>19} {'ratio':>6}")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        lowered = Path(scratch, "lowered.ll")
        for module in corpus.modules():
            target = corpus.target_flags(corpus.processors(module)[0])
            run([build.tool("opt"), *target, "-passes=julia-device", module, "-S", "-o", lowered])
            options = [*target, "-O2", "-o", os.devnull]
            ours = _measure([build.tool("llc"), *options, module])
            stock = _measure([build.stock / "bin/llc", *options, lowered])
            ratio = ours.milliseconds / stock.milliseconds
            rows.append((ours, ratio))
            print(f"{corpus.label(module):28} {ours} {stock} {ratio:6.2f}", flush=True)
    worst = Cost(max(c.milliseconds for c, _ in rows), max(c.megabytes for c, _ in rows))
    ratios = [ratio for _, ratio in rows]
    print(f"{'largest':28} {worst} {'':19} {max(ratios):6.2f}")
    print(f"{'geometric mean':68} {statistics.geometric_mean(ratios):6.2f}")
