"""Runs the generator of Julia kernels, fuzz/kernels, and counts what it reports."""

import argparse
import itertools
import os
import platform
import random
import re
import select
import subprocess
import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .build import Build
from .cuda import environment_with_driver, find_tool
from .julia import VERSIONS, find_julia
from .library import TARGET, library_path
from .system import CACHE, JOBS, PROJECT, ForkError, progress

# Julia never frees what it has compiled.
_KERNELS_PER_PROCESS = 300

# With AVX-512DQ, the LLVM of Julia 1.12 compiles `min` so that it drops a signalling NaN.
_HOST = ["--cpu-target=native,-avx512dq"] if platform.machine() == "x86_64" else []

_MEANINGS = {
    "same": "agree with Julia",
    "refused": "are refused",
    "skipped": "end Julia itself",
    "differs": "compute something else",
    "fault": "fault on the device",
    "rejected": "are rejected by ptxas",
    "crash": "crash or hang",
}
FINDINGS = ("differs", "fault", "rejected", "crash")


@dataclass(frozen=True)
class Result:
    """Of one compilation. The outcome is a key of _MEANINGS."""

    julia: str
    seed: int
    variant: str
    outcome: str
    details: str
    source: str
    inputs: str

    def __str__(self) -> str:
        title = f"{self.outcome}: seed {self.seed}, Julia {self.julia}, {self.variant}"
        return f"{title}\n{textwrap.indent(self.details.strip(), '  ')}"

    def cause(self) -> str:
        """The first reason of a refusal, without what is particular to the kernel."""
        reason = re.search(r"(?m)^in [^:\n]*: (.*)", self.details)
        return re.sub(r"\d+", "N", reason[1] if reason else self.details.partition("\n")[0])


class Worker:
    """A Julia that compiles each kernel with each of the `libraries`, which have labels."""

    def __init__(
        self, version: str, julia: Path, libraries: Mapping[str, Path], driver: Mapping[str, str]
    ) -> None:
        self.version = version
        self.counts: Counter[str] = Counter()
        # For how many seconds Julia may be silent.
        self.patience = 180
        self._command = [
            str(julia),
            *("--startup-file=no", "--compile=min", "-O0", "--compiled-modules=no"),
            *_HOST,
            f"--project={PROJECT / 'JuliaPasses.jl'}",
            str(PROJECT / "fuzz/kernels/main.jl"),
            str(find_tool("ptxas") or ""),
            *(f"{label}={path}" for label, path in libraries.items()),
        ]
        depot = f"{CACHE / 'julia-depot'}:"
        self._environment = {**driver, "JULIA_DEPOT_PATH": depot, "OPENBLAS_NUM_THREADS": "1"}
        self._process: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def _ask(self, request: str) -> Iterator[str]:
        """The lines of the answer, until Julia ends or has been silent for too long."""
        self._process = process = self._process or subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=self._environment,
            bufsize=0,
        )
        assert process.stdin and process.stdout
        process.stdin.write(f"{request}\n".encode())
        rest = b""
        while select.select([process.stdout], [], [], self.patience)[0]:
            if not (more := process.stdout.read(1 << 16)):
                yield f"{rest.decode(errors='replace')}\nJulia ends with status {process.wait()}"
                return
            *lines, rest = (rest + more).split(b"\n")
            yield from (line.decode(errors="replace") for line in lines if line)
        yield f"no answer after {self.patience} s"

    def run(self, seed: int, reduce: bool = False, edit: Sequence[str] = ("", "")) -> list[Result]:
        """`edit` has a regular expression, and what replaces it in the PTX."""
        results: list[Result] = []
        printed: list[str] = []
        source = stage = inputs = ""
        self.counts["kernels"] += 1
        if self.counts["kernels"] % _KERNELS_PER_PROCESS == 0:
            self.close()

        def add(outcome: str, details: str) -> None:
            text = "\n".join([details, *printed[:60]])
            results.append(Result(self.version, seed, stage, outcome, text, source, inputs))

        for line in self._ask("\t".join([str(seed), "reduce" if reduce else "", *edit])):
            match line.replace("\r", "\n").split("\t"):
                case ["@done", *_]:
                    return results
                case ["@lost", *_]:
                    self.close()
                    return results
                case ["@source", source, _]:
                    pass
                case ["@inputs", inputs, _]:
                    pass
                case ["@stage", stage, _]:
                    inputs = ""
                    printed.clear()
                case ["@launch", *_]:
                    printed.clear()
                case ["@cases", cases, thrown]:
                    self.counts.update(cases=int(cases), thrown=int(thrown))
                case ["@assembled", *_]:
                    self.counts["assembled"] += 1
                case ["@outcome", outcome, details]:
                    add(outcome, details)
                case _:
                    printed.append(line)
        self.close()
        if not stage or (stage == "Julia" and not any("signal" in line for line in printed)):
            raise ForkError("\n".join([f"the generator fails on seed {seed}", source, *printed]))
        add("skipped" if stage == "Julia" else "crash", "")
        return results


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    # For each outcome but a refusal, and for each cause.
    examples: dict[str, str] = field(default_factory=dict)

    def add(self, results: Sequence[Result]) -> None:
        for result in results:
            self.outcomes[result.outcome] += 1
            kind = result.outcome
            if kind == "refused":
                self.causes[kind := result.cause()] += 1
            if kind != "same":
                self.examples.setdefault(kind, f", as with --julia {result.julia} {result.seed}")

    def compares_most(self) -> bool:
        compared = sum(self.outcomes[outcome] for outcome in ("same", "differs", "fault"))
        return 2 * compared > self.outcomes.total()

    def __str__(self) -> str:
        counts = self.counts
        lines = [
            f"{counts['kernels']} kernels with {counts['cases']} inputs,"
            f" of which {counts['thrown']} throw",
            f"{self.outcomes.total()} compilations, of which ptxas saw {counts['assembled']}:",
        ]
        for outcome, meaning in _MEANINGS.items():
            lines.append(f"{self.outcomes[outcome]:8} {meaning}{self.examples.get(outcome, '')}")
            for cause, count in self.causes.most_common() if outcome == "refused" else ():
                lines.append(f"{count:16} {cause}{self.examples[cause]}")
        return "\n".join(lines)


def describe(results: Sequence[Result]) -> str:
    """Results for one seed, the source of the kernel, and the first inputs on which it fails."""
    inputs = next((result.inputs for result in results if result.inputs), "")
    return "\n".join([*map(str, results), results[-1].source, textwrap.indent(inputs, "# "), ""])


def _parse(seconds: int, arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fork fuzz kernels", description=__doc__)
    add = parser.add_argument
    add("--seconds", type=int, default=seconds, help="how long")
    add("--first", type=int, metavar="SEED", help="where to start (default: at random)")
    add("--julia", choices=VERSIONS, help="only this Julia")
    add("--library", type=Path, action="append", help="a libLLVMGPU, in place of the builds")
    add("--reduce", action="store_true", help="drop the statements that a finding does not need")
    add("seeds", type=int, nargs="*", metavar="SEED", help="run these again, and print them")
    return parser.parse_args(arguments)


def run_generator(builds: Sequence[Build], seconds: int, arguments: Sequence[str]) -> bool:
    """Returns whether it found nothing, having compared most kernels."""
    options = _parse(seconds, arguments)
    libraries = {str(path): path.resolve() for path in options.library or ()}
    for build in () if options.library else builds:
        build.make([TARGET])
        libraries[f"LLVM {build.llvm}"] = library_path(build)
    driver = environment_with_driver(builds[-1])
    workers = []
    for version in [options.julia] if options.julia else VERSIONS:
        if not (julia := find_julia(version)):
            raise ForkError(f"Julia {version} is not to be had")
        workers.append(Worker(version, julia, libraries, driver))
    first = random.randrange(10**9) if options.first is None else options.first
    if not options.seeds:
        progress(f"generating kernels from seed {first} on, for {options.seconds} s")
    fresh = itertools.count(first)
    jobs = min(JOBS, len(workers))
    report = Report()

    def work(worker: Worker) -> Iterator[list[Result]]:
        end = time.monotonic() + options.seconds * jobs / len(workers)
        in_time = itertools.takewhile(lambda _: time.monotonic() < end, fresh)
        try:
            for seed in options.seeds or in_time:
                results = worker.run(seed, options.reduce)
                if shown := [one for one in results if options.seeds or one.outcome in FINDINGS]:
                    os.write(1, f"{describe(shown)}\n".encode())
                yield results
        finally:
            worker.close()

    with ThreadPoolExecutor(jobs) as pool:
        for worker, done in zip(workers, pool.map(lambda w: list(work(w)), workers), strict=True):
            report.counts += worker.counts
            report.add([result for results in done for result in results])
    print(report)
    return report.compares_most() and not any(report.outcomes[outcome] for outcome in FINDINGS)
