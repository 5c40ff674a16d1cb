"""Checks every pass and both pipelines on random programs, which programs/ writes from seeds."""

import os
import re
import resource
import tempfile
import unittest
from pathlib import Path

import lost_roots
from programs.dialect import FACTS, TARGETS, Dialect
from programs.execution import Runtime
from programs.module import as_image, generate
from support import BUILDS, attempt

from forklib.system import ROOT

BATCH = 25
CPU_SECONDS = 20
CPUS = {"nvptx": "sm_80", "amdgpu": "gfx90a"}
REGISTRY = (ROOT / "llvm/include/llvm/Passes/JuliaPassRegistry.def").read_text()
# Makes the allocator hand out addresses in another order, and fill what it frees.
OTHER_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"}

LOWERING = (
    *("jl-cpu-features", "jl-lower-exc-handlers", "jl-gc-invariant-verifier", "jl-remove-ni"),
    *("jl-cancellation-lowering", "jl-late-lower-gc-frame", "jl-verify-roots"),
    *("jl-final-lower-gc", "jl-verify-roots", "jl-lower-ptls", "jl-verify-roots"),
    *("jl-expand-atomic-modify", "jl-remove-addrspaces"),
)
OPTIMIZATIONS = (
    ("jl-alloc-opt",),
    ("jl-licm",),
    ("jl-propagate-addrspaces",),
    ("jl-lower-simdloop", "jl-combine-muladd", "jl-demote-float16", "jl-irce-with-cleanup"),
)
# These take only some programs, and may refuse the others.
PARTICULAR = re.compile(r"jl-device-|jl-late-gc-cleanup|jl-verify-roots")


def spell(*names):
    """A pipeline of the passes `names`, each with the facts that it takes."""
    passes = []
    for name in names:
        entry = re.search(rf'JULIA_PASS\((\w+), "{name}", \w+,([^)]*)\)', REGISTRY)
        kind, accepted = entry.groups() if entry else ("MODULE", "")
        facts = [f"{fact}={value}" for fact, value in FACTS.items() if f"{fact}=" in accepted]
        text = f"{name}<{';'.join(facts)}>" if facts else name
        nesting = {"MODULE": "{}", "FUNCTION": "function({})", "LOOP": "function(loop-mssa({}))"}
        passes.append(nesting[kind].format(text))
    return ",".join(passes)


def julia_pipeline(level):
    facts = ";".join(f"{fact}={value}" for fact, value in FACTS.items())
    return f"julia<level={level};verify_roots;{facts}>"


def limit_time():
    """Turns a hang into a failure."""
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


class Violation(Exception):
    """`seeds` are the programs at fault, if they are known."""

    def __init__(self, message, seeds=()):
        super().__init__(message)
        self.seeds = seeds


class Batch:
    """Some programs in one module, and the properties that they must have."""

    def __init__(self, build, dialect, seeds, runtime):
        self.build, self.dialect, self.seeds, self.runtime = build, dialect, seeds, runtime
        self.module = generate(dialect, seeds)
        self._expected = None

    def opt(self, passes, module=None, environment=None):
        flags = ["-S", f"-passes={passes}"]
        if not passes.startswith("julia"):
            flags += ["-verify-each", "-verify-memoryssa", "-verify-dom-info", "-verify-loop-info"]
        if not self.dialect.on_host:
            flags.append(f"-mcpu={CPUS[self.dialect.target]}")
        variables = {**os.environ, **(environment or {})}
        command = [self.build.tool("opt"), *flags]
        return attempt(*command, input=module or self.module, env=variables, preexec_fn=limit_time)

    def transform(self, passes, module=None, may_refuse=False):
        """Runs the passes in two processes. Their output must verify and be the same."""
        first, second = (self.opt(passes, module, heap) for heap in (None, OTHER_HEAP))
        refused = first.returncode == 1 and re.match(r"error: (?!input module)", first.stderr)
        if first.returncode and not (may_refuse and refused):
            raise Violation(f"-passes='{passes}': status {first.returncode}\n{first.stderr[:3000]}")
        if (first.stdout, first.stderr) != (second.stdout, second.stderr):
            raise Violation(f"-passes='{passes}' gives different outputs\n{second.stderr[:3000]}")
        return first.stdout

    def expected(self):
        if not self._expected:
            self._expected = self.runtime.run_unlowered(self.build, self.module, self.seeds)
        if faulty := {seed: r for seed, r in self._expected.items() if r.startswith("fault")}:
            raise Violation(f"the program itself is wrong: {faulty}", list(faulty))
        return self._expected

    def changed_results(self, lowered):
        results = self.runtime.run_lowered(self.build, lowered, self.seeds)
        return {
            seed: results[seed] for seed, good in self.expected().items() if results[seed] != good
        }

    def is_sound(self, name):
        module = as_image(self.module) if name == "jl-multiversioning" else None
        self.transform(spell(name), module, may_refuse=PARTICULAR.match(name))

    def keeps_meaning(self, passes):
        if changed := self.changed_results(self.transform(passes)):
            raise Violation(f"-passes='{passes}' changes results: {changed}", list(changed))

    def compiles_for_device(self, level):
        self.transform(f"julia-device<level={level}>")


def checks(dialect, levels):
    """Yields a name, a method of Batch, and its argument."""
    executed = {*LOWERING, *(name for names in OPTIMIZATIONS for name in names)}
    for name in dict.fromkeys(re.findall(r'PASS\((?:\w+, )?"(jl-[\w-]+)"', REGISTRY)):
        for_device = name.startswith(("jl-device-", "jl-late-gc-cleanup"))
        if name not in executed and for_device != dialect.on_host:
            yield name, Batch.is_sound, name
    if not dialect.on_host:
        yield from ((f"level {level}", Batch.compiles_for_device, level) for level in levels)
        return
    for names in ((), *OPTIMIZATIONS):
        yield ", ".join(names) or "lowering", Batch.keeps_meaning, spell(*names, *LOWERING)
    yield from ((f"level {level}", Batch.keeps_meaning, julia_pipeline(level)) for level in levels)


def plan(build, minor):
    """Yields a target, seeds, and levels of optimization."""
    if wanted := os.environ.get("JULIA_PASSES_TEST_PROGRAMS"):
        target, _, span = wanted.rpartition(":")
        first, _, last = span.partition("-")
        seeds = range(int(first), int(last or first) + 1)
        for name in [target] if target else TARGETS:
            for start in range(0, len(seeds), BATCH):
                yield name, seeds[start : start + BATCH], range(4)
        return
    # Each Julia meets both address spaces of the stack, and all levels, over the two LLVMs.
    turn = (minor + (build.llvm > 19)) % 2
    first = 1000 * minor + 100 * turn
    yield ("host", "host-stack5")[turn], range(first, first + 8), (turn, turn + 2)
    yield ("nvptx", "amdgpu")[turn], range(first, first + 2), (turn, turn + 2)


class Properties(unittest.TestCase):
    def setUp(self):
        self.runtime = Runtime(Path(self.enterContext(tempfile.TemporaryDirectory())))

    def explain(self, batch, check, argument, violation):
        """Finds one program that is enough for the violation, and says how to run it again."""
        seeds = batch.seeds
        for seed in violation.seeds or seeds:
            try:
                check(Batch(batch.build, batch.dialect, [seed], self.runtime), argument)
            except Violation as alone:
                seeds, violation = [seed], alone
                break
        dialect, span = batch.dialect, f"{seeds[0]}-{seeds[-1]}"
        return (
            f"seeds {span}: {violation}\n"
            f"To run it again: JULIA_PASSES_TEST_PROGRAMS={dialect.target}:{span} "
            f"julia-passes/fork test --llvm {batch.build.llvm} '{self.id()}'\n"
            "To see the input: cd julia-passes/tests && python3 -m programs "
            f"{dialect.julia} {dialect.target} {' '.join(map(str, seeds))}"
        )

    def check(self, minor):
        for build in BUILDS:
            for target, seeds, levels in plan(build, minor):
                batch = Batch(build, Dialect(minor, target), seeds, self.runtime)
                for name, check, argument in checks(batch.dialect, levels):
                    with self.subTest(name, llvm=build.llvm, target=target):
                        try:
                            check(batch, argument)
                            continue
                        except Violation as violation:
                            message = self.explain(batch, check, argument, violation)
                        self.fail(message)

    def test_julia_1_10(self):
        self.check(10)

    def test_julia_1_11(self):
        self.check(11)

    def test_julia_1_12(self):
        self.check(12)

    def test_julia_1_13(self):
        self.check(13)

    def test_julia_1_14(self):
        self.check(14)

    def test_julia_1_15(self):
        self.check(15)

    def test_a_lost_root_or_barrier_is_noticed(self):
        batch = Batch(BUILDS[0], Dialect(12, "host"), range(BATCH), self.runtime)
        cut = LOWERING.index("jl-verify-roots")
        placed = batch.transform(spell(*LOWERING[:cut]))
        rest = spell(*(name for name in LOWERING[cut:] if name != "jl-verify-roots"))
        self.assertEqual(batch.changed_results(batch.transform(rest, placed)), {})

        # Each program loses one store, of those in the middle of its text.
        rootless = placed
        for function in lost_roots.functions(placed):
            if stores := function.root_stores:
                shorter = function.without(stores[len(stores) // 2].line)
                rootless = rootless.replace("\n".join(function.lines), shorter)
        noticed = batch.changed_results(batch.transform(rest, rootless))
        self.assertGreater(len(noticed), BATCH // 8)
        # A missed one would be for a preserve or the data of a Memory. These seeds have none.
        names = {f"julia_program_{seed}" for seed in noticed}
        self.assertEqual(names - lost_roots.rejected(batch.build, rootless), set())

        careless = re.sub(r"  call void @julia\.queue_gc_root.*\n", "", placed)
        noticed = batch.changed_results(batch.transform(rest, careless))
        self.assertIn("fault: a write barrier is missing", noticed.values())

    def test_the_programs_have_every_shape(self):
        shapes = {
            "a loop": r"!llvm\.loop",
            "a repeated successor": r"indirectbr .*(label %\w+)\b.*\1\b",
            "a vector": r"phi <2 x ptr addrspace\(11\)>",
            "an aggregate": r"phi \{ ptr addrspace\(10\)",
            "an atomic": r"cmpxchg ptr addrspace\(11\) \S+ ptr addrspace\(10\)",
            "a handler": r"call .* returns_twice",
            "the other stack": r"alloca .*addrspace\(5\)",
        }
        for minor in range(10, 16):
            module = generate(Dialect(minor, "host-stack5"), range(BATCH))
            self.assertEqual([s for s, text in shapes.items() if not re.search(text, module)], [])
        cycles = attempt(
            BUILDS[0].tool("opt"), "-disable-output", "-passes=print<cycles>", input=module
        )
        self.assertRegex(cycles.stderr, r"entries\(\S+ \S+", "no loop is irreducible")
