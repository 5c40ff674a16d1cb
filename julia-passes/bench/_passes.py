"""Runs Julia's passes and ours through one driver, tests/JuliaOpt.cpp, and reads its figures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from forklib.build import Build, ReleaseBuild
from forklib.julia import find_julia
from forklib.oracle import TLS_OFFSET, Installation
from forklib.system import Command, ForkError

from ._measure import measure_with_output

JULIA = "1.12.5"


@dataclass(frozen=True)
class Pass:
    """One pass on both sides: its name in a pipeline, and that of its class in the figures."""

    name: str
    our_class: str
    their_name: str
    their_class: str
    # What a pipeline puts around the name.
    nesting: str = "function({})"
    options: str = ""

    @property
    def ours(self) -> str:
        return self.nesting.format(f"{self.name}<julia={JULIA};{self.options}>")

    @property
    def theirs(self) -> str:
        return self.nesting.format(self.their_name)


def _pass(name: str, our_class: str, their_name: str, **rest: str) -> Pass:
    their_class = rest.pop("their_class", their_name.removesuffix("Pass") + "Pass")
    return Pass(f"jl-{name}", f"julia::{our_class}Pass", their_name, their_class, **rest)


_LOOP = "function(loop-mssa({}))"
PROPAGATE = _pass("propagate-addrspaces", "PropagateAddrspaces", "PropagateJuliaAddrspaces")
ALLOC_OPT = _pass("alloc-opt", "AllocOpt", "AllocOpt")
CPU_FEATURES = _pass("cpu-features", "CPUFeatures", "CPUFeatures", nesting="{}")
SIMD_LOOP = _pass("lower-simdloop", "LowerSIMDLoop", "LowerSIMDLoop", nesting=_LOOP)
LICM = _pass("licm", "JuliaLICM", "JuliaLICM", nesting=_LOOP)
HANDLERS = _pass("lower-exc-handlers", "LowerExcHandlers", "LowerExcHandlers")
VERIFIER = _pass("gc-invariant-verifier", "GCInvariantVerifier", "GCInvariantVerifier")
REMOVE_NI = _pass("remove-ni", "RemoveNI", "RemoveNI", nesting="{}")
LATE = _pass(
    "late-lower-gc-frame", "LateLowerGCFrame", "LateLowerGCFrame", their_class="LateLowerGCPass"
)
FINAL = _pass("final-lower-gc", "FinalLowerGC", "FinalLowerGC")
PTLS = _pass(
    "lower-ptls", "LowerPTLS", "LowerPTLSPass", nesting="{}", options=f"tls-offset={TLS_OFFSET}"
)
ADDRSPACES = _pass(
    "remove-addrspaces", "RemoveJuliaAddrspaces", "RemoveJuliaAddrspaces", nesting="{}"
)
FLOAT16 = _pass("demote-float16", "DemoteFloat16", "DemoteFloat16")


@dataclass
class Figures:
    """What some runs of the driver have measured. Times are in CPU seconds, by class."""

    own: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    with_analyses: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    counts: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    megabytes: float = 0

    def add_run(self, command: Command) -> "Figures":
        cost, output = measure_with_output([*command, "--pass-times"])
        self.megabytes = max(self.megabytes, cost.megabytes)
        for name, *numbers in (line.split("\t") for line in output.splitlines()):
            if len(numbers) == 1:
                self.counts[name] += int(numbers[0])
            else:
                self.own[name] += float(numbers[0])
                self.with_analyses[name] += sum(map(float, numbers))
        return self


def total(times: Mapping[str, float], classes: Sequence[str]) -> float:
    """A class that never ran would make any ratio look good, so that is an error."""
    for name in classes:
        if name not in times:
            raise ForkError(f"the pass {name} did not run")
    return sum(times[name] for name in classes)


def our_opt(build: Build) -> Command:
    """Like Julia's, it has no assertions."""
    release = ReleaseBuild(build.llvm, build.source, build.prebuilt)
    release.make(["batch-opt"])
    return [release.tool("batch-opt")]


def their_opt() -> tuple[Installation, Command]:
    executable = find_julia(JULIA)
    julia = Installation(JULIA, executable or Path())
    command = julia.make_opt() if executable else None
    if not command:
        raise ForkError(f"this benchmark needs micromamba, mamba or conda, for Julia {JULIA}")
    return julia, command
